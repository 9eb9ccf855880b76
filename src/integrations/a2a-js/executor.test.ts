// The same executor runs on the SDK's own server and on Parley, and a caller must see the same.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { SendMessageRequest, Task } from "@a2a-js/sdk";
import { DefaultRequestHandler, InMemoryTaskStore } from "@a2a-js/sdk/server";
import { agentCardHandler, jsonRpcHandler } from "@a2a-js/sdk/server/express";
import express from "express";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { card, scripted } from "../../../test/peers/sdk-executor.ts";
import { foldAll, gate, message, rpcClient, startServer, textOfTask } from "../../../test/servers.ts";
import { textOf } from "../../index.ts";
import { bearer } from "../../server/index.ts";
import { fromExecutor } from "./index.ts";

const HEADERS = { authorization: "Bearer alice", "a2a-extensions": "urn:test:known, urn:test:other" };

async function onSdk(executor) {
  const requestHandler = new DefaultRequestHandler(card, new InMemoryTaskStore(), executor);
  const userBuilder = async () => ({ isAuthenticated: true, userName: "alice" });
  const server = express()
    .use("/.well-known/agent-card.json", agentCardHandler({ agentCardProvider: requestHandler }))
    .use(jsonRpcHandler({ requestHandler, userBuilder }))
    .listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

const onParley = async (executor) =>
  (await startServer(fromExecutor(card, executor), { auth: bearer({ verify: (token) => token }) })).url;

/** A value without its times and generated ids, and with appended text joined as Parley stores it. */
function comparable(value) {
  const json = JSON.stringify(value, (key, field) => {
    if (key === "timestamp" || (key === "metadata" && Object.keys(field ?? {}).length === 0))
      return undefined;
    if (key === "history") return field.map(({ role, parts }) => [role, textOf(parts)]);
    const isText = key === "parts" && field.every(({ text }) => text !== undefined);
    return isText ? field.map(({ text }) => text).join("") : field;
  });
  return JSON.parse(json.replace(/[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/g, "id"));
}

/** Runs a scenario on both servers, expects the same of both, and gives it. `script` may give a fresh state. */
async function both(script, scenario) {
  const seen = [];
  for (const host of [onSdk, onParley]) {
    const executor = scripted(script);
    const url = await host(executor);
    seen.push(comparable(await scenario({ url, executor, ...rpcClient(url, HEADERS) })));
  }
  expect(seen[1]).toEqual(seen[0]);
  return seen[1];
}

function booking({ open, status, artifact }, { task, userMessage }) {
  open({ metadata: { turns: (task?.metadata.turns ?? 0) + 1 } });
  status("WORKING");
  if (!task) {
    artifact("offers", "Ritz");
    return status("INPUT_REQUIRED", "Which dates?", { metadata: { step: "dates" } });
  }
  artifact("offers", " in ", { append: true, metadata: { chunk: 1 } });
  artifact("offers", userMessage.parts[0].content.value, { append: true, lastChunk: true });
  status("COMPLETED", "Booked");
}

describe("a caller sees the same on both servers", () => {
  test("of the card", async () => {
    const seen = await both(booking, async ({ url }) => {
      const response = await fetch(`${url}/.well-known/agent-card.json`, {
        headers: { "a2a-version": "1.0" },
      });
      const { name, description, version, provider, skills, defaultInputModes, capabilities } =
        await response.json();
      const { streaming, extensions } = capabilities;
      const skill = {
        id: skills[0].id,
        name: skills[0].name,
        tags: skills[0].tags,
        examples: skills[0].examples,
      };
      return {
        name,
        description,
        version,
        provider,
        skill,
        defaultInputModes,
        streaming,
        uri: extensions[0].uri,
      };
    });
    expect(seen).toMatchObject({ name: "Rooms", version: "2.1.0", skill: { id: "book" } });
  });

  test("of a task that pauses, appends and keeps metadata", async () => {
    const [paused, done] = await both(booking, async ({ send, get }) => {
      const first = await send("book");
      return [first, await send("May", { taskId: first.id }), await get(first.id)];
    });
    expect(paused.status).toMatchObject({
      state: "TASK_STATE_INPUT_REQUIRED",
      message: { parts: "Which dates?" },
    });
    expect(done.artifacts).toEqual([{ artifactId: "offers", name: "offers", parts: "Ritz in May" }]);
    expect(done.metadata).toEqual({ turns: 2, step: "dates", chunk: 1 });
  });

  test("of the updates on a stream", async () => {
    const script = ({ open, status, artifact }) => {
      open();
      status("WORKING");
      status("WORKING", "Searching", { metadata: { percent: 10 } });
      artifact("a", "one ");
      artifact("a", "two", { append: true, lastChunk: true, metadata: { n: 2 } });
      artifact("a", "replaced");
      artifact("b", [{ data: { price: 90 } }, { raw: "+/8A", mediaType: "image/png", filename: "a.png" }]);
      status("COMPLETED");
    };
    expect(await both(script, async ({ stream }) => (await stream("go")).rest())).toHaveLength(8);
  });

  test.each(["FAILED", "REJECTED", "CANCELED", "AUTH_REQUIRED"])(
    "of a turn that ends in %s",
    async (state) => {
      const script = ({ open, status }) => {
        open();
        status(state, "Because");
      };
      const { status } = await both(script, ({ send }) => send("go"));
      expect(status).toMatchObject({ state: `TASK_STATE_${state}`, message: { parts: "Because" } });
    },
  );

  test("of a task that is published whole", async () => {
    const artifacts = [{ artifactId: "a", parts: [{ text: "All at once" }] }];
    const script = ({ open }) => open({ status: { state: "TASK_STATE_COMPLETED" }, artifacts });
    expect((await both(script, ({ send }) => send("go"))).artifacts[0].parts).toBe("All at once");
  });

  test("of a direct message, however it is asked for", async () => {
    const script = async ({ say }) => say(await new Promise((done) => setImmediate(done, "pong")));
    const answers = await both(script, async ({ call, stream }) => [
      await call("SendMessage", { message: message("ping") }),
      await call("SendMessage", { message: message("ping"), configuration: { returnImmediately: true } }),
      ...(await (await stream("ping")).rest()),
    ]);
    const pong = {
      messageId: "id",
      contextId: "id",
      role: "ROLE_AGENT",
      parts: "pong",
      metadata: { by: "test" },
    };
    expect(answers).toEqual([{ message: pong }, { message: pong }, { message: pong }]);
  });

  test("of a direct message to a paused task, which goes on waiting", async () => {
    const script = (bus, context) =>
      context.userMessage.parts[0].content.value === "why?"
        ? bus.say("To look", context.taskId)
        : booking(bus, context);
    const [answer, waiting, text] = await both(script, async ({ send, call, get }) => {
      const { id: taskId } = await send("book");
      const answer = await call("SendMessage", { message: message("why?", { taskId }) });
      return [answer, (await get(taskId)).status.state, textOfTask(await send("May", { taskId }))];
    });
    expect([answer.message.parts, waiting, text]).toEqual([
      "To look",
      "TASK_STATE_INPUT_REQUIRED",
      "Ritz in May",
    ]);
  });

  test("of an executor that throws", async () => {
    const quiet = vi.spyOn(console, "error").mockImplementation(() => {});
    onTestFinished(() => quiet.mockRestore());
    const script = () => Promise.reject(new Error("No database"));
    expect(await both(script, async ({ send }) => [(await send("go")).status.state])).toEqual([
      "TASK_STATE_FAILED",
    ]);
  });

  test("of a cancel, while the task works and while it is paused", async () => {
    const script = async (bus, context, { canceled }) => {
      if (context.userMessage.parts[0].content.value === "book") return booking(bus, context);
      bus.open();
      await canceled.opened;
    };
    const seen = await both(script, async ({ submit, send, cancel, executor }) => {
      const ids = [(await submit("work")).id, (await send("book")).id];
      const tasks = [await cancel(ids[0]), await cancel(ids[1])];
      await vi.waitFor(() => expect(executor.cancels).toEqual(ids));
      return tasks.map(({ status, metadata }) => [status.state, metadata ?? {}]);
    });
    expect(seen).toEqual([
      ["TASK_STATE_CANCELED", {}],
      ["TASK_STATE_CANCELED", { turns: 1, step: "dates" }],
    ]);
  });

  test("of an executor that waits in AUTH_REQUIRED and goes on", async () => {
    let approved = gate();
    const script = async ({ open, status, artifact }) => {
      open();
      status("AUTH_REQUIRED", "Approve");
      await approved.opened;
      artifact("receipt", "Paid");
      status("COMPLETED");
    };
    const seen = await both(script, async ({ stream, executor }) => {
      approved = gate();
      const events = await stream("pay");
      while ((await events.next()).statusUpdate?.status.state !== "TASK_STATE_AUTH_REQUIRED");
      approved.open();
      return { task: foldAll(await events.rest()), calls: executor.contexts.length };
    });
    expect(seen).toMatchObject({ calls: 1, task: { status: { state: "TASK_STATE_COMPLETED" } } });
  });

  test("of an executor that returns in AUTH_REQUIRED, and goes on from a callback", async () => {
    let callback = () => {};
    const script = ({ open, status, artifact }) => {
      open();
      status("AUTH_REQUIRED", "Approve");
      callback = () => [artifact("receipt", "Paid"), status("COMPLETED")];
    };
    const seen = await both(script, async ({ send, get, executor }) => {
      const { id } = await send("pay");
      callback();
      await vi.waitFor(async () => expect((await get(id)).status.state).toMatch("COMPLETED"), 5000);
      return { text: textOfTask(await get(id)), calls: executor.contexts.length };
    });
    expect(seen).toEqual({ text: "Paid", calls: 1 });
  });
});

test("an executor is given the same request context on both servers", async () => {
  const quiet = vi.spyOn(console, "warn").mockImplementation(() => {});
  onTestFinished(() => quiet.mockRestore());
  const [first, , answer] = await both(booking, async ({ call, send, executor }) => {
    const configuration = { acceptedOutputModes: ["text/plain"] };
    const { task } = await call("SendMessage", {
      message: message("book"),
      configuration,
      metadata: { a: 1 },
    });
    const other = await send("another");
    const fields = { taskId: task.id, referenceTaskIds: [other.id, randomUUID()] };
    await call("SendMessage", { message: message("May", fields), configuration });
    return executor.contexts.map(({ request, task, referenceTasks, context }) => ({
      request: {
        ...SendMessageRequest.toJSON(request),
        configuration: request.configuration?.acceptedOutputModes ?? [],
      },
      task: task && Task.toJSON(task),
      references: referenceTasks?.map(Task.toJSON),
      user: [context.user.isAuthenticated, context.user.userName],
      extensions: context.requestedExtensions,
    }));
  });
  expect(first).toMatchObject({ user: [true, "alice"], extensions: ["urn:test:known"] });
  expect(answer.task.status.state).toBe("TASK_STATE_INPUT_REQUIRED");
  expect(answer.references).toHaveLength(1);
});
