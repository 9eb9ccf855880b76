// The client half of the JSON-RPC binding (§9).

import { isObject } from "../../protocol/json.ts";
import { invalidResponse } from "../client-errors.ts";
import { httpTransport } from "../http/client-transport.ts";
import type { TransportFactory } from "../transport.ts";

/** Calls an agent over JSON-RPC. */
export const jsonRpcTransport: TransportFactory = async (target) => {
  const v03 = target.version === "0.3" ? await import("../client-v03.ts") : undefined;
  const { url } = target.interface;
  let id = 0;
  return httpTransport(target, {
    requests(operation, request) {
      const params = v03 ? v03.requestToV03(operation, request, "schema") : request;
      const method = v03?.V03_OPERATIONS[operation]?.jsonrpc ?? operation;
      return [{ method: "POST", url, body: JSON.stringify({ jsonrpc: "2.0", id: ++id, method, params }) }];
    },
    isError: ({ error }) => Boolean(error),
    explain: v03?.suspectV01,
    open(operation, json) {
      // Some serialisers drop a result that is null.
      if (!isObject(json) || (json.result === undefined && operation !== "DeleteTaskPushNotificationConfig"))
        throw invalidResponse(url, "JSON that is no JSON-RPC response");
      return v03 ? v03.responseFromV03(operation, json.result, "schema") : json.result;
    },
  });
};
