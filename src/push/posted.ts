// Reads what an agent posted to a receiver, from either kind of host.

import type { IncomingMessage } from "node:http";
import { A2AError } from "../protocol/errors.ts";
import { isObject } from "../protocol/json.ts";
import type { WireLimits } from "../protocol/limits.ts";
import { readReply } from "../protocol/read.ts";
import type { StreamResponse } from "../protocol/types.ts";
import { responseFromV03 } from "../protocol/v03/responses.ts";

/** Why a delivery is not taken, as an HTTP answer. */
export class Refusal extends Error {
  readonly status: number;
  readonly headers: Record<string, string>;

  constructor(status: number, message: string, headers?: Record<string, string>) {
    super(message);
    this.status = status;
    this.headers = {
      "content-type": "text/plain; charset=utf-8",
      "x-content-type-options": "nosniff",
      ...headers,
    };
  }
}

/** A request to a receiver. */
export interface Posted {
  readonly method: string | undefined;
  readonly header: (name: string) => string | undefined;
  readonly body: () => AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
}

/** A request from a `fetch` host. */
export function postedToFetch(request: Request): Posted {
  return {
    method: request.method,
    header: (name) => request.headers.get(name) ?? undefined,
    body: () => request.body ?? [],
  };
}

/** A request from `node:http`. A framework's parser may have read the body already. */
export function postedToNode(request: IncomingMessage & { body?: unknown }): Posted {
  return {
    method: request.method,
    header: (name) => request.headers[name]?.toString(),
    body() {
      const { body } = request;
      if (!request.readableEnded) return request.iterator({ destroyOnReturn: false });
      if (body instanceof Uint8Array) return [body];
      return [new TextEncoder().encode(typeof body === "string" ? body : JSON.stringify(body))];
    },
  };
}

async function readJson(posted: Posted, maxBytes: number): Promise<{ json: unknown; size: number }> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  let text = "";
  let size = 0;
  try {
    for await (const chunk of posted.body()) {
      size += chunk.byteLength;
      if (size > maxBytes) throw new Refusal(413, `The body is over the limit of ${maxBytes} bytes`);
      text += decoder.decode(chunk, { stream: true });
    }
    return { json: JSON.parse(text + decoder.decode()), size };
  } catch (error) {
    throw error instanceof Refusal ? error : new Refusal(400, "The body is not whole JSON in UTF-8");
  }
}

/** A 1.0 body wraps its event in a field that names the kind. In 0.3 the task itself is the body. */
const isBare = (json: unknown): boolean => isObject(json) && ("kind" in json || "status" in json);

/** The event in a request of either version, with its task and its size in bytes. Throws a `Refusal`. */
export async function readEvent(
  posted: Posted,
  limits: WireLimits,
): Promise<{ event: StreamResponse; taskId: string; size: number }> {
  const { json, size } = await readJson(posted, limits.bytes);
  try {
    const wrapped = isBare(json) ? responseFromV03("SubscribeToTask", json, "schema") : json;
    const event = readReply("StreamResponse", wrapped, limits);
    const taskId =
      event?.task?.id ?? (event?.statusUpdate ?? event?.artifactUpdate ?? event?.message)?.taskId;
    if (event && taskId) return { event, taskId, size };
  } catch (error) {
    throw error instanceof A2AError ? new Refusal(400, error.message) : error;
  }
  throw new Refusal(400, "The body is no A2A event that names a task");
}
