// An agent that gives the inspector one of everything. The first word of a message says what.

import { once } from "node:events";
import { defineAgent } from "parley-a2a";
import { z } from "zod";

const booking = z.object({
  hotelId: z.string().describe("From a search"),
  nights: z.number().int().min(1),
  room: z.enum(["single", "double", "suite"]),
  breakfast: z.boolean().optional(),
  guest: z.object({ name: z.string(), email: z.email().optional() }).optional(),
});

export default defineAgent({
  name: "Showcase",
  description: "Answers with one of everything that an agent can send",
  reply: ({ text }) => (text === "ping" ? "pong" : undefined),
  skills: {
    book: {
      name: "Book a room",
      description: "Books a room",
      tags: ["hotels"],
      input: booking,
      run: (task) => ({ data: { booked: task.input } }),
    },
  },
  async run(task) {
    const [word] = task.text.split(" ");
    const rest = task.text.slice(word.length + 1);
    if (word === "say") return rest;
    if (word === "repeat")
      return JSON.parse(rest)
        .map(([text, times]) => text.repeat(times))
        .join("");
    if (word === "parts") return JSON.parse(rest);
    if (word === "mirror") return task.message.parts.slice(1);
    if (word === "ask") return task.ask("Which dates?");
    if (word === "silent") return;
    if (word === "throw") throw new Error("The database is down");
    if (word === "hold") {
      await task.progress("Holding on");
      return void (await once(task.signal, "abort"));
    }
    if (word !== "count") return `You said: ${task.text}`;
    return (async function* () {
      for (let number = 1; number <= Number(rest); number++) {
        yield `**${number}**${number % 20 ? " " : "\n\n"}`;
        if (number % 20 === 0) await new Promise((resolve) => setTimeout(resolve, 2));
      }
    })();
  },
});
