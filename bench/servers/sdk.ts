// The same work on the official JS SDK, served by Express as its README shows.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { AgentCard, type Message, type Part, Role, TaskState } from "@a2a-js/sdk";
import { AgentEvent, type AgentExecutor, DefaultRequestHandler } from "@a2a-js/sdk/server";
import { agentCardHandler, jsonRpcHandler, restHandler, UserBuilder } from "@a2a-js/sdk/server/express";
import express from "express";
import { announce, setup } from "./child.ts";
import { sdkStore } from "./sdk-store.ts";
import { chunk, echo, numbersOf } from "./work.ts";

const part = (value: string): Part => ({
  content: { $case: "text", value },
  metadata: undefined,
  filename: "",
  mediaType: "",
});

const executor: AgentExecutor = {
  async cancelTask() {},
  async execute({ userMessage, taskId, contextId, task }, bus) {
    const content = userMessage.parts[0]?.content;
    const text = content?.$case === "text" ? content.value : "";
    const said = (words: string): Message => ({
      messageId: randomUUID(),
      contextId,
      taskId: "",
      role: Role.ROLE_AGENT,
      parts: [part(words)],
      metadata: undefined,
      extensions: [],
      referenceTaskIds: [],
    });
    const status = (state: TaskState, message?: Message) => ({
      state,
      message,
      timestamp: new Date().toISOString(),
    });
    const update = (state: TaskState, message?: Message): void =>
      bus.publish(
        AgentEvent.statusUpdate({ taskId, contextId, status: status(state, message), metadata: undefined }),
      );
    const add = (artifactId: string, content: Part, append: boolean, lastChunk: boolean): void => {
      const artifact = {
        artifactId,
        name: "",
        description: "",
        parts: [content],
        metadata: undefined,
        extensions: [],
      };
      bus.publish(
        AgentEvent.artifactUpdate({ taskId, contextId, artifact, append, lastChunk, metadata: undefined }),
      );
    };

    if (text === "ping") return bus.publish(AgentEvent.message(said("pong")));
    const submitted = status(TaskState.TASK_STATE_SUBMITTED);
    bus.publish(
      AgentEvent.task(
        task ?? {
          id: taskId,
          contextId,
          status: submitted,
          artifacts: [],
          history: [userMessage],
          metadata: undefined,
        },
      ),
    );
    update(TaskState.TASK_STATE_WORKING);
    if (text === "ask") return update(TaskState.TASK_STATE_INPUT_REQUIRED, said("More?"));
    const artifactId = randomUUID();
    if (text.startsWith("stream ")) {
      const [count = 0, gap = 0] = numbersOf(text);
      for (let index = 0; index < count; index++) {
        if (gap > 0) await sleep(gap);
        add(artifactId, part(chunk(index)), index > 0, index === count - 1);
      }
    } else {
      if (text.startsWith("wait ")) await sleep(numbersOf(text)[0]);
      add(artifactId, text === "return" ? userMessage.parts[1] : part(echo(text)), false, true);
    }
    update(TaskState.TASK_STATE_COMPLETED);
  },
};

// The SDK prints a line for each webhook.
console.info = () => {};

const app = express();
if (setup.large) app.use(express.json({ limit: "32mb" }));
const server = app.listen({ port: 0, host: "127.0.0.1", backlog: 4096 });
await once(server, "listening");
const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
const offer = (protocolBinding: string, protocolVersion: string) => ({
  url,
  protocolBinding,
  protocolVersion,
});
const card = AgentCard.fromJSON({
  name: "Bench",
  description: "Does the benchmark's work",
  version: "1.0.0",
  supportedInterfaces: [
    offer("JSONRPC", "1.0"),
    offer("HTTP+JSON", "1.0"),
    offer("GRPC", "1.0"),
    offer("JSONRPC", "0.3"),
  ],
  capabilities: { streaming: true, pushNotifications: setup.options?.push !== undefined },
  defaultInputModes: ["text/plain"],
  defaultOutputModes: ["text/plain"],
  skills: [{ id: "bench", name: "Bench", description: "Does the work", tags: ["bench"] }],
});
const requestHandler = new DefaultRequestHandler(card, await sdkStore(setup.store), executor);
const userBuilder = UserBuilder.noAuthentication;
// One handler for each run, so that a request passes through no router that it does not need.
const legacyCompat = { enabled: setup.host === "0.3" };
app.use(
  (setup.host === "rest" ? restHandler : jsonRpcHandler)({ requestHandler, userBuilder, legacyCompat }),
);
app.use("/.well-known/agent-card.json", agentCardHandler({ agentCardProvider: requestHandler }));

async function listenGrpc(): Promise<string> {
  const { Server, ServerCredentials } = await import("@grpc/grpc-js");
  const { A2AService, grpcService } = await import("@a2a-js/sdk/server/grpc");
  const grpc = new Server();
  grpc.addService(A2AService, grpcService({ requestHandler, userBuilder }));
  return `127.0.0.1:${await promisify(grpc.bindAsync.bind(grpc))("127.0.0.1:0", ServerCredentials.createInsecure())}`;
}

announce({ url, grpcAddress: setup.grpc ? await listenGrpc() : undefined });
