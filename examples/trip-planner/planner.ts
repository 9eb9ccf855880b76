// A coordinator. It finds its specialists in a registry, has both work at once, and passes their questions up.

import { defineAgent } from "parley-a2a";
import { connectRegistry } from "parley-a2a/registry";

const { PARLEY_REGISTRY = "http://localhost:9000" } = process.env;

async function find(query: string, tag: string): Promise<string | undefined> {
  const registry = await connectRegistry(PARLEY_REGISTRY);
  const { agents } = await registry.search({ query, tag });
  return agents.find(({ reachable }) => reachable)?.cardUrl;
}

export default defineAgent({
  name: "Trip Planner",
  description: "Books a hotel and a flight",
  resumable: true,
  async run(task) {
    // A step, so that later turns and reruns stay with the same two agents.
    const [hotels, flights] = await task.step(
      "find",
      () => Promise.all([find("book a room", "hotels"), find("book a seat", "flights")]),
      { once: "task", retries: 2 },
    );
    if (!hotels || !flights)
      return task.fail(`The registry knows no agent for ${hotels ? "flights" : "hotels"}.`);

    const booked = await Promise.all([
      task.delegate("hotel", hotels, task.text, { forward: "progress" }),
      task.delegate("flight", flights, task.text, { forward: "progress" }),
    ]);
    const asking = booked.find(({ question }) => question);
    return asking ? asking.passUp() : booked.map(({ text }) => text).join("\n");
  },
});
