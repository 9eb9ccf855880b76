// HTTP requests on `fetch`, and the choice between that and `node:http`.

import { connectionLost, notSent, tooLarge } from "../client-errors.ts";
import type { TlsOptions } from "../transport.ts";
import { type Http, urlOf } from "./client.ts";
import { ON_NODE } from "./client-runtime.ts";

const NEVER_CONNECTED = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$/;

function overFetch(send: typeof fetch): Http {
  return async (request, { signal }) => {
    const { method, url, body, follow } = request;
    const headers = new Headers(request.headers);
    if (body !== undefined) headers.set("content-type", "application/json");
    const redirect = follow ? "follow" : "manual";
    const response = await send(urlOf(request).href, { method, headers, body, signal, redirect }).catch(
      (error) => {
        throw (NEVER_CONNECTED.test(error?.cause?.code) ? notSent : connectionLost)(url, error);
      },
    );
    async function* pieces(limit = Number.POSITIVE_INFINITY): AsyncGenerator<string> {
      const reader = response.body?.getReader();
      const decoder = new TextDecoder();
      try {
        for (let size = 0; reader; ) {
          const { value } = await reader.read().catch((error) => {
            throw connectionLost(url, error);
          });
          if (!value) return;
          size += value.length;
          if (size > limit) throw tooLarge(url, limit);
          yield decoder.decode(value, { stream: true });
        }
      } finally {
        reader?.cancel().catch(() => {});
      }
    }
    return {
      status: response.status,
      headers: Object.fromEntries(response.headers),
      url: response.redirected ? response.url : undefined,
      pieces,
      async text(limit) {
        let text = "";
        for await (const piece of pieces(limit)) text += piece;
        return text;
      },
    };
  };
}

/** The way to make requests: the caller's `fetch`, else `node:http`, which costs far less, else the global one. */
export async function httpFor(own: typeof fetch | undefined, tls: TlsOptions | undefined): Promise<Http> {
  // A bundle for browsers has an empty module here, and may still run where Node's globals are.
  const http = !own && ON_NODE ? (await import("./client-node.ts")).overNode?.(tls) : undefined;
  if (http) return http;
  if (tls) throw new TypeError("A certificate cannot be given to fetch: set it where that fetch connects");
  return overFetch(own ?? fetch);
}
