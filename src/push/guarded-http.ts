// HTTP requests to URLs that someone else chose: guarded, bounded in time and size, and never redirected.

import http from "node:http";
import https from "node:https";
import { isIP, type LookupFunction } from "node:net";
import type { AddressGuard } from "./address-guard.ts";

/** One request. */
interface GuardedRequest {
  /** The default is `GET`. */
  readonly method?: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: string | Uint8Array;
  /** For the whole exchange, from resolving the name to the last byte. */
  readonly timeoutMs: number;
  /** A longer response fails. With `"discard"` the body is dropped, and one that does not end soon is cut off. */
  readonly maxBytes: number | "discard";
  readonly signal?: AbortSignal;
}

/** A response of any status. A redirect is a response like another: to follow it, make a new request. */
interface GuardedResponse {
  readonly status: number;
  readonly headers: http.IncomingHttpHeaders;
  readonly body: Buffer;
}

/** Reading a short body that nobody wants keeps its connection usable. A longer one is not worth that. */
const DISCARD = { bytes: 64 * 1024, ms: 1000 };
/** Idle connections are closed before the 5 seconds after which many servers close them. */
const POOL = { keepAlive: true, timeout: 4000, maxFreeSockets: 1024 };

/** Makes requests through one guard. Its connections are its own, so each has passed that guard. */
export class GuardedHttp {
  readonly #guard: AddressGuard;
  readonly #plain = new http.Agent(POOL);
  readonly #secure = new https.Agent(POOL);

  constructor(guard: AddressGuard) {
    this.#guard = guard;
  }

  /** Rejects with an `AddressRefused`, the signal's reason, or an error that says what the peer did. */
  request(url: URL, options: GuardedRequest): Promise<GuardedResponse> {
    const { method, headers, body, timeoutMs, maxBytes, signal } = options;
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      // Node skips the lookup hook for a literal address.
      const refusal = this.#guard.refusal(url);
      if (refusal) throw refusal;
      const [transport, agent] = url.protocol === "https:" ? [https, this.#secure] : [http, this.#plain];
      const request = transport.request(url, { method, headers, agent, lookup: this.#lookup(url) });
      let discarded: GuardedResponse | undefined;
      let settled = false;

      const settle = (outcome: () => void): void => {
        if (settled) return;
        settled = true;
        clearTimeout(timer);
        signal?.removeEventListener("abort", abort);
        outcome();
      };
      const cut = (error: unknown): void =>
        settle(() => {
          request.destroy();
          if (discarded) resolve(discarded);
          else reject(error);
        });
      const abort = (): void => cut(signal?.reason);
      const expire = (): void => cut(new Error(`${url.host} did not answer in full within ${timeoutMs} ms`));
      const hangUp = (): void => cut(new Error(`${url.host} closed the connection before it had answered`));
      let timer = setTimeout(expire, timeoutMs);
      signal?.addEventListener("abort", abort);

      request.on("error", cut).on("close", hangUp);
      request.on("response", (response) => {
        const head = { status: response.statusCode ?? 0, headers: response.headers };
        const limit = maxBytes === "discard" ? DISCARD.bytes : maxBytes;
        const chunks: Buffer[] = [];
        let size = 0;
        if (maxBytes === "discard") {
          discarded = { ...head, body: Buffer.alloc(0) };
          clearTimeout(timer);
          timer = setTimeout(expire, Math.min(DISCARD.ms, timeoutMs));
        }
        request.off("close", hangUp);
        response.on("error", hangUp);
        response.on("data", (chunk: Buffer) => {
          size += chunk.length;
          if (size > limit) cut(new Error(`${url.host} sent more than the limit of ${limit} bytes`));
          else if (!discarded) chunks.push(chunk);
        });
        response.on("end", () =>
          settle(() => resolve(discarded ?? { ...head, body: Buffer.concat(chunks) })),
        );
      });
      request.end(body);
    });
  }

  /** The socket connects to the very addresses that the guard has checked, so DNS cannot change in between. */
  #lookup(url: URL): LookupFunction {
    return (_name, { all }, callback) => {
      this.#guard.addresses(url).then(
        (addresses) => {
          const [first = ""] = addresses;
          const each = addresses.map((address) => ({ address, family: isIP(address) }));
          callback(null, all ? each : first, isIP(first));
        },
        (error) => callback(error, ""),
      );
    };
  }

  /** Closes every connection, and so fails the requests that are under way. */
  close(): void {
    this.#plain.destroy();
    this.#secure.destroy();
  }
}
