// The client against Parley's own server, on every binding and version.

import { describe } from "vitest";
import { gate, startServer } from "../servers.ts";
import { scenarios, WAYS } from "./scenarios.ts";

async function start() {
  const held = gate();
  const agent = {
    reply: ({ text }) => (text === "ping" ? "pong" : undefined),
    async *run(task) {
      const { text } = task;
      if (text === "ask") return task.ask("Which dates?");
      if (text === "fail") return task.fail("No rooms");
      if (text === "hold") {
        yield "held ";
        await held.opened;
        yield "released";
      } else if (text.startsWith("stream")) {
        for (let index = 0; index < Number(text.slice(7)); index++) yield `${index} `;
      } else yield `echo: ${text}`;
    },
  };
  const { url } = await startServer(agent, {
    grpc: { port: 0 },
    push: { allow: ["127.0.0.1", "localhost"] },
  });
  return { url, release: held.open };
}

describe.each(WAYS)("%s %s", (binding, version) => scenarios(start, binding, version));
