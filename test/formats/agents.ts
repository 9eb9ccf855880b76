// The agents whose tasks the frozen stores hold.

import { connect } from "parley-a2a/client";
import { apiKey } from "parley-a2a/server";
import { z } from "zod";

/** The key of the caller that owns the tasks. */
export const ALICE = { apiKey: "the key of alice" };

/** What the server that wrote the stores had, and so the one that reads them must have. */
export const OPTIONS = {
  auth: apiKey({ keys: { alice: ALICE.apiKey, bob: "the key of bob", desk: "the key of the desk" } }),
  push: { only: ["127.0.0.1"], retryDelay: 50 },
};

/** The first messages whose repeats are recognised. Text alone is hashed in another way than the rest. */
export const REPEATABLE = [
  ["Hello", { messageId: "greeting" }],
  [[{ data: { b: 1, a: 2 } }, { bytes: Uint8Array.of(0, 255), filename: "é.bin" }], { messageId: "parcel" }],
];

/** Too long to share a row with its task. */
export const LONG_TEXT = "Ünïcode 🏨 ".repeat(1000);

/** `work` is called at each point where an agent acts, and `url` gives the server's address. */
export function agentsWith(work, url) {
  const hotel = {
    name: "Hotel",
    description: "Is not resumable",
    async run(task) {
      if (task.text === "Hold on") await task.progress("Holding").then(() => work("hold"));
      return task.history.length === 1 ? task.ask("Which dates?") : `A room for ${task.text}`;
    },
  };
  const trip = {
    description: "Pauses with memory, a step that spans turns, and a child",
    input: z.object({ city: z.string() }),
    async run(task) {
      task.memory.wish ??= task.text;
      const quote = await task.step("quote", () => work("quote"), { once: "task" });
      const room = await task.delegate("room", "https://hotel.test/", "A room");
      return room.question ? room.passUp() : { data: [task.input.city, task.memory.wish, quote, room.text] };
    },
  };
  const pay = {
    description: "Is cut in its second step",
    async run(task) {
      const receipt = await task.step("charge", async () => {
        await task.artifact({ name: "invoice" }, "Invoice");
        return work("charge");
      });
      await task.step("mail", ({ idempotencyKey }) => work("mail", idempotencyKey));
      return { data: [task.caller.id, receipt] };
    },
  };
  const desk = {
    name: "Desk",
    description: "Is resumable",
    resumable: true,
    connect: () => connect(`${url()}/hotel`, { credentials: { apiKey: "the key of the desk" } }),
    skills: { trip, pay },
    async run(task) {
      await work("echo");
      return task.text === "No" ? task.reject("Not today") : task.message.parts;
    },
  };
  return { desk, hotel };
}
