import { readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { apiKey, basic, bearer, mutualTls, oauth2, openIdConnect } from "../../src/server/index.ts";
import { createAuthority } from "../certificates.ts";
import { startIdentityProvider } from "../identity-provider.ts";
import { startServer, tempFolder } from "../servers.ts";
import { cardFor, startScriptedAgent, startSite } from "./agents.ts";
import { parley, startParley } from "./run.ts";

const KEY = "alice-key-0001";
const keys = { alice: KEY };
const whoAmI = { run: (task) => `I am ${task.caller.id}` };
const idp = await startIdentityProvider();
afterAll(() => idp.close());
const provider = { issuer: idp.issuer, audience: idp.audience };

test.each([
  ["--api-key", () => apiKey({ keys, query: "k" }), KEY],
  ["--bearer", () => bearer({ tokens: keys }), KEY],
  ["--basic", () => basic({ users: keys }), `alice:${KEY}`],
])("%s is asked for, refused when wrong, and never shown", async (flag, scheme, value) => {
  const { url } = await startServer(whoAmI, { auth: scheme() });
  const send = (...flags) => parley(["send", "-a", url, "hi", "-o", "json", ...flags]);
  const missing = await send();
  expect([missing.status, missing.json().error.code]).toEqual([4, "A2ACLI_ERR_CREDENTIALS_MISSING"]);
  expect(missing.json().error.hint).toContain(flag);
  const wrong = await send(flag, `${value}x`);
  expect([wrong.status, wrong.json().error.code]).toEqual([4, "A2ACLI_ERR_AUTH_FAILED"]);
  const right = await send(flag, value, "--debug", "--svc-param", "x-pin:4711a");
  expect(right.stdout).toContain("I am alice");
  expect(right.stderr).toContain('params.message.parts[0].text: "hi"');
  for (const secret of [KEY, btoa(value), "4711a"]) expect(right.stderr).not.toContain(secret);
});

test("an error that quotes the token does not show it", async () => {
  const { url } = await startScriptedAgent((_call, { headers }) => ({
    error: { code: -32603, message: `Bad ${headers.authorization}` },
  }));
  const { stderr } = await parley(["task", "get", "t", "-a", url, "--bearer", KEY, "--debug"]);
  expect(stderr).toContain("Error: Bad Bearer ***");
  expect(stderr).not.toContain(KEY);
});

test("an agent's own words do not choose the hint", async () => {
  const site = await startSite((request, response) => {
    if (request.method === "GET") return response.end(JSON.stringify(cardFor(site.url)));
    const error = { code: -32000, message: "Invalid credentials." };
    response.writeHead(401).end(JSON.stringify({ jsonrpc: "2.0", id: null, error }));
  });
  const { stderr } = await parley(["task", "get", "t", "-a", site.url, "--bearer", KEY]);
  expect(stderr).toMatch(/Invalid credentials\..*\nHint: Check the credentials/);
});

test("a credential of the wrong kind counts as missing", async () => {
  const { url } = await startServer(whoAmI, { auth: apiKey({ keys }) });
  const { json } = await parley(["send", "-a", url, "hi", "--bearer", KEY, "-o", "json"]);
  expect(json().error).toMatchObject({ code: "A2ACLI_ERR_CREDENTIALS_MISSING", hint: "Give --api-key KEY" });
});

test("a gRPC port gets the credentials once its origin is allowed", async () => {
  const { url } = await startServer(whoAmI, { auth: apiKey({ keys }), grpc: { port: 0 } });
  const args = ["send", "-a", url, "hi", "--api-key", KEY, "--transport", "grpc"];
  const [, origin] = /Hint: .*--allow-origin (\S+)/.exec((await parley(args)).stderr);
  expect((await parley([...args, "--allow-origin", origin])).stdout).toContain("I am alice");
});

test("TLS is verified unless --insecure, and a client certificate is presented", async () => {
  const cwd = tempFolder();
  const authority = createAuthority();
  const { cert, key } = authority.client("billing");
  writeFileSync(join(cwd, "ca.pem"), authority.ca);
  writeFileSync(join(cwd, "me.pem"), cert + key);
  const tls = { ...authority.server(), ca: authority.ca };
  const { url, server } = await startServer(whoAmI, { auth: mutualTls(), tls, grpc: { port: 0 } });
  const send = (...flags) => parley(["send", "-a", url, "hi", "--client-cert", "me.pem", ...flags], { cwd });
  expect(await send()).toMatchObject({ status: 3, stderr: expect.stringContaining("--ca-cert") });
  expect((await send("--ca-cert", "ca.pem")).stdout).toMatch(/I am .*billing/);
  const grpc = ["--transport", "grpc", "--allow-origin", url.replace(/\d+$/, server.grpcPort)];
  for (const insecure of [await send("--insecure"), await send("--insecure", ...grpc)]) {
    expect(insecure.stderr).toMatch(/^Warning: --insecure/);
    expect(insecure.stdout).toMatch(/I am .*billing/);
  }
});

test("a client's secret goes only to a named provider, and its login only to its agent", async () => {
  const cwd = tempFolder();
  const { url } = await startServer(whoAmI, { auth: oauth2(provider) });
  const other = await startServer(whoAmI, { auth: oauth2(provider) });
  const login = ["auth", "login", "-a", url, "--client-id", "service", "--client-secret", "service-secret"];
  const unnamed = await parley(login, { cwd });
  expect([unnamed.status, unnamed.stderr]).toEqual([
    2,
    expect.stringContaining(`--token-url ${idp.tokenUrl}`),
  ]);

  const path = (await parley([...login, "--token-url", idp.tokenUrl], { cwd })).field("Saved");
  expect([statSync(path).mode & 0o777, statSync(dirname(path)).mode & 0o777]).toEqual([0o600, 0o700]);
  const send = (to) => parley(["send", "-a", to, "hi"], { cwd });
  const issued = idp.grants.length;
  expect((await send(`${url}/.well-known/agent-card.json`)).stdout).toContain("I am service");
  expect(idp.grants).toHaveLength(issued);
  expect((await send(other.url)).status).toBe(4);
  expect((await parley(["config", "show"], { cwd })).field("Login")).toBe(
    `${url} (client-credentials, ${path})`,
  );
  await parley(["auth", "logout", "-a", url], { cwd });
  expect((await send(url)).stderr).toContain(`parley auth login -a ${url}`);
});

test.each([
  ["device-code", () => oauth2({ ...provider, flows: ["deviceCode"], requiredScopes: ["read"] })],
  ["browser", () => openIdConnect(provider)],
])("a person signs in by %s, and the token is renewed until it is revoked", async (flow, scheme) => {
  const cwd = tempFolder();
  const { url } = await startServer(whoAmI, { auth: scheme() });
  const login = startParley(["auth", "login", "-a", url, "--client-id", "app", "--flow", flow], { cwd });
  const back = await idp.approve(await login.until(/Open: (\S+)\n/));
  if (flow === "browser") {
    expect((await fetch(back.replace(/state=\w/, "state=!"))).status).toBe(404);
    await fetch(back);
  }
  const path = (await login.ended).field("Saved");
  const sendExpired = () => {
    const saved = JSON.parse(readFileSync(path, "utf8"));
    writeFileSync(path, JSON.stringify({ ...saved, tokens: { ...saved.tokens, expiresAt: 1 } }));
    return parley(["send", "-a", url, "hi"], { cwd });
  };
  expect((await sendExpired()).stdout).toContain("I am alice");
  expect(idp.grants.at(-1)).toBe("refresh_token");
  idp.revokeAll();
  expect(await sendExpired()).toMatchObject({ status: 4, stderr: expect.stringContaining("Sign in again") });
});
