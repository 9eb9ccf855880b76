// An exchange over `node:http`, bare or under a framework such as Express or Fastify.

import type { IncomingMessage, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import type { TLSSocket } from "node:tls";
import { A2AError } from "../../protocol/errors.ts";
import type { Subscription } from "../service.ts";
import { checkBodyHeaders, parseBody, readBody } from "./body.ts";
import { type Exchange, putHeader, type ResponseHeaders, type ResponseStream } from "./exchange.ts";

/** A request, with what a framework may have added to it. */
export interface NodeRequest extends IncomingMessage {
  /** The prefix that Express has taken off `url`. */
  baseUrl?: string;
  /** What a body parser has made of the body. */
  body?: unknown;
}

/** How long the rest of a refused body is read and dropped. A sender that is cut off at once loses the answer. */
const LINGER_MS = 5000;

const isTls = (socket: Socket): socket is TLSSocket => "encrypted" in socket;

class NodeExchange implements Exchange {
  readonly method: string;
  readonly path: string;
  readonly mountPath: string;
  readonly #request: NodeRequest;
  readonly #response: ServerResponse;
  readonly #search: string;
  readonly #headers: ResponseHeaders = {};
  #query: URLSearchParams | undefined;

  constructor(request: NodeRequest, response: ServerResponse) {
    const { url = "/" } = request;
    // A request that was meant for a proxy names the origin too.
    const target = url.startsWith("/") ? url : url.replace(/^https?:\/\/[^/?]*\/?/i, "/");
    const mark = target.indexOf("?");
    this.method = request.method ?? "GET";
    this.path = mark < 0 ? target : target.slice(0, mark);
    this.mountPath = request.baseUrl ?? "";
    this.#search = mark < 0 ? "" : target.slice(mark);
    this.#request = request;
    this.#response = response;
  }

  get secure(): boolean {
    return isTls(this.#request.socket);
  }

  header(name: string): string | undefined {
    const { headers } = this.#request;
    const value = headers[name] ?? (name === "host" ? headers[":authority"] : undefined);
    return typeof value === "string" ? value : Array.isArray(value) ? value.join(", ") : undefined;
  }

  query(name: string): string | undefined {
    if (this.#search === "") return undefined;
    this.#query ??= new URLSearchParams(this.#search);
    return this.#query.get(name) ?? undefined;
  }

  remoteAddress(): string | undefined {
    return this.#request.socket.remoteAddress;
  }

  peerCertificate(): Uint8Array | undefined {
    const { socket } = this.#request;
    // Node leaves `authorized` set when a second handshake brings a certificate that fails.
    const verified = isTls(socket) && socket.authorized && !socket.authorizationError;
    return verified ? socket.getPeerX509Certificate()?.raw : undefined;
  }

  setHeader(name: string, value: string): void {
    putHeader(this.#headers, name, value);
  }

  send(status: number, contentType?: string, body = ""): void {
    if (this.#response.headersSent) return;
    if (status !== 204 && status !== 304) this.#headers["content-length"] = String(Buffer.byteLength(body));
    this.#begin(status, contentType).end(body);
    if (status >= 400 || this.method === "POST") this.#dropUnread();
  }

  readJson(limit: number): Promise<unknown> {
    const request = this.#request;
    if (request.readableEnded) return this.#parsedBody(limit);
    return readBody(this, limit, (reader) => {
      if (request.destroyed) reader.cut();
      request.on("data", (chunk: Buffer) => reader.add(chunk));
      request.on("end", () => reader.end()).on("close", () => reader.cut());
    });
  }

  open(contentType: string, producer: Subscription): ResponseStream {
    const response = this.#begin(200, contentType);
    if (response.destroyed) producer.close();
    return response.on("drain", () => producer.resume()).on("close", () => producer.close());
  }

  #begin(status: number, contentType: string | undefined): ServerResponse {
    const headers = this.#headers;
    const hostsVary = headers.vary && this.#response.getHeader("vary");
    if (hostsVary) putHeader(headers, "vary", String(hostsVary));
    if (contentType !== undefined) headers["content-type"] = contentType;
    return this.#response.writeHead(status, headers);
  }

  async #parsedBody(limit: number): Promise<unknown> {
    const { body, readableDidRead } = this.#request;
    if (!readableDidRead && !(Number(this.header("content-length")) > 0)) return undefined;
    checkBodyHeaders(this, limit);
    if (body === undefined) {
      throw new A2AError(
        "INTERNAL_ERROR",
        "The host has already read the body. Mount the agent before the body parser, or set request.body.",
      );
    }
    return typeof body === "string" || body instanceof Uint8Array ? parseBody(body) : body;
  }

  #dropUnread(): void {
    const request = this.#request;
    if (request.complete) return;
    setTimeout(() => request.complete || request.destroy(), LINGER_MS).unref();
  }
}

/** The exchange of a `node:http` request. If a body parser has run, what it left in `request.body` is used. */
export function nodeExchange(request: NodeRequest, response: ServerResponse): Exchange {
  return new NodeExchange(request, response);
}
