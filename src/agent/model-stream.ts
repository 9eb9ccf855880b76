// Reads what the AI SDK's `streamText` gives. It is known by its shape, so nothing here needs that package.

import type { Chunk } from "../protocol/content.ts";
import { quote } from "../protocol/errors.ts";

/** The fields of the events that bear on the answer. */
interface ModelEvent {
  readonly type: string;
  readonly text?: string;
  readonly file?: { readonly base64: string; readonly mediaType: string };
  readonly error?: unknown;
  readonly reason?: string;
  readonly finishReason?: string;
  readonly rawFinishReason?: string;
}

/** The result of the AI SDK's `streamText`. */
export interface ModelStream {
  readonly fullStream: AsyncIterable<ModelEvent>;
  consumeStream(): PromiseLike<void>;
}

const CUT_SHORT: Readonly<Record<string, string>> = {
  length: "it reached its limit of tokens. Raise maxOutputTokens",
  "content-filter": "the provider's content filter stopped it",
  "tool-calls": "its last step called a tool. Allow more steps, as with stopWhen: stepCountIs(10)",
  error: "the provider reported an error",
};

/** Whether a value is such a result. It reads no property, since each read of `fullStream` forks the stream. */
export function isModelStream(value: object): value is ModelStream {
  return "fullStream" in value && "consumeStream" in value;
}

/**
 * The model's text and files. Throws unless the model finished its answer: `textStream` would end without a word on
 * an error or an abort.
 */
export async function* readModelStream({ fullStream }: ModelStream): AsyncGenerator<Chunk, void> {
  let wrote = false;
  let gap = "";
  let finish: ModelEvent | undefined;
  for await (const event of fullStream) {
    const { type, text, file } = event;
    if (type === "error") throw event.error;
    if (type === "abort")
      throw new Error(`The model's answer was aborted: ${event.reason ?? "no reason given"}`);
    if (type === "finish") finish = event;
    // What a model says before a tool call and after it would otherwise run together.
    else if (type === "start-step" && wrote) gap = "\n\n";
    else if (type === "file" && file) yield { raw: file.base64, mediaType: file.mediaType };
    else if (type === "text-delta" && text) {
      yield gap + text;
      wrote = true;
      gap = "";
    }
  }
  const { finishReason = "other", rawFinishReason } = finish ?? {};
  // A connection that closes early leaves "other", with no word of the provider's own.
  if (finishReason === "stop" || (finishReason === "other" && rawFinishReason)) return;
  const why = CUT_SHORT[finishReason] ?? `its stream ended early, with the reason ${quote(finishReason)}`;
  throw new Error(`The model did not finish its answer: ${why}`);
}
