// Parley mounted in a web framework, the way that the manual shows.

import { once } from "node:events";
import type { AddressInfo, Server } from "node:net";
import { type App, createServer } from "parley-a2a/server";
import { agent } from "./agent.ts";
import { announce, setup } from "./child.ts";

const HOSTS: Record<string, (app: App) => Promise<Server>> = {
  async Express(app) {
    const { default: express } = await import("express");
    return (await import("node:http")).createServer(express().use(app.node));
  },
  async Fastify(app) {
    const { default: Fastify } = await import("fastify");
    const { fastifyPlugin } = await import("parley-a2a/fastify");
    const fastify = Fastify();
    await fastify.register(fastifyPlugin(app)).ready();
    return fastify.server;
  },
  async Hono(app) {
    const { Hono } = await import("hono");
    const { createAdaptorServer } = await import("@hono/node-server");
    return createAdaptorServer(new Hono().all("*", ({ req }) => app.fetch(req.raw)));
  },
};

const mount = HOSTS[setup.host ?? ""];
if (!mount) throw new Error(`There is no host ${setup.host}. Choose from: ${Object.keys(HOSTS).join(", ")}`);
const server = await mount(await createServer(agent, { auth: "none", store: setup.store, logger: "warn" }));
await once(server.listen({ port: 0, host: "127.0.0.1", backlog: 4096 }), "listening");
announce({ url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` });
