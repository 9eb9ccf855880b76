// The built package as a bundler gives it to a browser.

import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "vite";
import { beforeAll, expect, test } from "vitest";
import { z } from "zod";
import { inBrowser, openPage } from "../inspector/browser.ts";
import { startServer } from "../servers.ts";
import { http, listen } from "./mock.ts";

const chunks = new Map();
const warnings = [];

beforeAll(async () => {
  const { output } = await build({
    configFile: false,
    logLevel: "silent",
    build: {
      write: false,
      modulePreload: false,
      rolldownOptions: {
        input: join(import.meta.dirname, "page.js"),
        output: { entryFileNames: "page.js", chunkFileNames: "[name]-[hash].js" },
        onwarn: ({ message }) => warnings.push(message),
      },
    },
  });
  for (const chunk of output) chunks.set(chunk.fileName, chunk);
}, 120_000);

const withImports = (name) => [name, ...chunks.get(name).imports.flatMap(withImports)];

test("nothing of Node or gRPC is bundled, and JOSE, OAuth and 0.3 wait until they are needed", () => {
  const modulesOf = (some) => some.flatMap(({ moduleIds }) => moduleIds).join("\n");
  const first = [...new Set(withImports("page.js"))].map((name) => chunks.get(name));
  expect(warnings).toEqual([]);
  expect(modulesOf([...chunks.values()])).not.toMatch(/node:|@grpc|protobufjs/);
  expect(modulesOf([...chunks.values()])).toMatch(/\/jose\//);
  expect(modulesOf(first)).not.toMatch(/\/jose\/|oauth4webapi|authorizer|v03\/requests/);
});

async function* run(task) {
  if (task.text === "book") return task.ask("When?");
  yield "Booked ";
  yield task.text;
}

/** Opens the page, with an agent on another origin. `downloaded` holds the scripts that the browser has asked for. */
async function openBooking() {
  const downloaded = [];
  const origin = await listen(({ url }, response) => {
    const code = chunks.get(url.slice(1))?.code;
    if (code) downloaded.push(code);
    const page = '<link rel="icon" href="data:,"><script type="module" src="/page.js"></script>';
    http(200, { "content-type": code ? "text/javascript" : "text/html" }, code ?? page)(response);
  });
  const skills = { book: { description: "Books", input: z.object({ nights: z.number() }), run } };
  const { url } = await startServer({ run, skills }, { cors: origin });
  const { page } = await openPage(origin);
  const book = (options) => page.evaluate(([agent, given]) => globalThis.book(agent, given), [url, options]);
  return { page, book, downloaded };
}

inBrowser("the client", () => {
  test("downloads at most 20,000 bytes, gzipped, to connect, send and stream", async () => {
    const { book, downloaded } = await openBooking();
    expect(await book({})).toEqual(["When?", "Booked ", "Mai 🚀"]);
    expect(downloaded.reduce((sum, code) => sum + gzipSync(code).length, 0)).toBeLessThanOrEqual(20_000);
  });

  test("streams from another origin, answers a question, and reads an error, on each binding and version", async () => {
    const { page, book } = await openBooking();
    for (const binding of ["JSONRPC", "HTTP+JSON"]) {
      for (const version of ["1.0", "0.3"]) {
        expect(await book({ binding, version })).toEqual(["When?", "Booked ", "Mai 🚀"]);
        const refusal = await page.evaluate(() =>
          globalThis.agent.getTask({ id: "missing" }).catch(({ code }) => code),
        );
        expect(refusal).toBe("TASK_NOT_FOUND");
      }
    }
  });
});
