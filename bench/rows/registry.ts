// A search of 10,000 cards, as a caller sees it over HTTP.

import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { connectRegistry, type RegistrySearch, serveRegistry } from "parley-a2a/registry";
import { check } from "../calls.ts";
import { medianMs, type Result, type Rows } from "../measure.ts";

const CARDS = 10_000;
const VOCABULARY = 20_000;

/** As in real text, a word is about as rare as its rank is high. */
function wordsOf(seed: number, count: number): string[] {
  let state = seed + 1;
  return Array.from({ length: count }, () => {
    state = (Math.imul(state, 0x9e3779b1) + 0x7f4a7c15) >>> 0;
    return `w${Math.floor(VOCABULARY ** (state / 2 ** 32))}`;
  });
}

function cardOf(index: number): object {
  const words = wordsOf(index, 100);
  const take = (count: number): string => words.splice(0, count).join(" ");
  return {
    name: `${take(2)} agent`,
    description: `Helps customers with ${take(30)} item${index}`,
    version: "1.0.0",
    supportedInterfaces: [
      { url: `https://example.com/${index}`, protocolBinding: "JSONRPC", protocolVersion: "1.0" },
    ],
    capabilities: {},
    defaultInputModes: ["text/plain"],
    defaultOutputModes: ["text/plain", index % 2 ? "image/png" : "application/json"],
    skills: ["a", "b", "c"].map((id) => ({
      id,
      name: take(2),
      description: take(15),
      tags: [take(1), "service"],
    })),
  };
}

const SEARCHES: Readonly<Record<string, RegistrySearch>> = {
  "a word in one card": { query: "item4242" },
  "a word in every card": { query: "agent" },
  "eight common words": { query: "agent helps customers w1 w2 w3 w4 w5" },
  "common words, a tag and a media type": { query: "agent w1", tag: "service", mediaType: "image/*" },
};

export default {
  async registry() {
    const site = createServer(({ url = "" }, response) => {
      response
        .setHeader("cache-control", "max-age=3600")
        .end(JSON.stringify(cardOf(Number.parseInt(url.slice(1), 10))));
    }).listen(0, "127.0.0.1");
    await once(site, "listening");
    const { port } = site.address() as AddressInfo;
    const folder = mkdtempSync(join(tmpdir(), "parley-bench-"));
    const server = await serveRegistry({
      port: 0,
      store: join(folder, "registry.db"),
      logger: false,
      signals: false,
    });
    try {
      for (let index = 0; index < CARDS; index++) await server.add(`http://127.0.0.1:${port}/${index}.json`);
      const registry = await connectRegistry(server.url);
      if ((await registry.search("agent")).totalSize !== CARDS) throw new Error("Some cards were not read");
      const results: Result[] = [];
      for (const [what, search] of Object.entries(SEARCHES)) {
        const parley = await medianMs(async () => {
          check((await registry.search(search)).totalSize > 0, `no card for ${what}`);
        }, 201);
        results.push({ work: `Registry search of 10,000 cards, round trip: ${what}`, unit: "ms", parley });
      }
      return results;
    } finally {
      await server.close();
      site.close();
      rmSync(folder, { recursive: true });
    }
  },
} satisfies Rows;
