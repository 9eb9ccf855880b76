// An exchange over a `fetch` handler's `Request` and `Response`.

import { A2AError } from "../../protocol/errors.ts";
import type { Subscription } from "../service.ts";
import { type BodyReader, readBody } from "./body.ts";
import { type Exchange, putHeader, type ResponseHeaders, type ResponseStream } from "./exchange.ts";

/** How much of a stream may wait for its reader before the producer is held back. */
const HIGH_WATER_BYTES = 16 * 1024;

const encoder = new TextEncoder();

/** A body that is declared this small is read whole, which hosts do at a fraction of a stream's cost. */
const SMALL_BODY_BYTES = 16 * 1024;

async function deliver(request: Request, reader: BodyReader): Promise<void> {
  try {
    const { headers } = request;
    // A host may inflate a body and leave its declared length as it was.
    const isSmall =
      Number(headers.get("content-length") ?? Infinity) <= SMALL_BODY_BYTES &&
      !headers.has("content-encoding");
    // Cancelling the rest of a refused body would make some hosts drop the connection, and the answer with it.
    const chunks = isSmall
      ? [new Uint8Array(await request.arrayBuffer())]
      : request.body?.values({ preventCancel: true });
    for await (const chunk of chunks ?? []) {
      reader.add(chunk);
      if (reader.done) return;
    }
    reader.end();
  } catch {
    reader.cut();
  }
}

class FetchExchange implements Exchange {
  readonly method: string;
  readonly path: string;
  readonly mountPath = "";
  readonly secure: boolean;
  readonly #request: Request;
  readonly #url: URL;
  readonly #respond: (response: Response) => void;
  readonly #headers: ResponseHeaders = {};

  constructor(request: Request, respond: (response: Response) => void) {
    this.#request = request;
    this.#url = new URL(request.url);
    this.#respond = respond;
    this.method = request.method;
    this.path = this.#url.pathname;
    this.secure = this.#url.protocol === "https:";
  }

  header(name: string): string | undefined {
    return this.#request.headers.get(name) ?? (name === "host" ? this.#url.host : undefined);
  }

  query(name: string): string | undefined {
    return this.#url.searchParams.get(name) ?? undefined;
  }

  remoteAddress(): undefined {
    return undefined;
  }

  peerCertificate(): undefined {
    return undefined;
  }

  setHeader(name: string, value: string): void {
    putHeader(this.#headers, name, value);
  }

  send(status: number, contentType?: string, body?: string): void {
    this.#begin(status, contentType, (this.method !== "HEAD" && body) || null);
  }

  readJson(limit: number): Promise<unknown> {
    if (this.#request.bodyUsed) {
      const advice = "Mount the agent before the middleware that reads it, or have that read a clone";
      return Promise.reject(new A2AError("INTERNAL_ERROR", `The host has already read the body. ${advice}.`));
    }
    return readBody(this, limit, (reader) => void deliver(this.#request, reader));
  }

  open(contentType: string, producer: Subscription): ResponseStream {
    let queue: ReadableStreamDefaultController<Uint8Array> | undefined;
    const end = (): void => {
      queue?.close();
      queue = undefined;
    };
    const body = new ReadableStream<Uint8Array>(
      {
        start(controller) {
          queue = controller;
        },
        pull: () => producer.resume(),
        cancel() {
          queue = undefined;
          producer.close();
        },
      },
      new ByteLengthQueuingStrategy({ highWaterMark: HIGH_WATER_BYTES }),
    );
    // Some hosts cancel the body when the peer goes, and others only abort the request.
    const abandon = (): void => {
      // An error here would reach no peer, and hosts log it.
      end();
      producer.close();
    };
    if (this.#request.signal.aborted) abandon();
    else this.#request.signal.addEventListener("abort", abandon);
    this.#begin(200, contentType, body);
    return {
      write(text) {
        queue?.enqueue(encoder.encode(text));
        return (queue?.desiredSize ?? 0) > 0;
      },
      end,
    };
  }

  #begin(status: number, contentType: string | undefined, body: BodyInit | null): void {
    if (contentType !== undefined) this.#headers["content-type"] = contentType;
    this.#respond(new Response(body, { status, headers: this.#headers }));
  }
}

/** The exchange of a `Request`. `response` resolves as soon as the response begins. */
export function fetchExchange(request: Request): { exchange: Exchange; response: Promise<Response> } {
  let respond: (response: Response) => void;
  const response = new Promise<Response>((resolve) => {
    respond = resolve;
  });
  return { exchange: new FetchExchange(request, (begun) => respond(begun)), response };
}
