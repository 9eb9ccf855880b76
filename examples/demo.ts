// Serves the hotel finder on SQLite, gives it a task, and prints what passes over the wire.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { styleText } from "node:util";
import { connect, type Observation } from "parley-a2a/client";
import { serve } from "parley-a2a/server";
import hotelFinder from "./hotel-finder.ts";

let steps = 0;
const heading = (text: string): void => console.log(styleText("bold", `\n${++steps}. ${text}`));

function show({ type, method, url, status, body = "" }: Observation): void {
  const line = type === "request" ? `→ ${method} ${url}` : `← ${status ?? "event"}`;
  console.log(`   ${styleText("cyan", line)} ${styleText("dim", body)}`);
}

const folder = mkdtempSync(join(tmpdir(), "parley-demo-"));
const options = { port: 0, store: join(folder, "tasks.db"), versions: ["1.0"], logger: "warn" } as const;
let server = await serve(hotelFinder, options);
try {
  heading("Read the agent's card");
  const agent = await connect(server.url, { observe: show });

  heading("Send a message, and get its task at once");
  const { task } = await agent.sendMessage({
    message: {
      messageId: crypto.randomUUID(),
      role: "ROLE_USER",
      parts: [{ text: "Find three hotels in Paris for 2 adults, Dec 10-14." }],
    },
    configuration: { returnImmediately: true, historyLength: 0, acceptedOutputModes: ["application/json"] },
  });
  if (!task) throw new Error("The agent made no task");
  console.log(`   ${task.status.state}`);

  heading("Follow the task");
  for await (const { task: snapshot, statusUpdate, artifactUpdate } of agent.task(task.id).stream()) {
    const { name, total } = Object(artifactUpdate?.artifact.parts[0]?.data);
    const line = name ? `${name}, €${total}` : (snapshot ?? statusUpdate)?.status.state;
    if (line) console.log(`   ${line}`);
  }

  heading("Restart the server, and read the task from its disk");
  await server.close();
  server = await serve(hotelFinder, { ...options, port: server.port });
  const stored = await agent.getTask({ id: task.id });
  console.log(`   ${stored.status.state}, with ${stored.artifacts?.[0]?.parts.length} hotels`);
  if (stored.status.state !== "TASK_STATE_COMPLETED") throw new Error("The task did not complete");
} finally {
  await server.close();
  rmSync(folder, { recursive: true });
}
