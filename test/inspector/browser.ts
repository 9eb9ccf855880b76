// The system's Chromium, for the tests of the inspector's page.

import { existsSync } from "node:fs";
import type { RequestListener } from "node:http";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { type Browser, chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { listen } from "../../src/server/listen.ts";
import { type Place, startParley } from "../cli/run.ts";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];
const executablePath = NAMES.flatMap((name) =>
  (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name)),
).find(existsSync);

/** Without these, Chromium calls its makers at every start. */
const QUIET = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

let browser: Browser;
let showcase: ReturnType<typeof startInspector> | undefined;
const endings: (() => void)[] = [];

/** A suite that needs a browser. Without one it is skipped, and says so; in CI it fails. */
export function inBrowser(name: string, suite: () => void): void {
  if (!executablePath) {
    const why = `none of ${NAMES.join(", ")} is on PATH`;
    if (process.env.CI) test(name, () => expect.fail(`CI must run the browser tests, and ${why}`));
    else {
      process.stderr.write(`Skipped the browser tests of ${name}: ${why}\n`);
      describe.skip(name, suite);
    }
    return;
  }
  describe(name, { timeout: 120_000 }, () => {
    beforeAll(async () => {
      browser = await chromium.launch({ executablePath, args: QUIET });
    }, 120_000);
    afterAll(() => {
      for (const end of endings) end();
      return browser?.close();
    });
    suite();
  });
}

/** Starts `parley dev` or `parley inspect` on a free port. */
export async function startInspector(args: string[], place?: Place) {
  const command = startParley([...args, "--port", "0"], place);
  return { ...command, url: await command.until(/^Inspector: (http:[^\s]*\d)\/?\n/m) };
}

/** Opens a page. Its test fails on any uncaught error, and on anything that its policy had to block. */
export async function openPage(url: string, options = {}) {
  const context = await browser.newContext({
    viewport: { width: 1360, height: 860 },
    permissions: ["clipboard-read", "clipboard-write"],
    ...options,
  });
  context.setDefaultTimeout(30_000);
  const page = await context.newPage();
  const faults: string[] = [];
  const requested: string[] = [];
  page.on("pageerror", (error) => faults.push(String(error)));
  page.on(
    "console",
    (line) => /Content Security Policy|Trusted ?(Type|HTML)/i.test(line.text()) && faults.push(line.text()),
  );
  context.on("request", (request) => requested.push(request.url()));
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  const answer = page.getByRole("article", { name: "Agent", exact: true }).last();
  return {
    page,
    /** The agent's side of the latest turn. */
    answer,
    /** The addresses that the page asked for beyond its own origin. */
    strayRequests: () => requested.filter((address) => !address.startsWith(url) && /^http/.test(address)),
    /** Sends a message, and waits until its turn shows `expected`. */
    async say(text: string, expected: string | RegExp) {
      await page.getByLabel("Message").fill(text);
      const turns = await page.getByRole("article", { name: "Agent", exact: true }).count();
      await page.getByLabel("Message").press("Enter");
      await page
        .getByRole("article", { name: "Agent", exact: true })
        .nth(turns)
        .getByText(expected)
        .first()
        .waitFor();
    },
    go: (view: string) =>
      page.getByRole("navigation", { name: "Views" }).getByRole("link", { name: view }).click(),
    /** Presses a button that copies, and gives what it copied. */
    async copy(name: string, within = page.locator("body")) {
      await within.getByRole("button", { name }).first().click();
      await page.getByRole("button", { name: "Copied" }).waitFor();
      return page.evaluate(() => navigator.clipboard.readText());
    },
  };
}

/** Starts a command, and opens its page. */
export async function inspect(args: string[], place?: Place) {
  const command = await startInspector(args, place);
  return { ...command, ...(await openPage(command.url)) };
}

/** The arguments that serve a file of this repository with its tasks in memory. */
export const dev = (path: string): string[] => [
  "dev",
  fileURLToPath(new URL(`../../${path}`, import.meta.url)),
  "--store",
  "memory",
];

/** The agent in agent.ts. */
export const SHOWCASE = dev("test/inspector/agent.ts");

/** Opens a new page on the agent in agent.ts. A file's tests share one command, and so its tasks. */
export async function openShowcase() {
  showcase ??= startInspector([...SHOWCASE, "--grpc-port", "0"], {
    cwd: fileURLToPath(new URL(".", import.meta.url)),
    onEnd: (end) => endings.push(end),
  });
  return openPage((await showcase).url);
}

/** An HTTP server of the test's own, and the paths that it was asked for. */
export async function startSite(handler: RequestListener) {
  const asked: string[] = [];
  const listener = await listen(
    (request, response) => {
      asked.push(String(request.url));
      handler(request, response);
    },
    "127.0.0.1",
    0,
    undefined,
  );
  onTestFinished(() => listener.close());
  return { url: `http://127.0.0.1:${listener.port}`, asked };
}
