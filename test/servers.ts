// Starts servers for a test, and calls them over JSON-RPC with nothing of Parley's client in between.

import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { EventSourceParserStream } from "eventsource-parser/stream";
import { expect, onTestFinished, vi } from "vitest";
import { fold } from "../src/index.ts";
import { serve } from "../src/server/index.ts";
import { freshPostgres, postgresUrl } from "./postgres.ts";

/** A folder that is removed when the test ends. */
export function tempFolder() {
  const folder = mkdtempSync(join(tmpdir(), "parley-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** The kinds of store that this machine can test. */
export const STORES = ["memory", "sqlite", ...(postgresUrl ? ["postgres"] : [])];

/** The `store` option for a fresh store of this kind. */
export function freshStore(kind) {
  if (kind === "postgres") return freshPostgres();
  return kind === "sqlite" ? join(tempFolder(), "tasks.db") : kind;
}

/** A promise that the test resolves. */
export function gate() {
  let open = (_value?) => {};
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { opened, open };
}

/** Waits generously for a check to pass. */
export const eventually = (check) => vi.waitFor(check, { timeout: 25_000, interval: 10 });

/** The task, once it is in this state. */
export const reaches = (node, id, state) =>
  eventually(async () => {
    const task = await node.get(id);
    expect(task.status.state).toBe(`TASK_STATE_${state}`);
    return task;
  });

/** A caller's message. */
export const message = (text, fields = {}) => ({
  messageId: randomUUID(),
  role: "ROLE_USER",
  parts: [{ text }],
  ...fields,
});

/** All the text in a task's artifacts. */
export const textOfTask = (task) =>
  (task.artifacts ?? []).flatMap(({ parts }) => parts.map(({ text }) => text ?? "")).join("");

/** The task that a stream's events make. */
export const foldAll = (events) => events.reduce(fold, undefined);

function unwrap({ result, error }) {
  if (error) throw Object.assign(new Error(error.message), error);
  return result;
}

/** JSON-RPC calls to the agent at `url`. An error answer is thrown, with its `code`. */
export function rpcClient(url, headers = {}) {
  const post = (method, params, signal) =>
    fetch(url, {
      method: "POST",
      headers: { "content-type": "application/json", "a2a-version": "1.0", ...headers },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
      signal,
    });
  const call = async (method, params) => unwrap(await (await post(method, params)).json());

  /** Resolves once the stream has opened. */
  async function open(method, params) {
    const controller = new AbortController();
    const response = await post(method, params, controller.signal);
    if (!response.headers.get("content-type").startsWith("text/event-stream")) unwrap(await response.json());
    const frames = response.body
      .pipeThrough(new TextDecoderStream())
      .pipeThrough(new EventSourceParserStream())
      .getReader();
    const events = [];
    async function next() {
      const { done, value } = await frames.read();
      if (!done) events.push(unwrap(JSON.parse(value.data)));
      return done ? undefined : events.at(-1);
    }
    async function rest() {
      while (await next());
      return events;
    }
    return { events, next, rest, close: () => controller.abort() };
  }

  const toMessage = (sent, fields) => (typeof sent === "string" ? message(sent, fields) : sent);
  return {
    call,
    post,
    open,
    send: async (sent, fields) => (await call("SendMessage", { message: toMessage(sent, fields) })).task,
    submit: async (sent, fields) =>
      (
        await call("SendMessage", {
          message: toMessage(sent, fields),
          configuration: { returnImmediately: true },
        })
      ).task,
    stream: (sent, fields) => open("SendStreamingMessage", { message: toMessage(sent, fields) }),
    subscribe: (id) => open("SubscribeToTask", { id }),
    get: (id) => call("GetTask", { id }),
    cancel: (id) => call("CancelTask", { id }),
  };
}

/** Serves an agent on a free port until the test ends. `log` holds what the server logs. */
export async function startServer(agent, options = {}) {
  const log = [];
  const at = (level) => (fields, msg) => log.push({ level, msg, ...fields });
  const logger = { debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error") };
  const definition = Object.values(agent).some((value) => value?.description)
    ? agent
    : { name: "Test", description: "A test", ...agent };
  const server = await serve(definition, { port: 0, store: "memory", signals: false, logger, ...options });
  onTestFinished(() => server.close({ grace: 0 }));
  return { server, url: server.url, log, ...rpcClient(server.url) };
}
