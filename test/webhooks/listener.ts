// A loopback HTTP listener that keeps what it is sent, and closes with its test.

import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { listenOnLoopback } from "../loopback.ts";

/** Serves `handler` on a free loopback port. */
export async function serveOnLoopback(handler) {
  const server = createServer(handler);
  const served = { server, ...(await listenOnLoopback(server)), connections: 0 };
  server.on("connection", () => served.connections++);
  return served;
}

/** Records each request. `answer` gives a status, or gives nothing and sees to the response itself. */
export async function listen(answer = (_post, _response) => 204) {
  const posts = [];
  const arrivals = new EventEmitter().setMaxListeners(0);
  const served = await serveOnLoopback(async (request, response) => {
    const body = await text(request).catch(() => undefined);
    if (body === undefined) return;
    const { url: path, headers } = request;
    const post = { path, headers, body, id: headers["webhook-id"], at: Date.now(), index: posts.length };
    post.json = body ? JSON.parse(body) : undefined;
    posts.push(post);
    post.status = await answer(post, response);
    if (typeof post.status === "number") response.writeHead(post.status).end();
    arrivals.emit("post");
  });
  /** Resolves with the first request that has been answered and matches. */
  async function until(matches) {
    for (;;) {
      const found = posts.find((post) => "status" in post && matches(post));
      if (found) return found;
      await once(arrivals, "post");
    }
  }
  return Object.assign(served, { posts, until });
}

/** The state that a delivery of either version tells of. */
export const stateIn = ({ json }) => (json.task ?? json.statusUpdate ?? json).status?.state;

/** Whether a delivery tells of a completed task, and was taken. */
export const completes = (post) => post.status < 300 && /completed/i.test(stateIn(post));

/** The request of a send that returns at once, and has `webhook` told of the rest. */
export const sendWith = (message, webhook) => ({
  message,
  configuration: { returnImmediately: true, taskPushNotificationConfig: webhook },
});
