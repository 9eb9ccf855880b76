// The official SDK's own request handlers and senders, posting to Parley's receiver.

import { randomUUID } from "node:crypto";
import { AgentCard, SendMessageRequest, StreamResponse } from "@a2a-js/sdk";
import * as sdk from "@a2a-js/sdk/server";
import * as sdk03 from "a2a-sdk-v03/server";
import { expect, test, vi } from "vitest";
import { fold } from "../../src/protocol/fold.ts";
import type { Task } from "../../src/protocol/types.ts";
import { createReceiver } from "../../src/push/receiver.ts";
import { serveOnLoopback } from "./listener.ts";

// The SDKs print a line for each delivery.
vi.spyOn(console, "info").mockImplementation(() => {});

const card = { name: "Peer", description: "Says hello", capabilities: { pushNotifications: true } };

async function openMailbox() {
  const { url } = await serveOnLoopback((request, response) => receiver.node(request, response));
  const receiver = createReceiver({ url });
  return receiver.open();
}

async function expectHello(mailbox, taskId) {
  mailbox.expect(taskId);
  let task: Task | undefined;
  for await (const event of mailbox) {
    task = fold(task, event);
    if (task.status.state === "TASK_STATE_COMPLETED") mailbox.close();
  }
  expect(task).toMatchObject({ id: taskId, artifacts: [{ artifactId: "a", parts: [{ text: "hello" }] }] });
}

test.each([
  ["a token", (config) => config],
  [
    "bearer credentials",
    ({ url, token }) => ({ url, authentication: { scheme: "Bearer", credentials: token } }),
  ],
])("the SDK's 1.0 webhooks reach a receiver, with %s", async (_, configOf) => {
  const executor = {
    async execute({ taskId, contextId }, bus) {
      for (const event of [
        { task: { id: taskId, contextId, status: { state: "TASK_STATE_WORKING" } } },
        { artifactUpdate: { taskId, contextId, artifact: { artifactId: "a", parts: [{ text: "hello" }] } } },
        { statusUpdate: { taskId, contextId, status: { state: "TASK_STATE_COMPLETED" } } },
      ]) {
        const { $case, value } = StreamResponse.fromJSON(event).payload;
        bus.publish(sdk.AgentEvent[$case](value));
      }
      bus.finished();
    },
  };
  const handler = new sdk.DefaultRequestHandler(
    AgentCard.fromJSON(card),
    new sdk.InMemoryTaskStore(),
    executor,
  );
  const mailbox = await openMailbox();
  const request = SendMessageRequest.fromJSON({
    message: { messageId: randomUUID(), role: "ROLE_USER", parts: [{ text: "hi" }] },
    configuration: { taskPushNotificationConfig: configOf(mailbox.config) },
  });
  const task = await handler.sendMessage(request, new sdk.ServerCallContext({ requestedVersion: "1.0" }));
  await expectHello(mailbox, task.id);
});

test("the SDK's 0.3 webhooks reach a receiver", async () => {
  const executor = {
    async execute({ taskId, contextId }, bus) {
      const artifact = { artifactId: "a", parts: [{ kind: "text", text: "hello" }] };
      bus.publish({ kind: "task", id: taskId, contextId, status: { state: "working" } });
      bus.publish({ kind: "artifact-update", taskId, contextId, artifact });
      bus.publish({ kind: "status-update", taskId, contextId, status: { state: "completed" }, final: true });
      bus.finished();
    },
  };
  const handler = new sdk03.DefaultRequestHandler(card, new sdk03.InMemoryTaskStore(), executor);
  const mailbox = await openMailbox();
  const task = await handler.sendMessage({
    message: {
      kind: "message",
      messageId: randomUUID(),
      role: "user",
      parts: [{ kind: "text", text: "hi" }],
    },
    configuration: { pushNotificationConfig: { ...mailbox.config } },
  });
  await expectHello(mailbox, task.id);
});
