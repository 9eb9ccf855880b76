// Webhooks on a real store, with the test in the engine's place so that it decides what is committed when.

import { onTestFinished } from "vitest";
import { newId } from "../../src/protocol/ids.ts";
import { createPush } from "../../src/push/push.ts";
import { scopeOf } from "../../src/store/contract.ts";
import { alice, change, creation } from "../store-fixtures.ts";

/** Alice's tasks. */
export const scope = scopeOf(alice);

/** A logger that keeps its lines. */
function keptLog() {
  const lines = [];
  const keep = (level) => (fields, message) => lines.push({ level, message, ...fields });
  return { lines, debug: keep("debug"), info: keep("info"), warn: keep("warn"), error: keep("error") };
}

/** A node that may deliver to loopback, and retries quickly. It has not been started. */
export async function pushNode(store, options = {}, dependencies = {}) {
  const node = newId();
  const logger = keptLog();
  const writes = [];
  await store.renew(node, 60_000);
  async function commit(write) {
    await dependencies.beforeCommit?.(write);
    writes.push(write);
    const [result] = await store.commit(node, [write]);
    if (result instanceof Error) throw result;
    return result;
  }
  const push = createPush({
    store,
    node,
    agents: [alice.agent],
    commit,
    logger,
    options: { only: ["127.0.0.1"], retryDelay: 10, ...options },
    ...dependencies,
  });
  onTestFinished(() => push.close());
  return { push, node, log: logger.lines, writes };
}

/** Makes a working task, with `webhook` as `Push.accept` gave it. */
export async function workingTask(store, webhook) {
  const id = newId();
  const ids = { taskId: id, contextId: "trip" };
  const statusOf = (state) => ({ json: JSON.stringify({ state }), updatedAt: Date.now() });
  const state = "TASK_STATE_WORKING";
  const task = JSON.stringify({ id, contextId: "trip", status: { state } });
  const inline = webhook?.({ taskId: id, seq: 0, task });
  const made = creation({ id, state, status: statusOf(state), history: "[]", webhook: inline });
  await store.commit("engine", [made]);
  const commit = (events, fields) =>
    store.commit("engine", [
      change(made, { events: events.map((event) => JSON.stringify(event)), ...fields }),
    ]);
  const update = (part) => ({
    artifactUpdate: { ...ids, artifact: { artifactId: "a", parts: [part] }, append: true },
  });
  return {
    id,
    text: (...texts) => commit(texts.map((text) => update({ text }))),
    data: (...values) => commit(values.map((data) => update({ data }))),
    complete: (state = "TASK_STATE_COMPLETED") =>
      commit([{ statusUpdate: { ...ids, status: { state } } }], { state, status: statusOf(state) }),
  };
}
