// The requirements of §7 and §13 that no test of a feature shows.

import { once } from "node:events";
import { connect } from "node:tls";
import { expect, onTestFinished, test, vi } from "vitest";
import { pushSettings } from "../../src/push/options.ts";
import { apiKey } from "../../src/server/index.ts";
import { createAuthority } from "../certificates.ts";
import { keyed, request, WHO } from "../security/ways.ts";
import { message, rpcClient, startServer } from "../servers.ts";
import { listen } from "../webhooks/listener.ts";

const authority = createAuthority();
const tls = authority.server();

test("both ports offer TLS 1.3, and refuse 1.1", async () => {
  const { server } = await startServer(WHO, { tls, grpc: { port: 0 } });
  async function agreed(port, maxVersion) {
    const versions = { minVersion: "TLSv1", maxVersion, ciphers: "DEFAULT@SECLEVEL=0" };
    const socket = connect({ host: "127.0.0.1", port, ca: authority.ca, ...versions });
    onTestFinished(() => socket.destroy());
    await once(socket, "secureConnect");
    return socket.getProtocol();
  }
  for (const port of [server.port, server.grpcPort]) {
    expect(await agreed(port, "TLSv1.3")).toBe("TLSv1.3");
    await expect(agreed(port, "TLSv1.1")).rejects.toThrow(/alert protocol version/);
  }
});

test("HTTPS has HSTS, except under a loopback name", async () => {
  const { url } = await startServer(WHO, { tls, auth: "none" });
  const hstsFor = async (host) => {
    const sent = { headers: { host }, tls: { ca: authority.ca, servername: "localhost" } };
    return (await request(`${url}/.well-known/agent-card.json`, sent)).headers["strict-transport-security"];
  };
  expect([await hstsFor("agent.example"), await hstsFor("localhost")]).toEqual([
    "max-age=31536000",
    undefined,
  ]);
});

test("refusals are logged without their credentials, and a flood of them is one line", async () => {
  const { url, log } = await startServer(WHO, {
    auth: apiKey({ keys: { alice: "key-of-alice" } }),
    authorize: () => false,
    rateLimit: { requests: 1, per: "1h" },
  });
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => vi.useRealTimers());
  const call = (key) => rpcClient(url, keyed(key).headers).post("ListTasks", {});
  for (const key of ["wrong", "wrong", "wrong", "key-of-alice", "key-of-alice"]) await call(key);
  vi.advanceTimersByTime(10_000);
  await call("wrong");
  const line = { level: "info", msg: "A call was refused", address: "127.0.0.1", unlogged: 0 };
  expect(log.filter(({ msg }) => msg === line.msg)).toEqual([
    { ...line, code: "UNAUTHENTICATED" },
    { ...line, code: "PERMISSION_DENIED", agent: "test", operation: "ListTasks", caller: "alice" },
    { ...line, code: "RATE_LIMITED" },
    { ...line, code: "UNAUTHENTICATED", unlogged: 2 },
  ]);
});

test("a webhook has 15 seconds to answer by default", () => {
  expect(pushSettings({}).timeoutMs).toBe(15_000);
});

test("a file's URL is passed on, and not fetched", async () => {
  const [{ send }, file] = await Promise.all([startServer({ run: (task) => task.message.parts }), listen()]);
  const parts = [{ url: file.url, mediaType: "text/plain" }];
  expect((await send(message("", { parts }))).artifacts[0].parts).toEqual(parts);
  expect(file.connections).toBe(0);
});
