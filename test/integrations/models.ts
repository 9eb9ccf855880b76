// The AI SDK's own mock model, with a script for each of its steps.

import { MockLanguageModelV3 } from "ai/test";

export const finish = (unified = "stop") => ({
  type: "finish",
  finishReason: { unified, raw: unified },
  usage: { inputTokens: { total: 1 }, outputTokens: { total: 1 } },
});

export const text = (...deltas) => [
  { type: "text-start", id: "t" },
  ...deltas.map((delta) => ({ type: "text-delta", id: "t", delta })),
  { type: "text-end", id: "t" },
];

export const toolCall = (toolName, input) => [
  { type: "tool-call", toolCallId: crypto.randomUUID(), toolName, input: JSON.stringify(input) },
  finish("tool-calls"),
];

/** Each step is a list of events, or a function that gives an iterable of them for the call. */
export function mockModel(...steps) {
  return new MockLanguageModelV3({
    supportedUrls: { "image/*": [/^https:/] },
    async doStream(call) {
      const step = steps.shift();
      return { stream: ReadableStream.from(typeof step === "function" ? step(call) : step) };
    },
  });
}
