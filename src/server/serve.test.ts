import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { freshStore, message, rpcClient, startServer, tempFolder, textOfTask } from "../../test/servers.ts";
import { check } from "../protocol/read.ts";
import { createServer, serve } from "./index.ts";

const echo = { name: "Echo", description: "Says it back", run: (task) => `You said: ${task.text}` };
const V1 = { "a2a-version": "1.0" };
const getCard = (url, headers = {}) =>
  fetch(`${url}/.well-known/agent-card.json`, { headers: { ...V1, ...headers } });
const urlsIn = async (response) => [
  ...new Set((await response.json()).supportedInterfaces.map(({ url }) => url)),
];

test("five lines give a valid card, with nothing null or empty in it", async () => {
  const { url } = await startServer(echo);
  const text = await (await getCard(url)).text();
  expect(check("AgentCard", JSON.parse(text)).violations).toBeUndefined();
  expect(text).not.toMatch(/null|\[]|""/);
});

test("a card can be cached and revalidated", async () => {
  const { url } = await startServer(echo);
  const { headers } = await getCard(url);
  expect(headers.get("cache-control")).toContain("max-age=300");
  expect(headers.get("vary")).toMatch(/A2A-Version/i);
  expect((await getCard(url, { "if-none-match": headers.get("etag") })).status).toBe(304);
  expect((await getCard(url, { "if-modified-since": headers.get("last-modified") })).status).toBe(304);
  expect((await getCard(url, { "if-none-match": '"other"' })).status).toBe(200);
});

test("behind a proxy the card shows the public URL, whether or not the proxy strips its path", async () => {
  const publicUrl = "https://example.com/bots/a";
  const { url } = await startServer(echo, { publicUrl: `${publicUrl}/`, auth: "none" });
  for (const base of [url, `${url}/bots/a`]) {
    expect(await urlsIn(await getCard(base))).toEqual([publicUrl]);
    expect(textOfTask(await rpcClient(base).send("hi"))).toBe("You said: hi");
  }
});

test("forwarded headers count only when the proxy is trusted", async () => {
  const forwarded = {
    "x-forwarded-host": "example.com",
    "x-forwarded-proto": "https",
    "x-forwarded-prefix": "/a",
  };
  const [wary, trusting] = [
    await startServer(echo),
    await startServer(echo, { trustProxy: true, auth: "none" }),
  ];
  expect(await urlsIn(await getCard(wary.url, forwarded))).toEqual([wary.url]);
  expect(await urlsIn(await getCard(trusting.url, forwarded))).toEqual(["https://example.com/a"]);
});

test("several agents each have their card and their own tasks", async () => {
  const { url } = await startServer({
    echo,
    shout: { ...echo, name: "Shout", run: ({ text }) => text.toUpperCase() },
  });
  expect(await urlsIn(await getCard(`${url}/shout`))).toEqual([`${url}/shout`]);
  const task = await rpcClient(`${url}/shout`).send("hi");
  expect(textOfTask(task)).toBe("HI");
  await expect(rpcClient(`${url}/echo`).get(task.id)).rejects.toMatchObject({ code: -32001 });
  const missing = await getCard(url);
  expect(missing.status).toBe(404);
  expect(await missing.text()).toContain("/shout/.well-known/agent-card.json");
});

test("by default tasks go to a private file that keeps itself out of git", async () => {
  const folder = tempFolder();
  const cwd = vi.spyOn(process, "cwd").mockReturnValue(folder);
  onTestFinished(() => cwd.mockRestore());
  const { url } = await startServer(echo, { store: undefined });
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  expect(statSync(join(folder, ".parley/tasks.db")).mode & 0o777).toBe(0o600);
  expect(readFileSync(join(folder, ".parley/.gitignore"), "utf8")).toBe("*\n");
});

test("start-up says so when the store has tasks only under another id", async () => {
  const store = freshStore("sqlite");
  await (await startServer(echo, { store })).send("hi");
  const { log } = await startServer({ ...echo, name: "Renamed" }, { store });
  expect(log).toContainEqual(
    expect.objectContaining({ level: "warn", stored: ["echo"], serving: ["renamed"] }),
  );
});

test("a taken port is one clear error", async () => {
  const { server } = await startServer(echo);
  await expect(startServer(echo, { port: server.port })).rejects.toThrow(/the port is taken/);
});

test.each([
  [{ host: "0.0.0.0" }, /has no auth/],
  [{ publicUrl: "https://example.com" }, /has no auth/],
  [{ publicUrl: "example.com", auth: "none" }, /publicUrl must be an http or https URL/],
  [{ port: "80" }, /port must be a whole number/],
  [{ prot: 80 }, /prot/],
  [{ versions: ["2.0"] }, /versions must be/],
  [{ limits: { bytes: 0 } }, /limits\.bytes must be/],
  [{ retention: "a month" }, /retention must be/],
  [{ retention: 0 }, /retention must be more than 0/],
  [{ turnTimeout: "0s" }, /turnTimeout must be more than 0/],
  [{ repeats: "false" }, /repeats must be true or false/],
  [{ waitUntil: true }, /waitUntil must be a function/],
  [{ limits: null }, /limits needs an object of options, not null/],
  [{ store: "file:tasks.db" }, /Give the path alone/],
  [{ logger: {} }, /logger must be/],
])("the options %j are refused before anything is opened", async (options, words) => {
  const store = freshStore("sqlite");
  await expect(serve(echo, { port: 0, store, ...options })).rejects.toThrow(words);
  expect(existsSync(store)).toBe(false);
});

test("createServer needs auth and store, and tells waitUntil of each turn", async () => {
  await expect(createServer(echo, { store: "memory" })).rejects.toThrow(/needs auth/);
  await expect(createServer(echo, { auth: "none" })).rejects.toThrow(/needs store/);
  const waitUntil = vi.fn();
  const app = await createServer(echo, { auth: "none", store: "memory", waitUntil });
  onTestFinished(() => app.close());
  const call = async (path, body) => {
    const headers = { ...V1, "content-type": "application/json" };
    const init = body ? { method: "POST", headers, body: JSON.stringify(body) } : { headers };
    return (await app.fetch(new Request(`https://example.com${path}`, init))).json();
  };
  const { task } = await call("/message:send", {
    message: message("hi"),
    configuration: { returnImmediately: true },
  });
  await waitUntil.mock.calls[0][0];
  expect((await call(`/tasks/${task.id}`)).status.state).toBe("TASK_STATE_COMPLETED");
});

test("the log is one line of JSON an entry, with no control character and no field of an error but its own", async () => {
  const written = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => written.mockRestore());
  const run = ({ text }) => Promise.reject(Object.assign(new Error(text), { config: { token: "secret" } }));
  await (await startServer({ run }, { logger: "error" })).send("a\nb\u001b[2J\u009b");
  const [[, line]] = written.mock.calls;
  expect(line).toMatch(/^[ -~]+$/);
  expect(line).not.toContain("secret");
  expect(JSON.parse(line)).toMatchObject({ level: "error", err: { message: "a\nb\u001b[2J\u009b" } });
});
