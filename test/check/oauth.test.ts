// The check against agents that take the tokens of a real provider.

import { readFileSync } from "node:fs";
import { afterAll, expect, test } from "vitest";
import { checkAgent } from "../../src/check/index.ts";
import { A2AError } from "../../src/protocol/errors.ts";
import { oauth2, openIdConnect } from "../../src/server/index.ts";
import { parley } from "../cli/run.ts";
import { startIdentityProvider } from "../identity-provider.ts";
import { startServer, tempFolder } from "../servers.ts";
import { failures, finishing } from "./agents.ts";

const idp = await startIdentityProvider();
afterAll(() => idp.close());
const provider = { issuer: idp.issuer, audience: idp.audience };
const client = { issuer: idp.issuer, clientId: "service", clientSecret: "service-secret" };

const statusesOf = ({ findings }, rule) => [
  ...new Set(findings.filter((one) => one.rule === rule).map(({ status }) => status)),
];

test.each([
  ["OAuth", () => oauth2({ ...provider, requiredScopes: ["read"] })],
  ["OpenID Connect", () => openIdConnect(provider)],
])("an agent with %s passes under a saved login, and no token is shown", async (_, scheme) => {
  const cwd = tempFolder();
  const { url, server } = await startServer(finishing, { auth: scheme(), grpc: { port: 0 } });
  const login = ["--client-id", client.clientId, "--client-secret", client.clientSecret];
  const saved = await parley(["auth", "login", "-a", url, ...login, "--issuer", idp.issuer], { cwd });
  const grpc = ["--allow-origin", `http://127.0.0.1:${server.grpcPort}`];
  const { status, json, stdout, stderr } = await parley(["check", url, ...grpc, "-o", "json", "--debug"], {
    cwd,
  });
  expect([status, failures(json()), json().incomplete]).toEqual([0, [], undefined]);
  for (const rule of ["send-answers", "auth-required", "auth-verified", "auth-challenge"])
    expect(statusesOf(json(), rule), rule).toEqual(["passed"]);
  const { accessToken } = JSON.parse(readFileSync(saved.field("Saved"), "utf8")).tokens;
  expect(stderr).toContain("> authorization: ****");
  expect(stdout + stderr).not.toContain(accessToken.slice(-20));
});

test("a client that its provider refuses counts as refused credentials", async () => {
  const { url } = await startServer(finishing, { auth: oauth2(provider) });
  const report = await checkAgent(url, { credentials: { oauth: { ...client, clientSecret: "wrong" } } });
  expect([failures(report), report.incomplete?.reason]).toEqual([[], "credentials-refused"]);
});

test("a provider that goes away is no fault of the agent's", async () => {
  const { url } = await startServer(finishing, { auth: oauth2(provider) });
  let tokens = 0;
  const bearer = async () => {
    if (++tokens > 12) throw new A2AError("UNAVAILABLE", "The provider is away");
    return idp.token();
  };
  const report = await checkAgent(url, { credentials: { bearer }, binding: "JSONRPC", version: "1.0" });
  expect(failures(report)).toEqual([]);
  expect(report.incomplete?.message).toContain("The provider is away");
});
