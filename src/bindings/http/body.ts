// What a request's body must be, whichever host delivers its bytes.

import { A2AError, messageOf, quote } from "../../protocol/errors.ts";
import { essence } from "../../protocol/media-types.ts";
import type { Incoming } from "../service.ts";
import { PULSE_MS, unwatch, type Watched, watch } from "./pulse.ts";

/** The media type that every peer reads. */
export const JSON_TYPE = "application/json";

/** The media type that the specification registers (§14.1). */
export const A2A_JSON_TYPE = "application/a2a+json";

/** A body that brings less than this between two pulses is given up. */
const MIN_BYTES_A_PULSE = 16 * 1024;

// It drops a byte order mark.
const utf8 = new TextDecoder("utf-8", { fatal: true });

function tooLarge(limit: number): A2AError {
  return new A2AError(
    "PAYLOAD_TOO_LARGE",
    `The request is larger than the limit of ${limit} bytes. Send a large file by its URL.`,
  );
}

/** Refuses a body by its headers. A browser sends any type but these across origins without asking first. */
export function checkBodyHeaders(incoming: Incoming, limit: number): void {
  const type = incoming.header("content-type");
  if (type !== JSON_TYPE && ![JSON_TYPE, A2A_JSON_TYPE].includes(essence(type ?? ""))) {
    throw new A2AError(
      "CONTENT_TYPE_NOT_SUPPORTED",
      `The Content-Type must be ${JSON_TYPE} or ${A2A_JSON_TYPE}, and it is ${type ? quote(type) : "missing"}`,
    );
  }
  if (Number(incoming.header("content-length")) > limit) throw tooLarge(limit);
}

function checkEncoding(incoming: Incoming): void {
  const encoding = incoming.header("content-encoding");
  if (!encoding || encoding.toLowerCase() === "identity") return;
  incoming.setHeader("accept-encoding", "identity");
  throw new A2AError(
    "CONTENT_TYPE_NOT_SUPPORTED",
    `The Content-Encoding ${quote(encoding)} is not supported. Send the body uncompressed.`,
  );
}

/** The value in a body, or `undefined` for an empty one. */
export function parseBody(body: Uint8Array | string): unknown {
  let text: string;
  try {
    text = typeof body === "string" ? body.replace(/^\uFEFF/, "") : utf8.decode(body);
  } catch {
    throw new A2AError("PARSE_ERROR", "Invalid JSON payload: the body is not UTF-8 text");
  }
  try {
    return text === "" ? undefined : JSON.parse(text);
  } catch (fault) {
    throw new A2AError("PARSE_ERROR", `Invalid JSON payload: ${messageOf(fault)}`);
  }
}

/** Gathers one body as its host delivers it. A stream keeps its request for long, so afterwards this holds nothing. */
export class BodyReader implements Watched {
  place = -1;
  readonly #incoming: Incoming;
  readonly #limit: number;
  #resolve: ((value: unknown) => void) | undefined;
  #reject: ((error: unknown) => void) | undefined;
  #chunks: Uint8Array[] = [];
  #size = 0;
  #sizeAtPulse = Number.NEGATIVE_INFINITY;

  constructor(
    incoming: Incoming,
    limit: number,
    resolve: (value: unknown) => void,
    reject: (error: unknown) => void,
  ) {
    this.#incoming = incoming;
    this.#limit = limit;
    this.#resolve = resolve;
    this.#reject = reject;
    watch(this);
    if (Number(incoming.header("content-length")) > limit) this.#fail(tooLarge(limit));
  }

  /** Whether the body is whole or refused, so that no more of it is wanted. */
  get done(): boolean {
    return !this.#resolve;
  }

  /** Takes the next bytes. The headers are checked with the first: those of an empty body do not matter. */
  add(chunk: Uint8Array): void {
    if (this.done || chunk.length === 0) return;
    try {
      if (this.#size === 0) {
        checkBodyHeaders(this.#incoming, this.#limit);
        checkEncoding(this.#incoming);
      }
      this.#size += chunk.length;
      if (this.#size > this.#limit) throw tooLarge(this.#limit);
      this.#chunks.push(chunk);
    } catch (error) {
      this.#fail(error);
    }
  }

  /** The body is whole. */
  end(): void {
    if (!this.#resolve) return;
    const chunks = this.#chunks;
    try {
      this.#resolve(parseBody((chunks.length === 1 && chunks[0]) || Buffer.concat(chunks, this.#size)));
      this.#release();
    } catch (error) {
      this.#fail(error);
    }
  }

  /** The connection is over. That is a fault only if the body was not yet whole. */
  cut(): void {
    if (!this.done)
      this.#fail(new A2AError("INVALID_REQUEST", "The connection closed before the body was whole"));
  }

  pulse(): void {
    if (this.#size - this.#sizeAtPulse < MIN_BYTES_A_PULSE) {
      const rate = `${MIN_BYTES_A_PULSE} bytes in ${PULSE_MS / 1000} seconds`;
      this.#fail(new A2AError("INVALID_REQUEST", `The body timed out: it came at less than ${rate}`));
    }
    this.#sizeAtPulse = this.#size;
  }

  #fail(error: unknown): void {
    this.#reject?.(error);
    this.#release();
  }

  #release(): void {
    unwatch(this);
    this.#resolve = this.#reject = undefined;
    this.#chunks = [];
  }
}

/** The JSON value of the body that `feed` delivers to the reader. */
export function readBody(
  incoming: Incoming,
  limit: number,
  feed: (reader: BodyReader) => void,
): Promise<unknown> {
  return new Promise((resolve, reject) => feed(new BodyReader(incoming, limit, resolve, reject)));
}
