// A flight agent on the official JavaScript SDK. It knows nothing of Parley, and would book twice if asked twice.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { AgentCard, Task, TaskArtifactUpdateEvent, TaskStatusUpdateEvent } from "@a2a-js/sdk";
import { AgentEvent, type AgentExecutor, DefaultRequestHandler, InMemoryTaskStore } from "@a2a-js/sdk/server";
import { agentCardHandler, jsonRpcHandler, UserBuilder } from "@a2a-js/sdk/server/express";
import express from "express";

/** Books a seat with the airline, and gives the booking's code. */
type Reserve = (seat: string) => Promise<string>;

function executorOf(reserve: Reserve): AgentExecutor {
  const contexts = new Map<string, string>();
  const status = (taskId: string, state: string, text?: string) => {
    const message = text && { messageId: randomUUID(), role: "ROLE_AGENT", parts: [{ text }] };
    const update = {
      taskId,
      contextId: contexts.get(taskId),
      status: { state, message, timestamp: new Date().toISOString() },
    };
    return AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON(update));
  };
  return {
    async execute({ taskId, contextId, userMessage, task }, bus) {
      contexts.set(taskId, contextId);
      const opened = Task.fromJSON({ id: taskId, contextId, status: { state: "TASK_STATE_SUBMITTED" } });
      bus.publish(AgentEvent.task(task ?? { ...opened, history: [userMessage] }));
      bus.publish(status(taskId, "TASK_STATE_WORKING"));
      const text = userMessage.parts
        .map(({ content }) => (content?.$case === "text" ? content.value : ""))
        .join(" ");
      const seat = /window|aisle/i.exec(text)?.[0].toLowerCase();
      if (seat) {
        const artifact = {
          artifactId: randomUUID(),
          parts: [{ text: `Flight: ${seat} seat, booking ${await reserve(seat)}` }],
        };
        bus.publish(
          AgentEvent.artifactUpdate(TaskArtifactUpdateEvent.fromJSON({ taskId, contextId, artifact })),
        );
        bus.publish(status(taskId, "TASK_STATE_COMPLETED"));
      } else bus.publish(status(taskId, "TASK_STATE_INPUT_REQUIRED", "Window or aisle?"));
      bus.finished();
    },
    async cancelTask(taskId, bus) {
      bus.publish(status(taskId, "TASK_STATE_CANCELED"));
      bus.finished();
    },
  };
}

/** Serves the agent on a free port of this machine. */
export async function serveFlightAgent(reserve: Reserve): Promise<{ url: string; close(): void }> {
  const app = express();
  const server = app.listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const card = AgentCard.fromJSON({
    name: "Flight Desk",
    description: "Books flights",
    version: "1.0.0",
    supportedInterfaces: [{ url, protocolBinding: "JSONRPC", protocolVersion: "1.0" }],
    capabilities: { streaming: true },
    defaultInputModes: ["text/plain"],
    defaultOutputModes: ["text/plain"],
    skills: [{ id: "book", name: "Book", description: "Books a seat", tags: ["flights", "travel"] }],
  });
  const requestHandler = new DefaultRequestHandler(card, new InMemoryTaskStore(), executorOf(reserve));
  app.use("/.well-known/agent-card.json", agentCardHandler({ agentCardProvider: requestHandler }));
  app.use(jsonRpcHandler({ requestHandler, userBuilder: UserBuilder.noAuthentication }));
  return { url, close: () => server.close().closeAllConnections() };
}
