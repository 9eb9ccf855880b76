import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { parley, startParley } from "../cli/run.ts";
import { SHOWCASE, startInspector, startSite } from "./browser.ts";

const CARD = JSON.stringify({ agent: "", via: 0, input: {} });

async function ask(url: string, headers = {}, body?: string) {
  const method = body === undefined ? "GET" : "POST";
  const sent = request(url, { method, headers: { "content-type": "application/json", ...headers } }).end(
    body,
  );
  const [response] = await once(sent, "response");
  return { status: response.statusCode, headers: response.headers, text: await text(response) };
}

test("the back end answers only its own page, on loopback", async () => {
  const { url } = await startInspector(SHOWCASE);
  const action = `${url}/_inspector/actions/card`;
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  expect((await ask(action, { origin: url, "sec-fetch-site": "same-origin" }, CARD)).text).toContain(
    "Showcase",
  );
  for (const headers of [
    { host: "example.com" },
    { origin: "https://example.com" },
    { origin: url.replace("127.0.0.1", "localhost") },
    { origin: "null" },
    { "x-forwarded-for": "192.0.2.1" },
  ]) {
    expect((await ask(action, headers, CARD)).status, JSON.stringify(headers)).toBe(403);
    expect((await ask(`${url}/`, headers)).status).toBe(403);
  }
  expect((await ask(`${url}/_inspector/notices`, { "sec-fetch-site": "same-site" })).status).toBe(403);
  expect((await ask(action, { "content-type": "text/plain" }, CARD)).status).toBe(400);
  // A link on another site may open the page.
  const page = await ask(`${url}/`, { "sec-fetch-site": "cross-site" });
  expect(page.status).toBe(200);
  expect(page.headers["content-security-policy"]).toMatch(/^default-src 'none'/);
  expect(page.headers["content-security-policy"]).not.toMatch(/unsafe|http|\*/);
});

test("the tasks that dev lists to anyone are not listed through a tunnel, or to another site", async () => {
  const { url } = await startInspector([...SHOWCASE, "--no-auth"]);
  const list = (headers = {}) => ask(`${url}/tasks`, { "a2a-version": "1.0", ...headers });
  expect((await list()).status).toBe(200);
  for (const headers of [
    { host: "example.com" },
    { origin: "https://example.com" },
    { "x-forwarded-for": "192.0.2.1" },
  ])
    expect((await list(headers)).status, JSON.stringify(headers)).toBe(403);
});

test("no request makes the back end call another address, or read another file", async () => {
  const other = await startSite((_request, response) => response.end());
  const { url } = await startInspector(SHOWCASE);
  const act = (name: string, body: object) =>
    ask(`${url}/_inspector/actions/${name}`, {}, JSON.stringify({ agent: "", via: 0, input: {}, ...body }));
  const message = { messageId: "1", role: "ROLE_USER", parts: [{ text: "hi" }] };
  const input = {
    message,
    url: other.url,
    configuration: { taskPushNotificationConfig: { url: other.url } },
  };
  expect((await act("send", { input })).text).toContain("You said: hi");
  expect((await act("card", { agent: other.url })).status).toBe(400);
  expect((await act("list", { via: other.url })).text).toContain("The card has no interface");
  expect((await act("send", { input: { message: {} } })).text).toContain("INVALID_PARAMS");
  expect((await act("constructor", {})).status).toBe(404);
  expect((await ask(`${url}/_inspector/actions/card`, {}, "{")).status).toBe(400);
  expect((await ask(`${url}/_inspector/webhook`, {}, "{}")).status).toBe(401);
  expect((await ask(`${url}/_inspector/assets/..%2Findex.html`)).status).toBe(404);
  expect(other.asked).toEqual([]);
});

test("parley serve has no inspector", async () => {
  const url = await startParley(["serve", ...SHOWCASE.slice(1), "--port", "0"]).until(/Listening: (\S+)\n/);
  for (const path of ["/", "/_inspector/notices"]) expect((await ask(url + path)).status).toBe(404);
  expect((await ask(`${url}/_inspector/actions/card`, {}, CARD)).status).toBe(404);
});

test("a missing file, a missing agent and a taken port each end the command with their cause", async () => {
  const { port } = new URL((await startSite(() => {})).url);
  for (const [args, cause] of [
    [["dev", "nowhere.ts"], "nowhere.ts"],
    [["inspect"], "No agent is named"],
    [[...SHOWCASE, "--port", port], "the port is taken"],
  ] as const) {
    const { status, stderr } = await parley([...args]);
    expect(stderr).toContain(cause);
    expect(status).not.toBe(0);
  }
});
