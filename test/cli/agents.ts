// Agents for the command to call.

import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";
import { listenOnLoopback } from "../loopback.ts";
import { startSdkAgent } from "../peers/sdk-agent.ts";
import { gate, startServer } from "../servers.ts";

/** An agent on Parley that behaves as the one on the official SDK does. */
export async function startParleyAgent(options = {}) {
  const received = [];
  const held = gate();
  const agent = {
    defaultInputModes: ["*/*"],
    reply: ({ text }) => (text === "ping" ? "pong" : undefined),
    async *run(task) {
      received.push(task.message);
      if (task.text === "ask") return task.ask("Which dates?");
      if (task.text === "fail") return task.fail("No rooms");
      if (task.text === "hold") {
        yield "held ";
        await Promise.race([held.opened, once(task.signal, "abort")]);
        yield "released";
      } else if (/^stream \d+$/.test(task.text)) {
        for (let index = 0; index < Number(task.text.slice(7)); index++) yield `${index} `;
      } else yield `echo: ${task.text}`;
    },
  };
  const started = await startServer(agent, { grpc: { port: 0 }, ...options });
  return { ...started, received, release: held.open };
}

/** An agent on the official SDK, until the test ends. */
export async function startOfficialAgent(options = {}) {
  const agent = await startSdkAgent(options);
  onTestFinished(agent.close);
  return agent;
}

/** Both, for `describe.each`. */
export const AGENTS = [
  {
    name: "Parley",
    start: () => startParleyAgent({ listAnonymousTasks: true, push: { allow: ["127.0.0.1"] } }),
  },
  { name: "the official SDK", start: () => startOfficialAgent() },
];

/** A plain HTTP server, until the test ends. `requests` holds what it was sent. */
export async function startSite(handle) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request);
    handle(request, response);
  });
  return { ...(await listenOnLoopback(server)), requests };
}

/** A valid card for an agent at `url`. */
export const cardFor = (url, fields = {}) => ({
  name: "Hôtel",
  description: "Finds rooms",
  version: "1.0.0",
  supportedInterfaces: [{ url, protocolBinding: "JSONRPC", protocolVersion: "1.0" }],
  capabilities: {},
  defaultInputModes: ["text/plain"],
  defaultOutputModes: ["text/plain"],
  skills: [{ id: "find", name: "Find", description: "Finds a room", tags: ["hotel"] }],
  ...fields,
});

/** An agent that answers each JSON-RPC call with the `result` or `error` that `answer` gives. */
export async function startScriptedAgent(answer, cardFields = {}) {
  const site = await startSite(async (request, response) => {
    response.setHeader("content-type", "application/json");
    if (request.method === "GET") return response.end(JSON.stringify(cardFor(site.url, cardFields)));
    const call = JSON.parse(Buffer.concat(await request.toArray()).toString());
    response.end(JSON.stringify({ jsonrpc: "2.0", id: call.id, ...answer(call, request) }));
  });
  return site;
}

/** A completed task with these parts in one artifact. */
export const taskWith = (parts, fields = {}) => ({
  id: "t1",
  contextId: "c1",
  status: { state: "TASK_STATE_COMPLETED" },
  artifacts: [{ artifactId: "a1", name: "result", parts }],
  ...fields,
});
