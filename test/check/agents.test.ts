import { createServer } from "node:http";
import { describe, expect, test } from "vitest";
import { generateSigningKey, publicKeys } from "../../src/card/sign.ts";
import { checkAgent } from "../../src/check/index.ts";
import { CARD_RULES, INTERFACE_RULES } from "../../src/check/rules.ts";
import { allOf, apiKey, basic, bearer, mutualTls } from "../../src/server/index.ts";
import { createAuthority } from "../certificates.ts";
import { listenOnLoopback } from "../loopback.ts";
import { rpcClient, startServer } from "../servers.ts";
import { asking, failures, finishing, KEY, tampered, withStatus, working } from "./agents.ts";

const keys = { alice: KEY };
const EVERY_INTERFACE = ["1.0", "0.3"].flatMap((version) =>
  ["JSONRPC", "HTTP+JSON", "GRPC"].map((binding) => `${binding} ${version}`),
);
const onEvery = (rule) => EVERY_INTERFACE.map((subject) => `${subject}: ${rule}`);
const overJsonRpc = { binding: "JSONRPC", version: "1.0" };

async function checkParley(agent, options = {}, check = {}) {
  const { url, server } = await startServer(agent, { grpc: { port: 0 }, ...options });
  const origins = [`${options.tls ? "https" : "http"}://127.0.0.1:${server.grpcPort}`];
  return checkAgent(url, { ...check, credentials: check.credentials && { origins, ...check.credentials } });
}

describe("Parley passes on every binding and version", () => {
  test.each([
    ["finishes", finishing, {}],
    ["asks", asking, {}],
    ["fails", { run: (task) => task.fail("No rooms") }, {}],
    ["only replies", { reply: () => "pong" }, {}],
    ["has no capability", { ...finishing, capabilities: { streaming: false } }, { push: false }],
  ])("with an agent that %s", async (_, agent, options) => {
    const report = await checkParley(agent, options);
    expect(failures(report)).toEqual([]);
    expect(withStatus(report, "passed")).toEqual(expect.arrayContaining(onEvery("invalid-message")));
    expect(report).toMatchObject({ leftRunning: [], summary: { mustsBroken: 0, shouldsBroken: 0 } });
    expect(report.requests).toBeLessThan(35 * EVERY_INTERFACE.length);
  });

  test.each([
    ["an API key", apiKey({ keys }), { apiKey: KEY }],
    ["a bearer token", bearer({ tokens: keys }), { bearer: KEY }],
    ["a password", basic({ users: keys }), { basic: { username: "alice", password: KEY } }],
  ])("with %s", async (_, auth, credentials) => {
    const report = await checkParley(finishing, { auth }, { credentials });
    expect(failures(report)).toEqual([]);
    const exercised = ["auth-required", "auth-verified", "interfaces-agree"].flatMap(onEvery);
    expect(withStatus(report, "passed")).toEqual(expect.arrayContaining(exercised));
    expect(report.incomplete).toBeUndefined();
  });

  test("with mutual TLS beside a key", async () => {
    const authority = createAuthority();
    const { ca } = authority;
    const report = await checkParley(
      finishing,
      { auth: allOf(mutualTls(), apiKey({ keys })), tls: { ca, ...authority.server() } },
      { tls: { ca }, credentials: { apiKey: KEY, certificate: authority.client("alice") } },
    );
    expect(failures(report)).toEqual([]);
    expect(withStatus(report, "passed")).toEqual(expect.arrayContaining(onEvery("auth-verified")));
  });

  test("for a tenant", async () => {
    const { url } = await startServer(finishing, { tenants: ["acme"], grpc: { port: 0 } });
    const report = await checkAgent(`${url}/acme`);
    expect(failures(report)).toEqual([]);
    expect(withStatus(report, "passed")).toContain("JSONRPC 0.3: interfaces-agree");
  });

  test("and each rule is passed by one such agent", async () => {
    const extensions = [{ uri: "urn:example:needed", required: true }];
    const options = {
      auth: apiKey({ keys }),
      extendedCard: { description: "For members" },
      signingKey: await generateSigningKey(),
    };
    const reports = [
      await checkParley({ ...finishing, capabilities: { extensions } }, options, {
        credentials: { apiKey: KEY },
      }),
      await checkParley(asking, { versions: ["1.0"] }),
    ];
    expect(reports.flatMap(failures)).toEqual([]);
    const passed = reports.flatMap(({ findings }) => findings.filter(({ status }) => status === "passed"));
    expect(new Set(passed.map(({ rule }) => rule))).toEqual(
      new Set(Object.keys({ ...CARD_RULES, ...INTERFACE_RULES })),
    );
  });
});

