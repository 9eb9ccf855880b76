import { once } from "node:events";
import { Readable } from "node:stream";
import { expect, onTestFinished, test } from "vitest";
import { listen, serveOnLoopback } from "../../test/webhooks/listener.ts";
import { AddressGuard } from "./address-guard.ts";
import { GuardedHttp } from "./guarded-http.ts";

function client(rules = { allow: ["127.0.0.1"] }) {
  const http = new GuardedHttp(new AddressGuard({ resolve: async () => ["127.0.0.1"], ...rules }));
  onTestFinished(() => http.close());
  return (url, options) => http.request(new URL(url), { timeoutMs: 10_000, maxBytes: 1000, ...options });
}

function endless(_request, response) {
  const zeros = new Readable({ read: () => zeros.push(Buffer.alloc(16_384)) });
  zeros.pipe(response);
}

test("requests to an allowed host share one connection, and keep the name that the URL has", async () => {
  const peer = await serveOnLoopback((request, response) => response.end(request.headers.host));
  const request = client();
  for (const maxBytes of ["discard", 1000, 1000]) {
    const { status, body } = await request(`http://hooks.example:${peer.port}`, { maxBytes });
    expect([status, String(body)]).toEqual([200, maxBytes === 1000 ? `hooks.example:${peer.port}` : ""]);
  }
  expect(peer.connections).toBe(1);
});

test.each(["127.0.0.1", "2130706433", "localhost", "[::ffff:127.0.0.1]", "rebound.example"])(
  "by default %s is not dialled",
  async (host) => {
    const peer = await listen();
    for (const scheme of ["http", "https"]) {
      await expect(client({})(`${scheme}://${host}:${peer.port}`)).rejects.toMatchObject({
        reason: "not-public",
      });
    }
    expect(peer.connections).toBe(0);
  },
);

test("a connection that one guard opened is not lent to another", async () => {
  const peer = await listen();
  const url = `http://hooks.example:${peer.port}`;
  await client()(url);
  await expect(client({})(url)).rejects.toMatchObject({ reason: "not-public" });
  expect(peer.posts).toHaveLength(1);
});

test("a redirect is returned and not followed", async () => {
  const target = await listen();
  const peer = await serveOnLoopback((_, response) =>
    response.writeHead(307, { location: target.url }).end(),
  );
  expect(await client()(peer.url)).toMatchObject({ status: 307, headers: { location: target.url } });
  expect(target.connections).toBe(0);
});

test.each([
  ["hangs", () => {}, /within 300 ms/],
  ["stalls in its body", (_, response) => response.write("a"), /within 300 ms/],
  ["resets", (request) => request.socket.resetAndDestroy(), /ECONNRESET/],
  [
    "stops in its body",
    (_, response) => response.write("a", () => response.destroy()),
    /closed the connection/,
  ],
  ["sends an endless body", endless, /limit of 1000 bytes/],
  ["speaks no HTTP", (request) => request.socket.end("hello\r\n"), /Parse Error/],
  [
    "switches protocols",
    (_, response) => response.writeHead(101, { connection: "upgrade", upgrade: "x" }).end(),
    /closed the connection/,
  ],
])("a peer that %s fails the request and loses its connection", async (_, handler, message) => {
  const peer = await serveOnLoopback(handler);
  const closed = once(peer.server, "connection").then(
    ([socket]) => new Promise((end) => socket.on("close", end)),
  );
  await expect(client()(peer.url, { timeoutMs: 300 })).rejects.toThrow(message);
  await closed;
});

test.each([
  ["endless", endless],
  ["stalled", (_, response) => response.write("a")],
])("the status counts when a discarded body is %s", async (_, handler) => {
  const peer = await serveOnLoopback(handler);
  expect(await client()(peer.url, { maxBytes: "discard" })).toMatchObject({ status: 200 });
});

test("the time limit covers the resolver", async () => {
  const request = client({ resolve: () => new Promise(() => {}) });
  await expect(request("http://slow.example", { timeoutMs: 20 })).rejects.toThrow(/within 20 ms/);
});

test("a signal ends a request with its reason", async () => {
  const controller = new AbortController();
  const peer = await serveOnLoopback(() => controller.abort("enough"));
  await expect(client()(peer.url, { signal: controller.signal })).rejects.toBe("enough");
});
