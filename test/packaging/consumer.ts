// A user's program. The packaging test type-checks it beside the installed package, and never runs it.

import { type A2AError, defineAgent, type RunningTask, type Task } from "parley-a2a";
import { connect, createReceiver } from "parley-a2a/client";
import { serveMcp } from "parley-a2a/mcp";
import { connectRegistry } from "parley-a2a/registry";
import { apiKey, createServer, serve } from "parley-a2a/server";
import { testAgent } from "parley-a2a/testing";
import { z } from "zod";

interface Memory {
  findings: string[];
}

// A function may name as much of a task's type as it needs.
const announce = (task: RunningTask) => task.progress(`Reviewing for ${task.caller?.id}`);
const count = (task: RunningTask<Memory>) => task.memory.findings.length;

export const agent = defineAgent({
  name: "Reviewer",
  description: "Reviews documents",
  memory: { findings: [] } as Memory,
  skills: {
    review: {
      description: "Finds banned words",
      input: z.object({ banned: z.array(z.string()) }),
      async run(task) {
        await announce(task);
        task.memory.findings = await task.step("scan", () => task.input.banned);
        // @ts-expect-error: the schema has no such field
        task.input.allowed;
        return count(task) > 0 ? task.ask("Approve?") : { data: task.memory };
      },
    },
  },
});

export const server = await serve(agent, { auth: apiKey({ keys: { alice: process.env.KEY } }) });
export const app = await createServer(agent, { auth: "none", store: "memory" });
export const tested = await testAgent(agent);
export const tools = await serveMcp(server.url);

export const registry = connectRegistry(server.url);
export const remote = await connect(server.url);
export const result = await remote.send([{ bytes: Buffer.from("text") }, { data: { banned: [] } }], {
  webhook: createReceiver({ url: "https://me.example.com" }),
  expect: { schema: z.object({ findings: z.array(z.string()) }) },
});
export const findings: string[] | undefined = result.data?.findings;
export const task: Task | undefined = result.task;

// @ts-expect-error: there is no such code
export const code: A2AError["code"] = "NOT_A_CODE";
// @ts-expect-error: there is no such option
await serve(agent, { prot: 8080 });
