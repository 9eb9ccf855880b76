// A server for a test to kill. "ask" pauses, "crash" ends the process, and anything else is streamed back slowly.

import { setTimeout as sleep } from "node:timers/promises";
import { serve } from "../../dist/server/index.js";

const { resumable = false, ...options } = JSON.parse(process.argv[2]);

const agent = {
  name: "Speller",
  description: "Spells a message",
  resumable,
  async *run(task) {
    if (task.text === "crash") process.kill(process.pid, "SIGKILL");
    if (task.text === "ask") {
      task.memory.asked = true;
      return task.ask("What?");
    }
    if (task.memory.asked) yield "answer: ";
    for (const letter of task.text) {
      await sleep(2);
      yield letter;
    }
  },
};

process.send((await serve(agent, { port: 0, logger: false, ...options })).url);
process.on("disconnect", () => process.exit());
