// The client half of the HTTP+JSON binding (§11).

import { invalidParams, quote } from "../../protocol/errors.ts";
import { OPERATIONS } from "../../protocol/operations.ts";
import { trimSlashes } from "../../protocol/origins.ts";
import { httpTransport } from "../http/client-transport.ts";
import type { TransportFactory } from "../transport.ts";

function segment(field: string, value: unknown): string {
  // A URL resolves these away however they are encoded, and the request would go to another route.
  if (!value || value === "." || value === "..")
    throw invalidParams({ field, description: `cannot be ${quote(value)} in a path` });
  return encodeURIComponent(String(value));
}

/** Calls an agent over HTTP+JSON. */
export const restTransport: TransportFactory = async (target) => {
  const v03 = target.version === "0.3" ? await import("../client-v03.ts") : undefined;
  const { url } = target.interface;
  const { origin, pathname, search } = new URL(url);
  const base = origin + trimSlashes(pathname);
  return httpTransport(target, {
    requests(operation, request) {
      const translated = v03?.requestToV03(operation, request, "proto");
      const { tenant, ...fields }: Record<string, unknown> = { ...request };
      const route = v03?.V03_OPERATIONS[operation]?.route ?? OPERATIONS[operation].route;
      const path = route.replace(/{(\w+)}/g, (_, name: string) => {
        const value = segment(name, fields[name]);
        // A config's body names its task too: some servers read it only there.
        if (operation !== "CreateTaskPushNotificationConfig") delete fields[name];
        return value;
      });
      const address = `${base}${tenant ? `/${segment("tenant", tenant)}` : ""}${path}`;
      return OPERATIONS[operation].verbs.map((method) => {
        if (method === "POST")
          return { method, url: address + search, body: JSON.stringify(translated ?? fields) };
        const query = new URLSearchParams(search);
        for (const [name, value] of Object.entries(fields))
          if (value !== undefined) query.set(name, String(value));
        return { method, url: `${address}?${query}`.replace(/\?$/, "") };
      });
    },
    isError: ({ error, code }) => Boolean(error) || typeof code === "number",
    open(operation, json) {
      return v03 ? v03.responseFromV03(operation, json, "proto") : json;
    },
  });
};
