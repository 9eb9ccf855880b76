// Agents for the check to look at: sound ones, and a proxy that makes one of them misbehave.

import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { EventSourceParserStream } from "eventsource-parser/stream";
import { listenOnLoopback } from "../loopback.ts";
import { startServer } from "../servers.ts";

export const KEY = "k3y-0f-alice-7d1e5c9b";

export const finishing = {
  defaultInputModes: ["text/plain"],
  async *run() {
    // Two tasks must not end in one millisecond, or their order cannot be told.
    await sleep(3);
    yield "one ";
    await sleep(3);
    yield "two";
  },
};
export const asking = { run: (task) => task.ask("Which dates?") };
export const working = { run: (task) => once(task.signal, "abort").then(() => {}) };

/** Findings of one status, each as `subject: rule`. */
export const withStatus = (report, status) =>
  report.findings.filter((one) => one.status === status).map(({ subject, rule }) => `${subject}: ${rule}`);

/** Every failure in words, so that an unexpected one explains itself. */
export const failures = (report) =>
  report.findings
    .filter(({ status }) => status === "failed")
    .map(({ subject, rule, detail }) => `${subject}: ${rule}: ${detail}`);

function parse(body) {
  try {
    return JSON.parse(body);
  } catch {
    return undefined;
  }
}

async function framesOf(response, firstOnly) {
  const frames = [];
  const events = response.body
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream());
  for await (const { data } of events) if (frames.push(JSON.parse(data)) && firstOnly) break;
  return frames;
}

/**
 * A Parley server behind a proxy. `request(call)` may change a call's `headers`, `json` and `path`. `response(call,
 * reply)` may change a reply's `status`, `headers`, `json` or `frames`, or set `hang`. `card(json, reply)` is the same
 * for the card. A call's `method` and `params` are those of JSON-RPC.
 */
export async function tampered({ agent = finishing, options, request, response, card }) {
  const behind = await startServer(agent, options);
  const upstream = new URL(behind.url).origin;
  const calls = [];
  const relay = async (incoming, outgoing) => {
    const body = await text(incoming);
    const { host, connection, "content-length": _, ...headers } = incoming.headers;
    const json = parse(body);
    const call = { path: incoming.url, headers, json, method: json?.method, params: json?.params };
    calls.push(structuredClone(call));
    request?.(call);
    const answer = await fetch(upstream + call.path, {
      method: incoming.method,
      headers: call.headers,
      body: call.json ? JSON.stringify(call.json) : body || undefined,
    });
    const reply = { status: answer.status, headers: Object.fromEntries(answer.headers) };
    for (const name of ["content-length", "transfer-encoding", "connection"]) delete reply.headers[name];
    if (/event-stream/.test(reply.headers["content-type"]))
      reply.frames = await framesOf(answer, /subscribe/i.test(call.method ?? call.path));
    else reply.json = parse((await answer.text()).replaceAll(upstream, `http://${host}`));
    if (!call.path.includes(".well-known")) response?.(call, reply);
    else if (reply.json?.name) await card?.(reply.json, reply);
    outgoing.writeHead(reply.status, reply.headers);
    outgoing.write(
      reply.frames?.map((frame) => `data: ${JSON.stringify(frame)}\n\n`).join("") ??
        JSON.stringify(reply.json) ??
        "",
    );
    if (!reply.hang) outgoing.end();
  };
  const { port } = await listenOnLoopback(
    createServer((incoming, outgoing) => relay(incoming, outgoing).catch((error) => outgoing.destroy(error))),
  );
  return { url: `http://127.0.0.1:${port}`, calls, behind };
}
