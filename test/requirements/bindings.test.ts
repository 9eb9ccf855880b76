// Requirements of the specification that hold on every binding, and that no test of a feature shows.

import { describe, expect, test } from "vitest";
import { A2AError } from "../../src/index.ts";
import { agent } from "../bindings/agent.ts";
import { BINDINGS, collect, rawCaller } from "../bindings/callers.ts";
import { startMirror } from "../bindings/scenarios.ts";
import { gate, message } from "../servers.ts";

/** §5.4, in the order of `BINDINGS`. */
const CODES = {
  TASK_NOT_FOUND: [-32001, 404, "NOT_FOUND"],
  TASK_NOT_CANCELABLE: [-32002, 400, "FAILED_PRECONDITION"],
  PUSH_NOTIFICATION_NOT_SUPPORTED: [-32003, 400, "FAILED_PRECONDITION"],
  UNSUPPORTED_OPERATION: [-32004, 400, "FAILED_PRECONDITION"],
  CONTENT_TYPE_NOT_SUPPORTED: [-32005, 400, "INVALID_ARGUMENT"],
  INVALID_AGENT_RESPONSE: [-32006, 500, "INTERNAL"],
  EXTENDED_AGENT_CARD_NOT_CONFIGURED: [-32007, 400, "FAILED_PRECONDITION"],
  EXTENSION_SUPPORT_REQUIRED: [-32008, 400, "FAILED_PRECONDITION"],
  VERSION_NOT_SUPPORTED: [-32009, 400, "FAILED_PRECONDITION"],
};

describe.each(BINDINGS)("%s", (binding) => {
  async function start(changes = {}) {
    const { server } = await startMirror({}, { ...agent, ...changes });
    const caller = rawCaller(server, { binding, version: "1.0" });
    const send = async (text, fields, configuration, headers) =>
      (await caller.call("SendMessage", { message: message(text, fields), configuration }, headers)).task;
    return { caller, send };
  }

  test("each A2A error has its binding's code, its reason and its words", async () => {
    const { send } = await start({ reply: ({ text }) => Promise.reject(new A2AError(text, "Why")) });
    for (const [code, statuses] of Object.entries(CODES)) {
      const status = statuses[BINDINGS.indexOf(binding)];
      await expect(send(code)).rejects.toMatchObject({ code, status, message: "Why" });
    }
  });

  test("each task gets its own id and context, and an answer gets its task's context", async () => {
    const { send } = await start();
    const [first, second] = [await send("ask"), await send("ask")];
    expect(new Set([first.id, first.contextId, second.id, second.contextId, undefined]).size).toBe(5);
    const { contextId, history } = await send("in May", { taskId: first.id });
    expect([contextId, history.at(-1).contextId]).toEqual([first.contextId, first.contextId]);
  });

  test("a handler is told the referenced tasks and the accepted modes", async () => {
    const { send } = await start({
      run: ({ message, acceptedOutputModes }) => ({ data: [message.referenceTaskIds, acceptedOutputModes] }),
    });
    const task = await send("hi", { referenceTaskIds: ["t1"] }, { acceptedOutputModes: ["image/png"] });
    expect(task.artifacts[0].parts[0].data).toEqual([["t1"], ["image/png"]]);
  });

  test("streams of one task get the same events, though another of them closes", async () => {
    const { opened, open } = gate();
    const { caller, send } = await start({
      async *run(task) {
        if (task.text === "ask") return task.ask("When?");
        yield "a";
        await opened;
        yield "b";
      },
    });
    const { id } = await send("ask");
    const [leaving, ...staying] = [1, 2, 3].map(() => caller.stream("SubscribeToTask", { id }));
    await Promise.all([leaving, ...staying].map((events) => events.next()));
    await send("now", { taskId: id }, { returnImmediately: true });
    await leaving.next();
    await leaving.return();
    open();
    const [one, other] = await Promise.all(staying.map(collect));
    expect(one).toEqual(other);
    expect(one.at(-1).statusUpdate.status.state).toBe("TASK_STATE_COMPLETED");
  });

  test("another version of an extension does not stand in for the one that is declared", async () => {
    const headers = { "a2a-extensions": "urn:example:a/v2, urn:example:b/v1" };
    const declaring = (required) =>
      start({
        capabilities: { extensions: [{ uri: "urn:example:a/v1", required }, { uri: "urn:example:b/v1" }] },
        run: ({ extensions }) => ({ data: extensions }),
      });
    const task = await (await declaring(false)).send("hi", {}, {}, headers);
    expect(task.artifacts[0].parts[0].data).toEqual(["urn:example:b/v1"]);
    await expect((await declaring(true)).send("hi", {}, {}, headers)).rejects.toMatchObject({
      code: "EXTENSION_SUPPORT_REQUIRED",
    });
  });

  test("times are sent in UTC, to the millisecond, and a filter is read in any zone", async () => {
    const { caller, send } = await start();
    const { contextId, status } = await send("hi");
    // Protobuf has no zones, and its reader leaves out a fraction of zero.
    expect(status.timestamp).toMatch(binding === "GRPC" ? /:\d\d(\.\d{3})?Z$/ : /:\d\d\.\d{3}Z$/);
    const [hours, zone] = binding === "GRPC" ? [0, "Z"] : [2, "+02:00"];
    const count = async (later) => {
      const local = new Date(Date.parse(status.timestamp) + hours * 3_600_000 + later).toISOString();
      const statusTimestampAfter = local.replace("Z", zone);
      return (await caller.call("ListTasks", { contextId, statusTimestampAfter })).totalSize ?? 0;
    };
    expect([await count(0), await count(1)]).toEqual([1, 0]);
  });
});
