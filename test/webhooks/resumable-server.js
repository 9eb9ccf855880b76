// A server for the crash test to kill. It notes in a file when a step runs, and when its result has been saved.

import { appendFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { defineAgent } from "../../dist/index.js";
import { serve } from "../../dist/server/index.js";

const [store, notes] = process.argv.slice(2);
const note = (...words) => appendFileSync(notes, `${words.join(" ")}\n`);

async function* words(text) {
  for (const word of text.split(/(?<= )/)) {
    await sleep(3);
    yield word;
  }
}

const agent = defineAgent({
  name: "Booking",
  description: "Books in three steps",
  resumable: true,
  async run(task) {
    for (const step of ["search", "reserve", "pay"]) {
      const result = await task.step(step, async ({ idempotencyKey }) => {
        note("ran", `${task.id}/${step}`, idempotencyKey);
        await sleep(15);
        return `${step} ${task.text}`;
      });
      note("saved", `${task.id}/${step}`);
      await task.artifact({ name: step }, { data: result });
    }
    return words(`all of booking ${task.text} is done now`);
  },
});

const push = { only: ["127.0.0.1"], retryDelay: 20, key: "a key for this test, and for nothing else" };
const server = await serve(agent, { port: 0, store, push, leaseTimeout: 500, logger: false });
process.send(server.url);
process.on("disconnect", () => process.exit());
