import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { timeScale } from "../../inspector/src/trace/scale.ts";
import { defineAgent } from "../../src/index.ts";
import { apiKey, basic, bearer, serve } from "../../src/server/index.ts";
import { tempFolder } from "../servers.ts";
import { inBrowser, openShowcase, startInspector } from "./browser.ts";

const SECRET = "s3cret-of-the-inspector";

async function runInShell(command: string, env = {}) {
  const script = join(tempFolder(), "pasted.sh");
  writeFileSync(script, command);
  return (await promisify(execFile)("sh", [script], { env: { PATH: process.env.PATH, ...env } })).stdout;
}

/** Sends a message as the page does, and gives all that the page is told, with the request's command. */
async function sendThrough(url: string, parts: object[]) {
  const message = { messageId: crypto.randomUUID(), role: "ROLE_USER", parts };
  const response = await fetch(`${url}/_inspector/actions/send`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ agent: "", via: 0, input: { message } }),
  });
  const told = await response.text();
  const lines = told
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  return { told, command: lines.findLast(({ wire }) => wire?.command).wire.command.text };
}

test("the time axis shortens long pauses only, and reads both ways", () => {
  const pause = { from: 100, to: 60_100 };
  const scale = timeScale({ from: 0, to: 61_000 }, [pause]);
  expect([0, 100, 60_100, 61_000].map(scale.place)).toEqual([0, 100 / 1200, 300 / 1200, 1]);
  expect(scale.time(scale.place(60_500))).toBeCloseTo(60_500);
  expect(scale.shortens(pause)).toBe(true);
  expect(timeScale({ from: 0, to: 1000 }, [{ from: 100, to: 150 }]).place(500)).toBe(0.5);
  expect(timeScale({ from: 5, to: 5 }, [{ from: 5, to: 5 }]).place(5)).toBe(0);
});

inBrowser("the trace", () => {
  test("explains the field that is pointed at or focused, in both versions", async () => {
    const { page, say, go } = await openShowcase();
    const field = (name: string) => page.getByRole("button", { name, exact: true }).last();
    for (const [binding, frame] of [
      ["HTTP+JSON 1.0", "statusUpdate"],
      ["JSON-RPC 0.3", "status-update"],
    ]) {
      await go("Conversation");
      await page.getByLabel("Interface").selectOption(binding);
      await page.getByRole("button", { name: "New" }).click();
      await say("ask", "Which dates?");
      await go("Trace");
      await field("messageId").hover();
      expect(await page.getByRole("tooltip").innerText()).toMatch(
        /Message\.messageId.*required.*sent twice/s,
      );
      await page.mouse.move(0, 0);
      await page.locator("summary", { hasText: frame }).last().press("Enter");
      await field("state").focus();
      await page.getByRole("tooltip").getByText("paused until a message with its taskId").waitFor();
    }
  });

  test("shows a gRPC answer as the response's body, and a gRPC error with its status", async () => {
    const { page, say, go } = await openShowcase();
    const response = page.getByRole("region", { name: "Response" });
    await page.getByLabel("Interface").selectOption("gRPC 1.0");
    await page.getByRole("radio", { name: "Poll" }).check();
    await say("ping", "pong");
    await go("Trace");
    await response.getByText('"pong"').waitFor();
    await go("Tasks");
    await page.getByLabel("Task id").fill("nothing");
    await page.keyboard.press("Enter");
    await page.getByRole("alert").getByText("TASK_NOT_FOUND").waitFor();
    await go("Trace");
    await response.getByText("status 5").waitFor();
  });

  test.each([
    ["a quote", `it's "$(echo no)" \`é\` \\n`],
    ["a body too long for an argument", "$HOME ".repeat(30_000)],
  ])("copies a curl command that works with %s", async (_name, text) => {
    const { page, say, go, copy } = await openShowcase();
    for (const binding of ["JSON-RPC 1.0", "HTTP+JSON 0.3"]) {
      await go("Conversation");
      await page.getByLabel("Interface").selectOption(binding);
      await say(text, "Completed");
      await go("Trace");
      expect(await runInShell(await copy("Copy as curl"))).toContain(JSON.stringify(`You said: ${text}`));
    }
  });

  test("reads each masked field of a body from a variable", async () => {
    const { page } = await openShowcase();
    const data = { from: { token: "ETH" }, to: { token: "BTC" } };
    const { command } = await sendThrough(new URL(page.url()).origin, [{ text: "mirror" }, { data }]);
    // With another id it is a new message, and not a repeat that is answered from the first.
    const fresh = command.replace('"messageId":"', "$&new-");
    expect(await runInShell(fresh, { BODY_TOKEN: "ETH", BODY_TOKEN_2: "BTC" })).toContain(
      JSON.stringify(data),
    );
    await expect(runInShell(fresh)).rejects.toThrow("BODY_TOKEN");
  });
});

const keys = { alice: SECRET };
test.each([
  ["a key in a header", () => apiKey({ keys }), "api-key", SECRET],
  ["a key in the query", () => apiKey({ keys, query: "k" }), "api-key", SECRET],
  ["a key in a cookie", () => apiKey({ keys, cookie: "k" }), "api-key", SECRET],
  ["a bearer token", () => bearer({ tokens: keys }), "bearer", SECRET],
  ["a password", () => basic({ users: keys }), "basic", `alice:${SECRET}`],
])(
  "never gives the page %s, and its curl command reads it from a variable",
  async (_name, auth, flag, value) => {
    const agent = defineAgent({
      name: "Who",
      description: "Names its caller",
      run: (task) => `Hello, ${task.caller?.id}`,
    });
    const server = await serve(agent, {
      port: 0,
      store: "memory",
      auth: auth(),
      logger: false,
      signals: false,
    });
    onTestFinished(() => server.close());
    const { url } = await startInspector(["inspect", "-a", server.url, `--${flag}`, value]);
    const { told, command } = await sendThrough(url, [{ text: "hi" }]);
    expect(told).toContain("Hello, alice");
    for (const form of [SECRET, btoa(value)]) expect(told).not.toContain(form);
    const variable = `A2ACLI_${flag.toUpperCase().replace("-", "_")}`;
    expect(await runInShell(command, { [variable]: value })).toContain("Hello, alice");
    await expect(runInShell(command)).rejects.toThrow(variable);
  },
);