describe("what cannot be exercised is not passed", () => {
  const passedRules = ({ findings }) =>
    new Set(
      findings.filter((one) => one.status === "passed" && one.subject !== "card").map(({ rule }) => rule),
    );

  test.each([
    [undefined, "no-credentials"],
    [{ apiKey: "a-wrong-key" }, "credentials-refused"],
  ])("behind a door that %j does not open", async (credentials, reason) => {
    const report = await checkParley(finishing, { auth: apiKey({ keys }) }, { credentials });
    expect(failures(report)).toEqual([]);
    expect(report.incomplete.reason).toBe(reason);
    expect(passedRules(report)).toEqual(new Set(["auth-required", "auth-verified", "auth-challenge"]));
  });

  test("of an agent that refuses the check's message, until it is given another", async () => {
    const picky = { ...finishing, defaultInputModes: ["image/png"] };
    const parts = [{ raw: "AA==", mediaType: "image/gif" }];
    const refused = await checkParley(picky, {}, { parts });
    expect(failures(refused)).toEqual([]);
    expect(passedRules(refused)).not.toContain("invalid-message");
    const taken = await checkParley(picky, {}, { parts: [{ ...parts[0], mediaType: "image/png" }] });
    expect(passedRules(taken)).toContain("invalid-message");
  });

  test("under a rate limit", async () => {
    const report = await checkParley(finishing, { rateLimit: { requests: 4, per: "1h" } }, overJsonRpc);
    expect(failures(report)).toEqual([]);
    expect(passedRules(report)).not.toContain("send-answers");
  });

  test("on a custom binding", async () => {
    const custom = { url: "wss://agent.invalid", protocolBinding: "urn:example:ws", protocolVersion: "1.0" };
    const { url } = await tampered({
      card: (json) => Object.assign(json, { supportedInterfaces: [custom] }),
    });
    const report = await checkAgent(url);
    expect(withStatus(report, "not-checked")).toContain("urn:example:ws 1.0: interface-answers");
    expect(passedRules(report).size).toBe(0);
  });
});

describe("the check is a good guest", () => {
  const statesAt = async (url) =>
    (await rpcClient(url, { "x-api-key": KEY }).call("ListTasks", {})).tasks.map(
      ({ status }) => status.state,
    );
  const guarded = { auth: apiKey({ keys }) };
  const credentials = { apiKey: KEY };

  test("it cancels its tasks, also one whose message was never answered", async () => {
    const { url } = await startServer(working, guarded);
    const report = await checkAgent(url, { ...overJsonRpc, credentials, timeout: "12s" });
    expect(failures(report)).toEqual([]);
    expect(await statesAt(url)).toEqual(Array(3).fill("TASK_STATE_CANCELED"));
    expect(report.leftRunning).toEqual([]);
  });

  test("it cancels them when it is stopped", async () => {
    const stop = new AbortController();
    const run = (task) => {
      stop.abort();
      return working.run(task);
    };
    const { url } = await startServer({ run }, guarded);
    const report = await checkAgent(url, { ...overJsonRpc, credentials, signal: stop.signal });
    expect(failures(report)).toEqual([]);
    expect(report.incomplete.reason).toBe("timeout");
    expect(await statesAt(url)).toEqual(["TASK_STATE_CANCELED"]);
  });

  test("it names a task that it could not cancel", async () => {
    const { url } = await tampered({
      agent: asking,
      request: ({ method, json }) => method === "CancelTask" && Object.assign(json, { method: "GetTask" }),
    });
    const { leftRunning } = await checkAgent(url, overJsonRpc);
    expect(leftRunning).toEqual(
      Array(3).fill(expect.stringMatching(/^JSONRPC 1.0: The task \S+ is still open/)),
    );
  });

  test("it ends in time when an interface never answers", async () => {
    const { port } = await listenOnLoopback(createServer(() => {}));
    const { url } = await tampered({
      card: (json) => Object.assign(json.supportedInterfaces[0], { url: `http://127.0.0.1:${port}` }),
    });
    const report = await checkAgent(url, { ...overJsonRpc, timeout: "4s" });
    expect(withStatus(report, "not-checked")).toContain("JSONRPC 1.0: interface-answers");
  });

  test("with cardOnly it asks for nothing but the card", async () => {
    const { url, calls } = await tampered({});
    await checkAgent(url, { cardOnly: true });
    expect(calls.map(({ path }) => path)).toEqual(Array(2).fill("/.well-known/agent-card.json"));
  });

  test.each([
    ["credentials", { credentials }],
    ["headers", { headers: { "x-api-key": KEY } }],
  ])("it gives no %s to another origin that the card names", async (_, given) => {
    const other = await tampered({ options: guarded });
    const { url } = await tampered({
      options: guarded,
      card: (json) => Object.assign(json.supportedInterfaces[0], { url: other.url }),
    });
    const report = await checkAgent(url, { ...overJsonRpc, ...given });
    expect(other.calls.length).toBeGreaterThan(0);
    expect(JSON.stringify(other.calls)).not.toContain(KEY);
    expect(report.incomplete.message).toContain(other.url);
  });

  test("it calls nothing that an untrusted card names", async () => {
    const { url, calls } = await tampered({ options: guarded });
    const report = await checkAgent(url, {
      credentials,
      trust: await publicKeys(await generateSigningKey()),
    });
    expect(withStatus(report, "failed")).toEqual(["card: signature-valid"]);
    expect(calls.filter(({ path }) => !path.includes(".well-known"))).toEqual([]);
  });

  test("it shows no credential that the agent repeats, whole or cut short", async () => {
    const { url } = await tampered({
      options: { auth: apiKey({ keys, query: "key" }) },
      response({ path }, reply) {
        reply.headers["x-seen"] = path;
        if (reply.json?.error) reply.json.error = { code: -32603, message: `${path} ${KEY.slice(0, 12)}` };
      },
    });
    const shown = JSON.stringify(await checkAgent(url, { ...overJsonRpc, credentials }));
    expect(shown).toContain("key=****");
    expect(shown).not.toContain(KEY.slice(0, 8));
  });
});
