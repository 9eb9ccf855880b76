import { setTimeout as sleep } from "node:timers/promises";
import { defineAgent, type RunningTask } from "parley-a2a";
import { chunk, echo, numbersOf } from "./work.ts";

async function* chunks(count = 0, gap = 0): AsyncGenerator<string> {
  for (let index = 0; index < count; index++) {
    if (gap > 0) await sleep(gap);
    yield chunk(index);
  }
}

/** Chunks that each hold the time of their making, by a clock that all processes share. */
async function* clock(count = 0): AsyncGenerator<{ data: number }> {
  for (let index = 0; index < count; index++) {
    await sleep(10);
    yield { data: Number(process.hrtime.bigint()) / 1e6 };
  }
}

async function inSteps({ step, text }: RunningTask): Promise<string> {
  for (const name of ["search", "reserve", "pay"]) await step(name, () => ({ done: name }));
  return echo(text);
}

export const agent = defineAgent({
  name: "Bench",
  description: "Does the benchmark's work",
  resumable: true,
  reply: ({ text }) => (text === "ping" ? "pong" : undefined),
  run(task) {
    const { text } = task;
    if (text === "ask") return task.ask("More?");
    if (text === "steps") return inSteps(task);
    if (text === "return") return task.message.parts.slice(1);
    if (text.startsWith("clock ")) return clock(...numbersOf(text));
    if (text.startsWith("stream ")) return chunks(...numbersOf(text));
    return text.startsWith("wait ") ? sleep(numbersOf(text)[0], echo(text)) : echo(text);
  },
});
