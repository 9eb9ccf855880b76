// Asks the back end to act. The page never calls an agent itself.

import { signal } from "@preact/signals";
import {
  type ActionName,
  type ActionRequest,
  type Actions,
  BASE,
  type Failure,
  type Line,
} from "../../../src/inspector/api.ts";
import { parseOwn } from "../../../src/protocol/json.ts";
import type { StreamResponse } from "../../../src/protocol/types.ts";
import { Recording, type Subject } from "./traffic.ts";

/** The key of the agent that the page shows. */
export const agentKey = signal("");

/** Which of its interfaces is called. */
export const via = signal(0);

/** Whether the latest action could not reach the agent. */
export const unreachable = signal(false);

/** How an action ended. */
export type Outcome<Result> = { result: Result; error?: undefined } | { error: Failure; result?: undefined };

/** What an action's caller may want beside the outcome. */
export interface ActOptions {
  signal?: AbortSignal;
  /** The task that the action's traffic belongs to. */
  subject?: Subject;
  onEvent?(event: StreamResponse, at: number): void;
}

const LOST: Failure = { message: "The inspector is not answering. Is the parley command still running?" };

async function* linesOf(body: ReadableStream<BufferSource>): AsyncGenerator<string[]> {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const lines = piece.value.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    yield lines;
  }
}

/** Runs an action, and records its traffic for the trace. It never rejects. */
export async function act<Name extends ActionName>(
  name: Name,
  input: Actions[Name]["input"],
  { signal, subject, onEvent }: ActOptions = {},
): Promise<Outcome<Actions[Name]["result"]>> {
  const request: ActionRequest<Name> = { agent: agentKey.peek(), via: via.peek(), input };
  const recording = new Recording(subject);
  let error = LOST;
  try {
    const response = await fetch(`${BASE}/actions/${name}`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(request),
      signal,
    });
    if (!response.ok || !response.body) return { error: { message: await response.text() } };
    for await (const lines of linesOf(response.body)) {
      for (const text of lines) {
        const line = parseOwn<Line<Actions[Name]["result"]>>(text);
        if (line.wire?.type === "response") unreachable.value = false;
        else if (line.error?.code === "CONNECTION_FAILED") unreachable.value = true;
        if (line.wire) recording.add(line.wire, line.at);
        else if (line.event) onEvent?.(line.event, line.at);
        else if (line.error) error = line.error;
        else if (line.result !== undefined) {
          recording.end();
          return { result: line.result };
        }
      }
    }
  } catch (cause) {
    if (!signal?.aborted) console.error(cause);
  }
  recording.end(signal?.aborted ? undefined : error);
  return { error };
}
