// The client of @a2a-js/sdk 0.3 against Parley. It knows nothing of 1.0, and finds its way by the merged card.

import { ClientFactory, JsonRpcTransportFactory, RestTransportFactory } from "a2a-sdk-v03/client";
import { GrpcTransportFactory } from "a2a-sdk-v03/client/grpc";
import { describe, expect } from "vitest";
import { codeOfV03Type } from "../../src/protocol/v03/errors.ts";
import { requestToV03 } from "../../src/protocol/v03/requests.ts";
import { BINDINGS, fromV03 } from "../bindings/callers.ts";
import { testScenarios } from "../bindings/scenarios.ts";
import { PROTO_FAULTS } from "./sdk-faults.ts";

const FAULTS = {
  "HTTP+JSON": PROTO_FAULTS,
  GRPC: {
    ...PROTO_FAULTS,
    "the errors of a finished task": "the SDK names no error of a send but TaskNotFound",
  },
};

const METHODS = {
  SendMessage: "sendMessage",
  SendStreamingMessage: "sendMessageStream",
  GetTask: "getTask",
  CancelTask: "cancelTask",
  SubscribeToTask: "resubscribeTask",
  CreateTaskPushNotificationConfig: "setTaskPushNotificationConfig",
  GetTaskPushNotificationConfig: "getTaskPushNotificationConfig",
  ListTaskPushNotificationConfigs: "listTaskPushNotificationConfig",
  DeleteTaskPushNotificationConfig: "deleteTaskPushNotificationConfig",
};

async function connect({ url }, { binding }) {
  const transports = [new JsonRpcTransportFactory(), new RestTransportFactory(), new GrpcTransportFactory()];
  const client = await new ClientFactory({ transports, preferredTransports: [binding] }).createFromUrl(url);
  expect(client.transport.constructor.name).toMatch(
    { JSONRPC: "JsonRpc", "HTTP+JSON": "Rest", GRPC: "Grpc" }[binding],
  );

  // Its methods take and give the shapes of JSON-RPC on every binding.
  const invoke = (operation, request, serviceParameters) =>
    client[METHODS[operation]](JSON.parse(JSON.stringify(requestToV03(operation, request, "schema"))), {
      serviceParameters,
    });
  const rethrow = (error) => {
    throw Object.assign(new Error(error.message), {
      code: codeOfV03Type(error.name) ?? codeOfV03Type(String(error.cause?.name)),
    });
  };
  return {
    call: async (operation, request, headers) =>
      fromV03(operation, await invoke(operation, request, headers).catch(rethrow), "schema"),
    async *stream(operation, request) {
      try {
        for await (const event of invoke(operation, request)) yield fromV03(operation, event, "schema");
      } catch (error) {
        rethrow(error);
      }
    },
  };
}

describe.each(BINDINGS)("%s", (binding) =>
  testScenarios({ binding, version: "0.3" }, connect, FAULTS[binding]),
);
