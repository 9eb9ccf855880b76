// An agent on the official JavaScript SDK, over its three bindings, on free loopback ports.
//
// What it does depends on the text of the message:
//   "ping"      answers with the direct message "pong"
//   "stream N"  streams N chunks, "0 " to "N-1 ", of one artifact
//   "ask"       pauses with "Which dates?". The answer is then handled like any other text
//   "hold"      streams "held ", and works until `release()` makes it stream "released", or it is cancelled
//   "fail"      fails with "No rooms"
//   otherwise   completes with the artifact "echo: TEXT"

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { promisify } from "node:util";
import { AgentCard, Message, StreamResponse } from "@a2a-js/sdk";
import * as sdk from "@a2a-js/sdk/server";
import * as sdkExpress from "@a2a-js/sdk/server/express";
import * as sdkGrpc from "@a2a-js/sdk/server/grpc";
import { Server, ServerCredentials } from "@grpc/grpc-js";
import * as sdk03 from "a2a-sdk-v03/server";
import * as sdk03Express from "a2a-sdk-v03/server/express";
import * as sdk03Grpc from "a2a-sdk-v03/server/grpc";
import express from "express";

/** What the agent does in one turn, in words that both versions of the SDK can publish. */
async function behave(text, { say, open, status, chunk, hold }) {
  if (text === "ping") return say("pong");
  open();
  status("working");
  if (text === "ask") return status("input-required", "Which dates?");
  if (text === "fail") return status("failed", "No rooms");
  if (text === "hold") {
    chunk("held ");
    if ((await hold()) === "canceled") return status("canceled");
    chunk("released");
  } else if (/^stream \d+$/.test(text)) {
    for (let index = 0; index < Number(text.slice(7)); index++) chunk(`${index} `);
  } else chunk(`echo: ${text}`);
  status("completed");
}

/** The two versions of the SDK: their modules, their cards, and how each spells an event. */
const VERSIONS = {
  "1.0": {
    modules: [sdk, sdkExpress, sdkGrpc],
    card: (fields, addresses) =>
      AgentCard.fromJSON({
        ...fields,
        supportedInterfaces: addresses.map(([protocolBinding, url]) => ({
          url,
          protocolBinding,
          protocolVersion: "1.0",
        })),
      }),
    read: (message) => Message.toJSON(message),
    message: (text) => ({ messageId: randomUUID(), role: "ROLE_AGENT", parts: [{ text }] }),
    part: (text) => ({ text }),
    state: (name) => `TASK_STATE_${name.toUpperCase().replace("-", "_")}`,
    event(kind, fields) {
      const { $case, value } = StreamResponse.fromJSON({ [kind.replace("-u", "U")]: fields }).payload;
      return sdk.AgentEvent[$case](value);
    },
    task: (task) => sdk.AgentEvent.task(task),
  },
  "0.3": {
    modules: [sdk03, sdk03Express, sdk03Grpc],
    card: (fields, addresses) => ({
      ...fields,
      protocolVersion: "0.3.0",
      preferredTransport: addresses[0][0],
      url: addresses[0][1],
      additionalInterfaces: addresses.map(([transport, url]) => ({ transport, url })),
    }),
    read: (message) => message,
    message: (text) => ({
      kind: "message",
      messageId: randomUUID(),
      role: "agent",
      parts: [{ kind: "text", text }],
    }),
    part: (text) => ({ kind: "text", text }),
    state: (name) => name,
    event: (kind, fields) => ({ kind, ...fields }),
    task: (task) => task,
  },
};

function executorOf(spelling, received, held) {
  const contexts = new Map();
  const statusOf = (taskId, name, text?) =>
    spelling.event("status-update", {
      taskId,
      contextId: contexts.get(taskId),
      final: name !== "working",
      status: {
        state: spelling.state(name),
        timestamp: new Date().toISOString(),
        message: text && spelling.message(text),
      },
    });
  return {
    async execute({ taskId, contextId, userMessage, task }, bus) {
      const message = spelling.read(userMessage);
      const artifactId = randomUUID();
      let chunks = 0;
      received.push(message);
      contexts.set(taskId, contextId);
      const submitted = {
        id: taskId,
        contextId,
        status: { state: spelling.state("submitted") },
        history: [message],
      };
      await behave(message.parts.map(({ text }) => text ?? "").join(""), {
        say: (text) => bus.publish(spelling.event("message", { ...spelling.message(text), contextId })),
        // As in the SDK's samples, an answer's turn opens with the task as it stood: in its old pause.
        open: () => bus.publish(task ? spelling.task(task) : spelling.event("task", submitted)),
        status: (name, text) => bus.publish(statusOf(taskId, name, text)),
        chunk(text) {
          const artifact = { artifactId, parts: [spelling.part(text)] };
          bus.publish(
            spelling.event("artifact-update", { taskId, contextId, artifact, append: chunks++ > 0 }),
          );
        },
        hold: () => new Promise((resolve) => held.set(taskId, resolve)).finally(() => held.delete(taskId)),
      });
      bus.finished();
    },
    async cancelTask(taskId, bus) {
      if (held.has(taskId)) return held.get(taskId)("canceled");
      bus.publish(statusOf(taskId, "canceled"));
      bus.finished();
    },
  };
}

/**
 * Starts the agent. `version` picks the SDK: 1.3 for `"1.0"`, and 0.3 for `"0.3"`. `card` replaces fields of its
 * card. `received` holds the messages that it was given. Call `close` when done.
 */
export async function startSdkAgent({ version = "1.0", card = {} } = {}) {
  const spelling = VERSIONS[version];
  const [server, routes, grpc] = spelling.modules;
  const app = express();
  const http = createServer(app).listen(0, "127.0.0.1");
  await once(http, "listening");
  const url = `http://127.0.0.1:${http.address().port}`;
  const grpcServer = new Server();
  const grpcPort = await promisify(grpcServer.bindAsync).call(
    grpcServer,
    "127.0.0.1:0",
    ServerCredentials.createInsecure(),
  );
  const fields = {
    name: "SDK Agent",
    description: "Echoes, streams and asks",
    version: "1.0.0",
    capabilities: { streaming: true, pushNotifications: true },
    defaultInputModes: ["text/plain"],
    defaultOutputModes: ["text/plain"],
    skills: [{ id: "echo", name: "Echo", description: "Says it back", tags: ["echo"] }],
    ...card,
  };
  const addresses = [
    ["JSONRPC", `${url}/rpc`],
    ["HTTP+JSON", `${url}/rest`],
    ["GRPC", `127.0.0.1:${grpcPort}`],
  ];
  const received = [];
  const held = new Map();
  const requestHandler = new server.DefaultRequestHandler(
    spelling.card(fields, addresses),
    new server.InMemoryTaskStore(),
    executorOf(spelling, received, held),
  );
  const options = { requestHandler, userBuilder: routes.UserBuilder.noAuthentication };
  app.use("/.well-known/agent-card.json", routes.agentCardHandler({ agentCardProvider: requestHandler }));
  app.use("/rpc", routes.jsonRpcHandler(options));
  app.use("/rest", routes.restHandler(options));
  grpcServer.addService(
    grpc.A2AService,
    grpc.grpcService({ requestHandler, userBuilder: grpc.UserBuilder.noAuthentication }),
  );
  return {
    url,
    received,
    /** Lets every task that holds go on. */
    release() {
      for (const resolve of held.values()) resolve("released");
    },
    async close() {
      grpcServer.forceShutdown();
      http.close().closeAllConnections();
      await once(http, "close");
    },
  };
}
