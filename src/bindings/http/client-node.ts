// HTTP requests on `node:http`, over connections that are kept alive.

import http, { type IncomingMessage } from "node:http";
import type { Agent as SecureAgent } from "node:https";
import { EXTENSIONS_HEADER } from "../../protocol/names.ts";
import { connectionLost, notSent, tooLarge } from "../client-errors.ts";
import type { TlsOptions } from "../transport.ts";
import { type Http, type HttpResponse, urlOf } from "./client.ts";

/** An idle connection is dropped before the 5 s at which many servers drop it, so that no request meets the close. */
const POOL = { keepAlive: true, timeout: 4000 };
const CONNECT_TIMEOUT_MS = 10_000;
/** How long a stream that is no longer read has to end by itself, so that its connection can be used again. */
const LINGER_MS = 50;

const plain = new http.Agent(POOL);
let secure: SecureAgent | undefined;

const withoutMark = (text: string): string => (text.charCodeAt(0) === 0xfeff ? text.slice(1) : text);

class NodeResponse implements HttpResponse {
  readonly status: number;
  readonly #message: IncomingMessage;
  readonly #url: string;

  constructor(message: IncomingMessage, url: string) {
    this.status = message.statusCode ?? 0;
    this.#message = message;
    this.#url = url;
  }

  get headers(): IncomingMessage["headers"] {
    return this.#message.headers;
  }

  text(limit: number): Promise<string> {
    const message = this.#message;
    // A short body has arrived with its headers.
    if (message.complete && message.readableLength <= limit) {
      const text = withoutMark(message.read()?.toString() ?? "");
      return Promise.resolve(text);
    }
    return new Promise((resolve, reject) => {
      const chunks: Buffer[] = [];
      let size = 0;
      if (message.destroyed) reject(connectionLost(this.#url, "the response was cut short"));
      message
        .on("data", (chunk: Buffer) => {
          size += chunk.length;
          if (size <= limit) return void chunks.push(chunk);
          reject(tooLarge(this.#url, limit));
          message.destroy();
        })
        .on("end", () => resolve(withoutMark(Buffer.concat(chunks).toString())))
        .on("error", (error) => reject(connectionLost(this.#url, error)));
    });
  }

  async *pieces(): AsyncGenerator<string> {
    const message = this.#message.setEncoding("utf8");
    let first = true;
    try {
      for await (const piece of message.iterator({ destroyOnReturn: false })) {
        yield first ? withoutMark(piece) : piece;
        first = false;
      }
    } catch (error) {
      throw connectionLost(this.#url, error);
    } finally {
      message.resume();
      if (!message.complete) setTimeout(() => message.complete || message.destroy(), LINGER_MS).unref();
    }
  }
}

/** Makes requests on `node:http`. Connections with TLS options of their own are pooled apart. */
export function overNode(tls: TlsOptions | undefined): Http {
  let own: SecureAgent | undefined;
  /** `node:https` takes milliseconds to load, which a short command that needs no TLS would feel. */
  function secureAgent(): SecureAgent {
    const { Agent } = process.getBuiltinModule("node:https");
    secure ??= new Agent(POOL);
    own ??= tls ? new Agent({ ...POOL, ...tls }) : secure;
    return own;
  }
  return (request, call) =>
    new Promise((resolve, reject) => {
      const { method, url, body } = request;
      const { protocol, host, hostname, port, pathname, search } = urlOf(request);
      const encrypted = protocol === "https:";
      // Headers in a list are written at once, where those in an object are each stored first.
      const headers = request.headers.host ? [] : ["host", host];
      for (const name in request.headers) {
        const value = request.headers[name] ?? "";
        // The Go SDK does not split a list at its commas, and every SDK reads a line for each.
        if (name.endsWith(EXTENSIONS_HEADER)) for (const uri of value.split(",")) headers.push(name, uri);
        else headers.push(name, value);
      }
      if (body !== undefined)
        headers.push("content-type", "application/json", "content-length", `${Buffer.byteLength(body)}`);
      const outgoing = http.request({
        protocol,
        agent: encrypted ? secureAgent() : plain,
        host: hostname.startsWith("[") ? hostname.slice(1, -1) : hostname,
        port,
        method,
        path: pathname + search,
        headers,
      });
      let connected = outgoing.reusedSocket;
      if (!connected) {
        const timer = setTimeout(
          () => outgoing.destroy(new Error("no connection was made in time")),
          Math.min(CONNECT_TIMEOUT_MS, call.timeoutMs / 2),
        );
        const onConnect = (): void => {
          connected = true;
          clearTimeout(timer);
        };
        outgoing.once("close", () => clearTimeout(timer));
        outgoing.once("socket", (socket) =>
          socket.connecting ? socket.once(encrypted ? "secureConnect" : "connect", onConnect) : onConnect(),
        );
      }
      call.onAbort(() => outgoing.destroy());
      outgoing
        .on("response", (message) => resolve(new NodeResponse(message, url)))
        .on("error", (error) => reject((connected ? connectionLost : notSent)(url, error)))
        .end(body);
    });
}
