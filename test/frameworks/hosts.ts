// `createServer` in each framework, on a free port until the test ends.

import { Server } from "node:http";
import { createAdaptorServer } from "@hono/node-server";
import express from "express";
import Fastify from "fastify";
import { Hono } from "hono";
import { onTestFinished } from "vitest";
import { fastifyPlugin } from "../../src/integrations/fastify.ts";
import { createServer } from "../../src/server/index.ts";
import { listenOnLoopback } from "../loopback.ts";

/** A server that is closed when the test ends. */
export async function newApp(agent, options = {}) {
  const definition = { name: "Test", description: "A test", ...agent };
  const app = await createServer(definition, { auth: "none", store: "memory", logger: false, ...options });
  onTestFinished(() => app.close({ grace: 0 }));
  return app;
}

/** Listens with a `node:http` server, and gives its origin. */
const originOf = async (server) => (await listenOnLoopback(server)).url;

/** The same for Fastify. */
export function fastifyOrigin(fastify) {
  onTestFinished(() => fastify.server.close().closeAllConnections());
  return fastify.listen({ port: 0, host: "127.0.0.1" });
}

const inExpress = (prefix, ...parsers) => ({
  prefix,
  listen: (app) =>
    originOf(
      new Server(
        express()
          .use((_request, response, next) => response.set("x-host", "seen") && next(), ...parsers)
          .use(prefix || "/", app.node)
          .get("/own", (_request, response) => response.send("own")),
      ),
    ),
});

const inFastify = (prefix, route = prefix) => ({
  prefix,
  listen: (app) =>
    fastifyOrigin(
      Fastify()
        .addHook("onRequest", async (_request, reply) => void reply.header("x-host", "seen"))
        .register(fastifyPlugin(app), { prefix: route })
        .get("/own", () => "own"),
    ),
});

const inHono = (prefix, mount) => ({
  prefix,
  options: { basePath: prefix },
  listen(app) {
    const hono = new Hono()
      .use((context, next) => next().then(() => context.header("x-host", "seen")))
      .get("/own", (context) => context.text("own"));
    return originOf(createAdaptorServer({ fetch: mount(hono, app).fetch, overrideGlobalObjects: false }));
  },
});

/** Each host has a route `/own`, and a middleware that sets the header `X-Host`. */
export const HOSTS = {
  Express: inExpress(""),
  "Express, under a prefix": inExpress("/bots/a"),
  "Express, after its JSON parser": inExpress("/a2a", express.json({ limit: "8mb" }), express.urlencoded()),
  "Express, after its raw parser": inExpress("/a2a", express.raw({ type: "*/*", limit: "8mb" })),
  Fastify: inFastify(""),
  "Fastify, under a prefix with a parameter": inFastify("/bots/a", "/bots/:name"),
  "Hono, as a route": inHono("/a2a", (hono, app) => hono.all("/a2a/*", ({ req }) => app.fetch(req.raw))),
  "Hono, mounted": inHono("/bots/a", (hono, app) => hono.mount("/bots/a", app.fetch)),
};
