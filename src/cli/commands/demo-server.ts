import { setTimeout as sleep } from "node:timers/promises";
import { defineAgent } from "../../agent/definition.ts";
import { serve } from "../../server/index.ts";
import type { Invocation } from "../command.ts";
import { serveOptions } from "../project/agent-file.ts";

import { note } from "../terminal/text.ts";

const WORDS = ["ping", "ask", "count", "slow", "data", "file", "auth", "fail", "reject"];

async function* count(signal: AbortSignal): AsyncGenerator<string> {
  for (const word of ["One, ", "two, ", "three, ", "four, ", "five."]) {
    yield word;
    await sleep(200, undefined, { signal });
  }
}

const demo = defineAgent({
  name: "Parley Demo",
  description: `Says your message back. Each of these words shows a part of the protocol: ${WORDS.join(", ")}`,
  defaultInputModes: ["*/*"],
  defaultOutputModes: ["text/plain", "application/json"],
  memory: {} as { asked?: string },
  reply: ({ text }) => (text === "ping" ? "pong" : undefined),
  async run(task) {
    if (task.memory.asked === "ask") return `Hello, ${task.text}!`;
    if (task.memory.asked === "auth") return "Thank you. The task went on.";
    const word = task.text.trim().toLowerCase();
    if (word === "ask" || word === "auth") task.memory.asked = word;
    switch (word) {
      case "ask":
        return task.ask("What is your name?");
      case "auth":
        return task.requireAuth("A real agent would ask you to sign in here. Answer anything to go on.");
      case "count":
        return count(task.signal);
      case "slow":
        for (let step = 1; step <= 30; step++) {
          await task.progress(`Step ${step} of 30`);
          await sleep(1000, undefined, { signal: task.signal });
        }
        return "That took thirty seconds.";
      case "data":
        return { data: { city: "Paris", hotels: 3 } };
      case "file":
        return { raw: btoa("Hello from a file\n"), filename: "hello.txt", mediaType: "text/plain" };
      case "fail":
        return task.fail("You asked for a failure.");
      case "reject":
        return task.reject("You asked for a rejection.");
      default:
        return task.message.parts.map((part) =>
          part.text === undefined ? part : { ...part, text: `You said: ${part.text}` },
        );
    }
  },
});

/** `parley demo-server` */
export async function run({ flags, output }: Invocation): Promise<void> {
  const options = serveOptions(flags, { logger: "warn", shutdownGrace: 0 });
  const isLocal = options.host === undefined && options.publicUrl === undefined;
  const { url } = await serve(demo, {
    ...options,
    store: flags.setting("store").source === "flag" ? options.store : "memory",
    // On loopback the callers are the person who started it, so `task list` shows them everything.
    ...(isLocal && options.auth === undefined && { listAnonymousTasks: true }),
  });
  output.field("Listening", url);
  note(`Try \`parley chat -a ${url}\`, and these words: ${WORDS.join(", ")}`);
}
