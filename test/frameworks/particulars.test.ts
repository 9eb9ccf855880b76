// What only one kind of host has.

import { AsyncLocalStorage } from "node:async_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import Fastify from "fastify";
import { Hono } from "hono";
import { expect, test } from "vitest";
import { connect } from "../../src/client/index.ts";
import { fastifyPlugin } from "../../src/integrations/fastify.ts";
import { foldAll, gate, rpcClient, textOfTask } from "../servers.ts";
import { fastifyOrigin, newApp } from "./hosts.ts";

const echo = { run: (task) => task.text };

test("Fastify's hooks can refuse a call, and its other routes still get parsed bodies", async () => {
  const fastify = Fastify()
    .addHook("preHandler", async ({ headers }, reply) =>
      headers["x-barred"] ? reply.code(403).send() : undefined,
    )
    .register(fastifyPlugin(await newApp(echo)), { prefix: "/a2a" })
    .post("/own", ({ body }) => body.name);
  const origin = await fastifyOrigin(fastify);
  expect((await rpcClient(`${origin}/a2a`, { "x-barred": "1" }).post("ListTasks", {})).status).toBe(403);
  expect(textOfTask(await rpcClient(`${origin}/a2a/`).send("hi"))).toBe("hi");
  expect((await fastify.inject({ method: "POST", url: "/own", body: { name: "Ada" } })).body).toBe("Ada");
});

test("closing Fastify lets a running turn finish, however long, and ends the open streams", async () => {
  const closing = gate();
  const run = (task) =>
    task.text === "ask" ? task.ask("When?") : closing.opened.then(() => sleep(600, "Done"));
  const fastify = Fastify({ pluginTimeout: 500 }).register(fastifyPlugin(await newApp({ run })));
  const { send, stream, subscribe } = rpcClient(await fastifyOrigin(fastify));
  const idle = await subscribe((await send("ask")).id);
  const working = await stream("work");
  const closed = fastify.close();
  closing.open();
  expect(textOfTask(foldAll(await working.rest()))).toBe("Done");
  await expect(idle.rest()).rejects.toThrow();
  await closed;
});

test("a server that was not awaited is refused", () => {
  expect(() => fastifyPlugin(Promise.resolve())).toThrow("await createServer");
});

test("a body that a middleware has used up gives an error that says so", async () => {
  const app = await newApp(echo);
  const hono = new Hono()
    .post("*", ({ req }, next) => req.json().then(next))
    .all("*", ({ req }) => app.fetch(req.raw));
  const agent = await connect("https://agent.test", {
    fetch: async (...call) => hono.request(...call),
    retries: 0,
  });
  await expect(agent.send("hi")).rejects.toThrow("already read the body");
});

test("waitUntil is called within the request, as Next.js needs, and holds until the task is stored", async () => {
  const requests = new AsyncLocalStorage();
  const release = gate();
  const waits = [];
  const waitUntil = (work) => waits.push({ request: requests.getStore(), work });
  const app = await newApp({ run: () => release.opened }, { waitUntil });
  const agent = await connect("https://agent.test", {
    fetch(url, init) {
      const request = new Request(url, init);
      return requests.run(request.headers.get("x-name"), app.fetch, request);
    },
  });
  const sending = ["a", "b"].map((name) => agent.send("go", { wait: false, headers: { "x-name": name } }));
  const results = await Promise.all(sending);
  expect(waits.map(({ request }) => request).sort()).toEqual(["a", "b"]);
  release.open("Done");
  await Promise.all(waits.map(({ work }) => work));
  for (const { taskId } of results) expect(textOfTask(await agent.task(taskId).get())).toBe("Done");
});
