// Whatever a peer sends is read into a message that can be sent on, or is refused with the reader's own error.

import fc from "fast-check";
import { expect, test } from "vitest";
import { codecOf } from "../../src/bindings/grpc/codec.ts";
import { methodsOf } from "../../src/bindings/grpc/methods.ts";
import { A2A } from "../../src/bindings/grpc/schema.ts";
import { createReceiver } from "../../src/client/index.ts";
import { sortedJson } from "../../src/protocol/json.ts";
import { OPERATION_NAMES, OPERATIONS } from "../../src/protocol/operations.ts";
import { readReply, readRequest } from "../../src/protocol/read.ts";
import { V03_OPERATIONS } from "../../src/protocol/v03/names.ts";
import { requestFromV03, requestToV03 } from "../../src/protocol/v03/requests.ts";
import { eventToV03, responseFromV03, responseToV03 } from "../../src/protocol/v03/responses.ts";
import { arbitrary } from "../arbitraries.ts";
import { holds, mutatedBytes, mutatedJson, valueOrRefusal } from "./mutations.ts";

const orCode = (code, read) => valueOrRefusal(read, (error) => error.code === code);
const request = (name, json) => orCode("INVALID_PARAMS", () => readRequest(OPERATIONS[name].request, json));
const reply = (name, json) =>
  orCode("INVALID_AGENT_RESPONSE", () => readReply(OPERATIONS[name].response, json));

const OLD = OPERATION_NAMES.filter((name) => V03_OPERATIONS[name] && name !== "GetExtendedAgentCard");
const each = (names, input) => fc.oneof(...names.map((name) => fc.tuple(fc.constant(name), input(name))));
const inDialects = (input) =>
  fc.oneof(...["schema", "proto"].map((dialect) => fc.tuple(fc.constant(dialect), input(dialect))));
const answerDown = (name, answer, dialect) =>
  OPERATIONS[name].streaming ? eventToV03(answer, dialect) : responseToV03(name, answer, dialect);
const oldRequests = (name, dialect) =>
  arbitrary(OPERATIONS[name].request)
    .map(({ tenant: _, ...valid }) =>
      orCode("UNSUPPORTED_OPERATION", () => requestToV03(name, valid, dialect)),
    )
    .filter(Boolean);
const oldAnswers = (name, dialect) =>
  arbitrary(OPERATIONS[name].response).map((valid) => answerDown(name, valid, dialect));

/** A message that has been read comes back the same from JSON, and can be read back from protobuf. */
function expectSendable(type, message, read) {
  if (message === undefined) return;
  expect(sortedJson(read(type, JSON.parse(JSON.stringify(message))))).toBe(sortedJson(message));
  const codec = codecOf(A2A, type);
  read(type, codec.decode(codec.encode(message)));
}

test("requests", () =>
  holds(
    each(OPERATION_NAMES, (name) => mutatedJson(arbitrary(OPERATIONS[name].request))),
    ([name, json]) => expectSendable(OPERATIONS[name].request, request(name, json), readRequest),
  ));

test("replies", () =>
  holds(
    each([...OLD, "ListTasks"], (name) => mutatedJson(arbitrary(OPERATIONS[name].response))),
    ([name, json]) => expectSendable(OPERATIONS[name].response, reply(name, json), readReply),
  ));

test("requests of 0.3", () =>
  holds(
    inDialects((dialect) => each(OLD, (name) => mutatedJson(oldRequests(name, dialect)))),
    ([dialect, [name, json]]) => {
      const read = request(name, requestFromV03(name, json, dialect));
      expectSendable(OPERATIONS[name].request, read, readRequest);
      const down = read && orCode("UNSUPPORTED_OPERATION", () => requestToV03(name, read, dialect));
      if (down && dialect === "proto") methodsOf("0.3").get(name).request.encode(down);
    },
  ));

test("replies of 0.3", () =>
  holds(
    inDialects((dialect) => each(OLD, (name) => mutatedJson(oldAnswers(name, dialect)))),
    ([dialect, [name, json]]) => {
      const read = reply(name, responseFromV03(name, json, dialect));
      expectSendable(OPERATIONS[name].response, read, readReply);
      if (read) reply(name, responseFromV03(name, answerDown(name, read, dialect), dialect));
    },
  ));

const decoded = (codec, bytes) =>
  valueOrRefusal(
    () => codec.decode(bytes),
    ({ message, cause }) =>
      /^(is truncated|is not valid) protobuf/.test(message) && !(cause instanceof TypeError),
  );

test.each(["request", "response"])("the protobuf of a %s", (side) => {
  const methods = methodsOf("1.0");
  const bytes = (name) => arbitrary(OPERATIONS[name][side]).map(methods.get(name)[side].encode);
  return holds(
    each([...OLD, "ListTasks"], (name) => mutatedBytes(bytes(name))),
    ([name, sent]) => {
      const [read, again] = side === "request" ? [request, readRequest] : [reply, readReply];
      const json = decoded(methods.get(name)[side], sent);
      if (json) expectSendable(OPERATIONS[name][side], read(name, json), again);
    },
  );
});

test("the protobuf of 0.3", () => {
  const methods = methodsOf("0.3");
  return holds(
    each(OLD, (name) =>
      fc.tuple(
        mutatedBytes(oldRequests(name, "proto").map(methods.get(name).request.encode)),
        mutatedBytes(oldAnswers(name, "proto").map(methods.get(name).response.encode)),
      ),
    ),
    ([name, [asked, answered]]) => {
      const up = requestFromV03(name, decoded(methods.get(name).request, asked), "proto");
      expectSendable(OPERATIONS[name].request, request(name, up), readRequest);
      const answer = responseFromV03(name, decoded(methods.get(name).response, answered), "proto");
      expectSendable(OPERATIONS[name].response, reply(name, answer), readReply);
    },
    100,
  );
});

test("the bodies of webhooks", () => {
  const events = [];
  const receiver = createReceiver({ token: "s3cret", onEvent: (event) => events.push(event) });
  const valid = fc.oneof(arbitrary("StreamResponse"), oldAnswers("SubscribeToTask", "schema"));
  const toBytes = (json) => Buffer.from(JSON.stringify(json));
  return holds(fc.oneof(mutatedJson(valid).map(toBytes), mutatedBytes(valid.map(toBytes))), async (body) => {
    const headers = { authorization: "Bearer s3cret" };
    const { status } = await receiver.fetch(
      new Request("http://localhost/", { method: "POST", headers, body }),
    );
    const event = events.pop();
    expect(status).toBe(event ? 204 : 400);
    expectSendable("StreamResponse", event, readReply);
  });
});
