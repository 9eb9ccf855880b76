// The agent that every binding, version and peer is tried against. A message's text says what it does.

import { once } from "node:events";
import { defineAgent } from "../../src/index.ts";

/** An extension that the agent declares. */
export const EXTENSION = "urn:example:citations";

async function* count(chunks) {
  for (let index = 0; index < chunks; index++) yield `${index} `;
}

export const agent = defineAgent({
  name: "Mirror",
  description: "Gives back the parts that it is sent",
  capabilities: { extensions: [{ uri: EXTENSION }] },
  reply: ({ text, extensions }) => ({ ping: "pong", extensions: { data: { extensions } } })[text],
  async run(task) {
    const [verb, amount] = task.text.split(" ");
    switch (verb) {
      case "chunks":
        return count(Number(amount));
      case "ask":
        return task.ask("Which dates?");
      case "sign-in":
        return task.requireAuth("Sign in first", { outOfBand: amount === "elsewhere" });
      case "reject":
        return task.reject("Not today");
      case "fail":
        return task.fail("No rooms");
      case "hold":
        await task.progress("Holding");
        return void (await once(task.signal, "abort"));
      default:
        return task.message.parts;
    }
  },
});
