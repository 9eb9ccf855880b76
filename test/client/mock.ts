// A JSON-RPC agent that says exactly what a test tells it to, right or wrong.

import { text } from "node:stream/consumers";
import { freePort } from "../free-port.ts";
import { serveOnLoopback } from "../webhooks/listener.ts";

/** Serves `handler` on a free loopback port until the test ends, and gives its URL. */
export const listen = async (handler) => (await serveOnLoopback(handler)).url;

/** The URL of a port that was just served, and is closed now. */
export const closedUrl = async () => `http://127.0.0.1:${await freePort()}`;

/** An interface at `url`. */
export const at = (url, fields = {}) => ({
  url,
  protocolBinding: "JSONRPC",
  protocolVersion: "1.0",
  ...fields,
});

/** A valid card with one interface at `url`. */
export const cardAt = (url, fields = {}) => ({
  name: "Mock",
  description: "Follows a script",
  version: "1.0.0",
  supportedInterfaces: [at(url)],
  capabilities: { streaming: true },
  defaultInputModes: ["text/plain"],
  defaultOutputModes: ["text/plain"],
  skills: [],
  ...fields,
});

const ids = { taskId: "t", contextId: "c" };
const said = (words) => words && { messageId: words, role: "ROLE_AGENT", parts: [{ text: words }] };

/** The task `t`, with one artifact if it is given text. */
export const task = (state, written?, words?) => ({
  id: "t",
  contextId: "c",
  status: { state: `TASK_STATE_${state}`, message: said(words) },
  artifacts: written && [{ artifactId: "a", parts: [written].flat().map((part) => ({ text: part })) }],
});

/** Events of that task. */
export const snapshot = (...given) => ({ task: task(...given) });
export const status = (state, words?) => ({
  statusUpdate: { ...ids, status: task(state, undefined, words).status },
});
export const chunk = (written, append = true) => ({
  artifactUpdate: { ...ids, artifact: { artifactId: "a", parts: [{ text: written }] }, append },
});
export const direct = (words) => ({ message: said(words) });

/** A JSON-RPC response's text. */
export const envelope = (result) => JSON.stringify({ jsonrpc: "2.0", id: 1, result });

/** Opens an event stream, and writes events to it. */
export function frames(response, events, written?) {
  if (!response.headersSent) response.writeHead(200, { "content-type": "text/event-stream" });
  response.write(events.map((event) => `data: ${envelope(event)}\n\n`).join(""), written);
}

/** Steps for a script: a stream that is cut, one that stays open, a JSON-RPC error, a bare status, and a reset. */
export const cut =
  (...events) =>
  (response) =>
    frames(response, events, () => response.socket.destroy());
export const open =
  (...events) =>
  (response) =>
    frames(response, events);
export const error =
  (code, message = "No") =>
  (response) =>
    response.end(JSON.stringify({ jsonrpc: "2.0", id: 1, error: { code, message } }));
export const http =
  (code, headers = {}, body = "") =>
  (response) =>
    response.writeHead(code, headers).end(body);
export const reset = (response) => response.socket.destroy();

/**
 * Starts the agent. `script` lists, by method, the answer to each call; the last one repeats. An answer is a result,
 * a list of events, or a function of the response. `calls` holds what was asked.
 */
export async function startMock(script, cardFields = {}) {
  const calls = [];
  const url = await listen(async (request, response) => {
    if (request.method === "GET") return response.end(JSON.stringify(card));
    const { method, params } = JSON.parse(await text(request));
    const steps = script[method] ?? [error(-32601, "Method not found")];
    const step = steps[calls.filter((call) => call.method === method).length] ?? steps.at(-1);
    calls.push({
      method,
      params,
      headers: request.headers,
      lines: request.headersDistinct,
      url: request.url,
    });
    if (typeof step === "function") return step(response, params);
    if (Array.isArray(step)) frames(response, step);
    response.end(Array.isArray(step) ? undefined : envelope(step));
  });
  const card = cardAt(url, typeof cardFields === "function" ? cardFields(url) : cardFields);
  return { url, card, calls, methods: () => calls.map(({ method }) => method) };
}
