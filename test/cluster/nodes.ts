// Nodes on one Postgres: in this process, or in processes that a test can kill and freeze.

import { fork } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { onTestFinished } from "vitest";
import { rpcClient } from "../servers.ts";
import { serveOnLoopback } from "../webhooks/listener.ts";

/** The status of a node's readiness route. */
export const readiness = async ({ url }) => (await fetch(`${url}/readyz`)).status;

/** Starts `node.js` in a process of its own, and ends it with the test. */
export async function startProcess(options) {
  const child = fork(new URL("node.js", import.meta.url), [JSON.stringify(options)], { execArgv: [] });
  onTestFinished(() => void child.kill("SIGKILL"));
  const exited = once(child, "exit");
  const died = exited.then(() => Promise.reject(new Error("The node did not start")));
  const [url] = await Promise.race([once(child, "message"), died]);
  /** What its handlers have reported. */
  const said = [];
  child.on("message", (words) => said.push(words));
  return { child, exited, url, said, ...rpcClient(url) };
}

/** A load balancer: each request goes to the next of `nodes`, whatever state that is in. */
export async function roundRobin(nodes) {
  let next = 0;
  return serveOnLoopback((incoming, outgoing) => {
    const { method, headers } = incoming;
    const passed = request(nodes[next++ % nodes.length].url + incoming.url, {
      method,
      headers,
      agent: false,
    });
    passed.on("response", (response) => {
      outgoing.writeHead(response.statusCode, response.headers).flushHeaders();
      response.on("error", () => outgoing.destroy()).pipe(outgoing);
    });
    passed.on("error", () => (outgoing.headersSent ? outgoing.destroy() : outgoing.writeHead(502).end()));
    outgoing.on("close", () => passed.destroy());
    incoming.pipe(passed);
  });
}

/** The text of a whole count. */
export const counted = (name, count) =>
  Array.from({ length: count }, (_, number) => `${name}:${number} `).join("");

/** The processes whose count is in a task. */
export const authorsOf = ({ artifacts }) =>
  artifacts.filter(({ name }) => name === "by").map(({ parts }) => parts[0].data);
