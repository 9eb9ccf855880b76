// An `AgentExecutor` of the official JavaScript SDK that publishes what a test's script says.

import { randomUUID } from "node:crypto";
import { AgentCard, StreamResponse, Task, TaskState } from "@a2a-js/sdk";
import { AgentEvent } from "@a2a-js/sdk/server";
import { gate } from "../servers.ts";

/** The executor's card. */
export const card = AgentCard.fromJSON({
  name: "Rooms",
  description: "Books rooms",
  version: "2.1.0",
  provider: { organization: "Example", url: "https://example.com" },
  supportedInterfaces: [{ url: "http://127.0.0.1", protocolBinding: "JSONRPC", protocolVersion: "1.0" }],
  capabilities: { streaming: true, extensions: [{ uri: "urn:test:known" }] },
  defaultInputModes: ["text"],
  defaultOutputModes: ["text", "task-status"],
  skills: [{ id: "book", name: "Book", description: "Books one", tags: ["hotel"], examples: ["A room"] }],
});

function wordsFor({ taskId, contextId, task, userMessage }, bus) {
  const publish = (json) => {
    const { $case, value } = StreamResponse.fromJSON(json).payload;
    bus.publish(AgentEvent[$case](value));
  };
  const said = (text, taskId) => ({
    messageId: randomUUID(),
    taskId,
    contextId,
    role: "ROLE_AGENT",
    parts: [{ text }],
    metadata: { by: "test" },
  });
  return {
    bus,
    say: (text, inTask?) => publish({ message: said(text, inTask) }),
    /** Publishes the stored task, or a new one, as the SDK's samples do. */
    open(fields = {}) {
      const start = task
        ? Task.toJSON(task)
        : { id: taskId, contextId, status: { state: "TASK_STATE_SUBMITTED" } };
      bus.publish(
        AgentEvent.task({
          ...Task.fromJSON({ ...start, ...fields }),
          history: task?.history ?? [userMessage],
        }),
      );
    },
    status(name, text?, fields?) {
      const status = { state: `TASK_STATE_${name}`, message: text && said(text, taskId) };
      publish({ statusUpdate: { taskId, contextId, status, ...fields } });
    },
    artifact(artifactId, content, fields?) {
      const parts = typeof content === "string" ? [{ text: content }] : content;
      publish({
        artifactUpdate: { taskId, contextId, artifact: { artifactId, name: artifactId, parts }, ...fields },
      });
    },
  };
}

/** An executor that runs `script(words, requestContext, executor)`, and notes each call that it gets. */
export function scripted(script) {
  return {
    contexts: [],
    cancels: [],
    canceled: gate(),
    async execute(context, bus) {
      this.contexts.push(context);
      await script(wordsFor(context, bus), context, this);
    },
    async cancelTask(taskId, bus) {
      this.cancels.push(taskId);
      bus.publish(AgentEvent.statusUpdate({ taskId, status: { state: TaskState.TASK_STATE_CANCELED } }));
      this.canceled.open();
    },
  };
}
