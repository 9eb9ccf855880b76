// The client of @a2a-js/sdk 1.3 against Parley.

import * as sdk from "@a2a-js/sdk";
import {
  ClientFactory,
  DefaultAgentCardResolver,
  JsonRpcTransportFactory,
  RestTransportFactory,
} from "@a2a-js/sdk/client";
import { GrpcTransportFactory } from "@a2a-js/sdk/client/grpc";
import { describe, expect, test } from "vitest";
import { OPERATIONS } from "../../src/protocol/operations.ts";
import { WAYS } from "../bindings/callers.ts";
import { startMirror, testScenarios } from "../bindings/scenarios.ts";
import { PROTO_FAULTS } from "./sdk-faults.ts";

const TYPES = { ...sdk };
const METHODS = {
  SendStreamingMessage: "sendMessageStream",
  SubscribeToTask: "resubscribeTask",
  ListTaskPushNotificationConfigs: "listTaskPushNotificationConfig",
};

async function connect({ url }, { binding, version }) {
  const options = { legacyCompat: { enabled: version === "0.3" } };
  const transports = [JsonRpcTransportFactory, RestTransportFactory, GrpcTransportFactory].map(
    (Factory) => new Factory(options),
  );
  const card = await new DefaultAgentCardResolver().resolve(url);
  // The SDK has no option for the version, and prefers 1.0.
  const supportedInterfaces = card.supportedInterfaces.filter(
    ({ protocolVersion }) => protocolVersion === version,
  );
  const factory = new ClientFactory({ transports, preferredTransports: [binding] });
  const client = await factory.createFromAgentCard({ ...card, supportedInterfaces });
  expect([client.transport.protocolName, client.protocolVersion]).toEqual([binding, version]);

  const invoke = (operation, request, serviceParameters) =>
    client[METHODS[operation] ?? operation[0].toLowerCase() + operation.slice(1)](
      TYPES[OPERATIONS[operation].request].fromJSON(request),
      { serviceParameters },
    );
  const rethrow = (error) => {
    throw Object.assign(new Error(error.message), { code: error.reason ?? error.cause?.reason });
  };
  return {
    async call(operation, request, headers) {
      const result = await Promise.resolve(invoke(operation, request, headers)).catch(rethrow);
      if (operation !== "SendMessage") return result && TYPES[OPERATIONS[operation].response].toJSON(result);
      return result.messageId ? { message: sdk.Message.toJSON(result) } : { task: sdk.Task.toJSON(result) };
    },
    async *stream(operation, request) {
      try {
        for await (const event of invoke(operation, request)) yield sdk.StreamResponse.toJSON(event);
      } catch (error) {
        rethrow(error);
      }
    },
  };
}

describe.each(WAYS)("$binding $version", (way) =>
  testScenarios(way, connect, way.version === "0.3" && way.binding !== "JSONRPC" ? PROTO_FAULTS : {}),
);

test("with no options, it finds the agent and speaks 1.0 over JSON-RPC", async () => {
  const client = await new ClientFactory().createFromUrl((await startMirror()).url);
  expect([client.transport.protocolName, client.protocolVersion]).toEqual(["JSONRPC", "1.0"]);
  expect((await client.getAgentCard()).name).toBe("Mirror");
});
