import { expect } from "vitest";
import { connect } from "../../src/client/index.ts";

/** Parley's client as a caller of the scenarios. */
export async function parleyCaller({ url }, way) {
  const agent = await connect(url, { ...way, cache: false });
  expect([agent.interface.protocolBinding, agent.version]).toEqual([way.binding, way.version]);
  const invoke = (operation, request, headers = {}) =>
    agent[operation[0].toLowerCase() + operation.slice(1)](request, {
      extensions: Object.values(headers).flatMap((uris) => uris.split(",")),
    });
  return { call: invoke, stream: invoke };
}
