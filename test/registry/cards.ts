// Registries, and sites that serve cards, on free loopback ports.

import { createServer } from "node:http";
import { onTestFinished } from "vitest";
import { serveRegistry } from "../../src/registry/index.ts";
import { listenOnLoopback } from "../loopback.ts";

/** A valid card with one skill. */
export const cardOf = (name, description, skill = {}, more = {}) => ({
  name,
  description,
  version: "1.0.0",
  supportedInterfaces: [
    { url: "https://agent.example.com", protocolBinding: "JSONRPC", protocolVersion: "1.0" },
  ],
  capabilities: {},
  defaultInputModes: ["text/plain"],
  defaultOutputModes: ["text/plain"],
  skills: [{ id: "work", name: "Work", description: "Works", tags: ["general"], ...skill }],
  ...more,
});

/** Serves each card, or calls each handler, at `/KEY.json`. `pages` may be changed, and `requests` holds all. */
export async function startSite(pages) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request);
    const page = pages[request.url.slice(1, -".json".length)];
    if (typeof page === "function") page(request, response);
    else response.writeHead(page ? 200 : 404).end(JSON.stringify(page));
  });
  const { host } = new URL((await listenOnLoopback(server)).url);
  const at = (key) => `http://${host}/${key}.json`;
  return { host, at, urls: Object.keys(pages).map(at), pages, requests };
}

/** Serves a registry until the test ends. */
export async function startRegistry(options = {}) {
  const registry = await serveRegistry({
    port: 0,
    store: "memory",
    signals: false,
    logger: false,
    ...options,
  });
  onTestFinished(() => registry.close());
  return registry;
}

/** A registry that has read these cards, in this order. */
export async function registryOf(pages, options = {}) {
  const site = await startSite(pages);
  const registry = await startRegistry(options);
  for (const url of site.urls) await registry.add(url);
  return { site, registry };
}

/** The names on a page. */
export const names = ({ agents }) => agents.map(({ name }) => name);
