// A node for a test to stop, kill or freeze. A message is a name, a count and a delay in milliseconds. The agent
// counts that far, and for a name that starts with "ask" it asks first.

import { setTimeout as sleep } from "node:timers/promises";
import { serve } from "../../dist/server/index.js";

const { resumable = true, ...options } = JSON.parse(process.argv[2]);

const agent = {
  name: "Counter",
  description: "Counts slowly",
  resumable,
  async *run(task) {
    const [name, count, delay] = task.text.split(" ");
    if (name.startsWith("ask")) return task.ask("What shall I count?");
    task.signal.addEventListener("abort", () => process.send(`${name} aborted: ${task.signal.reason.code}`));
    for (let number = 0; number < Number(count); number++) {
      await sleep(Number(delay));
      yield `${name}:${number} `;
    }
    await task.artifact({ name: "by" }, { data: process.pid });
  },
};

const push = { only: ["127.0.0.1"], retryDelay: 20 };
process.send((await serve(agent, { port: 0, logger: false, push, ...options })).url);
process.on("disconnect", () => process.exit());
