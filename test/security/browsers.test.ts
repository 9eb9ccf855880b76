// What other sites' pages can and cannot make a browser do.

import { describe, expect, test } from "vitest";
import { apiKey, createServer } from "../../src/server/index.ts";
import { message, rpcClient, startServer } from "../servers.ts";
import { callBy, request, WAYS, WHO } from "./ways.ts";

const APP = "https://app.example";
const OTHER = "https://other.example";
const keys = { alice: "key-of-alice" };
const ALLOW = "access-control-allow-origin";

const preflight = (url, origin) =>
  request(url, {
    method: "OPTIONS",
    headers: {
      origin,
      "access-control-request-method": "POST",
      "access-control-request-headers": "x-api-key",
    },
  });

describe.each(WAYS.filter(({ binding }) => binding !== "GRPC"))("by $binding $version", (way) => {
  const send = (server, headers) =>
    callBy(server, way, "SendMessage", { message: message("hi") }, { headers });

  test("a server without auth answers only its own machine's programs, and the pages in cors", async () => {
    const { server, url } = await startServer(WHO, { cors: APP });
    const foreign = [
      { origin: OTHER },
      { origin: "null" },
      { origin: "http://localhost:1" },
      { host: "other.example" },
      { host: "localhost.other.example" },
      { host: "other.example", origin: "http://other.example", "sec-fetch-site": "same-origin" },
    ];
    for (const headers of foreign) expect((await send(server, headers)).status).toBe(403);
    for (const headers of [{}, { origin: url }, { origin: APP }, { host: "localhost:8080" }])
      expect((await send(server, headers)).status).toBe(200);
  });

  test("a listed page can read answers and refusals, and no other can", async () => {
    const { server } = await startServer(WHO, { auth: apiKey({ keys }), cors: [`${APP}/`] });
    expect(await send(server, { origin: APP, "x-api-key": keys.alice })).toMatchObject({
      status: 200,
      headers: { [ALLOW]: APP, vary: "Origin" },
    });
    expect(await send(server, { origin: APP })).toMatchObject({
      status: 401,
      headers: { [ALLOW]: APP, "access-control-expose-headers": expect.stringContaining("WWW-Authenticate") },
    });
    expect((await send(server, { origin: OTHER })).headers).not.toHaveProperty(ALLOW);
  });
});

test("CORS is off until it is set", async () => {
  const { url } = await startServer(WHO, { auth: "none" });
  expect((await preflight(url, APP)).headers).not.toHaveProperty(ALLOW);
});

test.each(["/", "/acme", "/message:send", "/acme/v1/tasks/t:cancel", "/acme/.well-known/agent-card.json"])(
  "the preflight of %s needs no credential",
  async (path) => {
    const cors = { origins: [APP], credentials: true };
    const { url } = await startServer(WHO, { auth: apiKey({ keys }), cors, tenants: ["acme"] });
    expect(await preflight(url + path, APP)).toMatchObject({
      status: 204,
      headers: {
        [ALLOW]: APP,
        "access-control-allow-headers": "x-api-key",
        "access-control-allow-credentials": "true",
      },
    });
    expect((await preflight(url + path, OTHER)).headers).not.toHaveProperty(ALLOW);
  },
);

test("the preflight of a path that is not the agent's is left to the app around it", async () => {
  const options = { auth: "none", store: "memory", cors: "*", logger: false };
  const app = await createServer({ name: "Test", description: "A test", ...WHO }, options);
  const ask = async (path) =>
    (await app.fetch(new Request(`http://localhost${path}`, { method: "OPTIONS", headers: { origin: APP } })))
      .status;
  expect([await ask("/tasks/t"), await ask("/admin"), await ask("/api/tasks")]).toEqual([204, 404, 404]);
  await app.close();
});

describe.each([
  ["no cors", undefined],
  ['cors "*"', "*"],
])("with %s", (_, cors) => {
  test("another site's form cannot cancel a task with its visitor's cookie", async () => {
    const { url } = await startServer(WHO, { auth: apiKey({ cookie: "key", keys }), cors });
    const cookie = `key=${keys.alice}`;
    const { id } = await rpcClient(url, { cookie }).send("wait");
    const cancel = async (origin) =>
      (await request(`${url}/v1/tasks/${id}:cancel`, { method: "POST", headers: { cookie, origin } })).status;
    expect([await cancel(OTHER), await cancel(url)]).toEqual([403, 200]);
  });
});
