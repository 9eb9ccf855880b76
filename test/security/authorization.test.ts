// What a verified caller may do: scopes, hooks, tenants and AUTH_REQUIRED.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "node:util";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { A2AError } from "../../src/index.ts";
import { apiKey, basic, bearer, oauth2 } from "../../src/server/index.ts";
import { startIdentityProvider } from "../identity-provider.ts";
import { foldAll, freshStore, message, rpcClient, startServer, tempFolder, textOfTask } from "../servers.ts";
import { bearing } from "./calls.ts";
import { callBy, keyed, request, WAYS, WHO } from "./ways.ts";

/** A token is the JSON of what it grants. */
const auth = bearer({ verify: (token) => JSON.parse(decodeURI(token)) });
const as = (id, grants = {}) => bearing(encodeURI(JSON.stringify({ id, ...grants })));

async function start(agent, options = {}) {
  const started = await startServer(agent, { auth, ...options });
  return { ...started, by: (id, grants?) => rpcClient(started.url, as(id, grants).headers) };
}

const COMPLETED = { status: { state: "TASK_STATE_COMPLETED" } };
const BOOKER = { scopes: ["hotels.book"] };
const book = { description: "Books", scopes: ["hotels.book"], ...WHO };
const booking = { metadata: { skillId: "book" } };

describe("a skill's scopes", () => {
  test("are checked before there is a task, and again against each answer's credential", async () => {
    const { by } = await start({ ...WHO, skills: { book } });
    await expect(by("alice").send("wait", booking)).rejects.toThrow('needs the scope "hotels.book"');
    expect((await by("alice").call("ListTasks", {})).totalSize).toBe(0);
    const { id } = await by("alice", BOOKER).send("wait", booking);
    await expect(by("alice").send("yes", { taskId: id })).rejects.toThrow('needs the scope "hotels.book"');
    expect(await by("alice", BOOKER).send("yes", { taskId: id })).toMatchObject(COMPLETED);
  });

  test("hold when the agent hands over, and when an answer names the skill", async () => {
    const run = (task) => (task.text === "wait" ? task.ask("What?") : task.runSkill("book"));
    const { by } = await start({ run, skills: { book } });
    const { status } = await by("alice").send("book");
    expect(status.state).toBe("TASK_STATE_REJECTED");
    expect(status.message.parts[0].text).toContain("hotels.book");
    const { id } = await by("alice").send("wait");
    await expect(by("alice").send("now", { taskId: id, ...booking })).rejects.toThrow("hotels.book");
    expect(await by("alice", BOOKER).send("book")).toMatchObject(COMPLETED);
  });
});

test("two callers who send the very same message get a task each, and share no conversation", async () => {
  const { by } = await start({ run: async (task) => `${(await task.conversation()).length} earlier` });
  const same = message("hi", { messageId: "1", contextId: "1" });
  const [first, second] = [await by("alice").send(same), await by("bob").send(same)];
  expect(second.id).not.toBe(first.id);
  expect(textOfTask(second)).toBe("0 earlier");
  expect((await by("alice").send(same)).id).toBe(first.id);
});

describe("the access hook", () => {
  test("adds a team's or the tenant's tasks, for the operations that it chooses", async () => {
    const access = async ({ claims, operation }) =>
      claims.auditor ? (operation === "ListTasks" ? "all" : undefined) : claims.team;
    const { by } = await start(WHO, { access, tenants: ["acme", "globex"] });
    const member = (id, claims = {}, tenant = "acme") => by(id, { claims, tenants: [tenant] });
    const { id } = await member("alice").send("wait");
    await member("bob").send("hi");
    await member("alice", {}, "globex").send("hi");
    const seen = async (caller) => (await caller.call("ListTasks", {})).totalSize;

    expect(await seen(member("bob"))).toBe(1);
    expect(await seen(member("bob", { team: ["alice"] }))).toBe(2);
    expect(await seen(member("bob", { team: [{ id: "alice", issuer: "other" }] }))).toBe(1);
    expect(await seen(member("carol", { auditor: true }))).toBe(2);
    await expect(member("carol", { auditor: true }).cancel(id)).rejects.toMatchObject({ code: -32001 });
    const answered = await member("bob", { team: ["alice"] }).send("yes", { taskId: id });
    expect(textOfTask(answered)).toBe("called by bob for acme");
    expect(await member("alice").get(id)).toMatchObject(COMPLETED);
  });

  test.each([["alice"], [true], [[7]], [[{ id: "alice" }]]])(
    "that gives %j shows nothing",
    async (visible) => {
      const { by, log } = await start(WHO, { access: () => visible });
      await expect(by("bob").call("ListTasks", {})).rejects.toMatchObject({ code: -32603 });
      expect(log.at(-1).err.message).toMatch(/^access must give/);
    },
  );
});

describe("the authorize hook", () => {
  test.each(WAYS)("sees a call by $binding $version in the 1.0 shape, and can refuse it", async (way) => {
    const authorize = vi.fn(({ request }) => request.message.parts[0].text !== "forbidden");
    const run = vi.fn(() => "done");
    const { server } = await start({ run }, { authorize, grpc: { port: 0 } });
    const send = (text) => callBy(server, way, "SendMessage", { message: message(text) }, as("alice"));
    expect((await send("forbidden")).status).toBe(403);
    expect(run).not.toHaveBeenCalled();
    expect((await send("fine")).status).toBe(200);
    expect(authorize.mock.lastCall[0]).toMatchObject({
      agent: "test",
      operation: "SendMessage",
      caller: { id: "alice" },
    });
  });

  test.each([
    ["gives nothing", () => {}, /may not make this SendMessage call/],
    ["gives text", async () => "no", /may not make this SendMessage call/],
    [
      "throws a protocol error",
      () => Promise.reject(new A2AError("PERMISSION_DENIED", "Unpaid")),
      /^Unpaid$/,
    ],
    ["throws another", () => Promise.reject(new Error("db password")), /^The agent failed\. Reference/],
  ])("refuses when it %s", async (_, authorize, text) => {
    await expect((await start(WHO, { authorize })).by("alice").send("hi")).rejects.toThrow(text);
  });
});

describe.each([
  ["a list", ["acme", "zürich"]],
  ["a look-up", async (tenant) => ["acme", "zürich"].includes(tenant)],
])("tenants as %s", (_, tenants) => {
  test("each have a card that names them", async () => {
    const { url } = await start(WHO, { tenants });
    const card = (tenant) => request(`${url}/${tenant}/.well-known/agent-card.json`);
    const { supportedInterfaces } = JSON.parse((await card("acme")).text);
    expect(supportedInterfaces.map((offer) => offer.tenant ?? offer.url)).toEqual([
      "acme",
      "acme",
      `${url}/acme`,
      `${url}/acme`,
    ]);
    expect((await card("initech")).status).toBe(404);
  });

  test.each(WAYS.slice(0, 5))("take their members only, by $binding $version", async (way) => {
    const { server } = await start(WHO, { tenants, grpc: { port: 0 } });
    const send = (tenant, own) =>
      callBy(
        server,
        way,
        "SendMessage",
        { message: message("hi") },
        { ...as("alice", { tenants: own }), tenant },
      );
    expect((await send("zürich", "all")).text).toContain("for zürich");
    expect((await send(undefined, ["acme"])).text).toContain("for acme");
    expect(await send(undefined, ["acme", "zürich"])).toMatchObject({
      status: 400,
      message: expect.stringContaining("tenant is required"),
    });
    for (const [tenant, own] of [
      ["acme", []],
      ["acme", "acme-corp"],
      ["initech", "all"],
      [undefined, ["initech"]],
    ])
      expect((await send(tenant, own)).status).toBe(403);
  });
});

test("belongs decides on membership, among the declared tenants", async () => {
  const belongs = async ({ caller, tenant }) => caller.id.endsWith(`@${tenant}`);
  const { by } = await start(WHO, { tenants: ["acme"], belongs });
  const list = (id, tenant) => by(id, { tenants: "all" }).call("ListTasks", { tenant });
  expect((await list("alice@acme", "acme")).totalSize).toBe(0);
  await expect(list("bob@globex", "acme")).rejects.toThrow("belongs to no tenant");
  await expect(list("bob@globex", "globex")).rejects.toThrow("belongs to no tenant");
});

test("a server without tenants refuses one, and anonymous callers are kept to theirs", async () => {
  await expect((await startServer(WHO)).call("ListTasks", { tenant: "acme" })).rejects.toThrow(
    "has no tenants",
  );
  const { call } = await startServer(WHO, { tenants: ["acme", "globex"] });
  const { task } = await call("SendMessage", { tenant: "acme", message: message("hi") });
  await expect(call("GetTask", { tenant: "globex", id: task.id })).rejects.toMatchObject({ code: -32001 });
  await expect(call("GetTask", { tenant: "initech", id: task.id })).rejects.toMatchObject({ code: -32602 });
});

test("an anonymous caller lists only a context that it names, and must make that hard to guess", async () => {
  const { call, send } = await startServer(WHO, { auth: "none" });
  const { contextId } = await send("hi");
  expect((await call("ListTasks", {})).totalSize).toBe(0);
  expect((await call("ListTasks", { contextId })).totalSize).toBe(1);
  await expect(send("hi", { contextId: "chat-1" })).rejects.toThrow("at least 20 characters");
});

describe("AUTH_REQUIRED", () => {
  const run = (task) => {
    if (task.history.length === 1) return task.requireAuth("Sign in", { outOfBand: task.text === "wait" });
    return `${task.caller.id} has [${task.caller.scopes}]`;
  };

  test("is continued by the owner's next message, with no more than that message's credential grants", async () => {
    const { by } = await start({ run });
    const { id, status } = await by("alice", BOOKER).send("hi");
    expect(status.state).toBe("TASK_STATE_AUTH_REQUIRED");
    await expect(by("bob").send("done", { taskId: id })).rejects.toMatchObject({ code: -32001 });
    expect(textOfTask(await by("alice").send("done", { taskId: id }))).toBe("alice has []");
  });

  test("is resumed by the application, once, as the stored caller, while the stream carries on", async () => {
    const { server, by } = await start(
      { skills: { book: { ...book, run } } },
      { tenants: ["acme", "globex"] },
    );
    const stream = await by("alice", { ...BOOKER, tenants: ["acme"] }).stream("wait");
    while ((await stream.next()).statusUpdate?.status.state !== "TASK_STATE_AUTH_REQUIRED");
    const { id } = stream.events[0].task;
    await expect(server.resume(id, { tenant: "globex" })).rejects.toMatchObject({ code: "TASK_NOT_FOUND" });
    await server.resume(id, { tenant: "acme" });
    expect(textOfTask(foldAll(await stream.rest()))).toBe("alice has [hotels.book]");
    await expect(server.resume(id, { tenant: "acme" })).rejects.toThrow("not waiting for authorization");
  });

  test("is resumed as the same caller after a restart", async () => {
    const store = freshStore("sqlite");
    const first = await start({ run }, { store });
    const { id } = await first.by("alice", BOOKER).send("hi");
    await first.server.close();
    const { server, by } = await start({ run }, { store });
    await server.resume(id);
    await expect.poll(async () => textOfTask(await by("alice").get(id))).toBe("alice has [hotels.book]");
  });
});

test("no credential, good or bad, reaches the SQLite files, the log, an answer or the agent", async () => {
  const provider = await startIdentityProvider({ claims: () => ({ note: "private-claim" }) });
  onTestFinished(() => provider.close());
  const folder = tempFolder();
  const seen = [];
  const run = (task) => {
    seen.push(inspect(task, { depth: 9, getters: true, showHidden: true }));
    if (task.text === "fail") throw new Error("It failed");
    return task.requireAuth("Sign in");
  };
  const verify = (token) => {
    throw new Error(`No such token: ${token}`);
  };
  const { server, log } = await startServer(
    { run },
    {
      store: join(folder, "tasks.db"),
      grpc: { port: 0 },
      auth: [
        apiKey({ keys: { alice: "secret-in-header" } }),
        apiKey({ name: "query", query: "key", keys: { alice: "secret-in-query" } }),
        apiKey({ name: "cookie", cookie: "key", keys: { alice: "secret-in-cookie" } }),
        basic({ users: { alice: "secret-password" } }),
        oauth2({ issuer: provider.issuer, audience: provider.audience }),
        bearer({ verify }),
      ],
    },
  );
  const jwt = await provider.token();
  const pair = btoa("alice:secret-password");
  const credentials = [
    keyed("secret-in-header"),
    keyed("secret-but-wrong"),
    { query: { key: "secret-in-query" } },
    { headers: { cookie: "key=secret-in-cookie" } },
    { headers: { authorization: `Basic ${pair}` } },
    bearing(jwt),
    bearing("secret-unknown-token"),
  ];
  for (const way of WAYS)
    for (const sent of credentials)
      for (const text of ["findable-text", "fail"])
        seen.push(JSON.stringify(await callBy(server, way, "SendMessage", { message: message(text) }, sent)));

  const files = () =>
    readdirSync(folder)
      .map((name) => readFileSync(join(folder, name), "latin1"))
      .join("\n");
  const running = files();
  await server.close();
  const [stored, logged] = [running + files(), inspect(log, { depth: 9, maxArrayLength: null })];
  // The search can find what is there.
  for (const text of ["findable-text", provider.issuer]) expect(stored).toContain(text);
  for (const text of ["It failed", "A verifier failed"]) expect(logged).toContain(text);
  const everything = [stored, logged, ...seen].join("\n");
  expect(
    ["secret-", "private-claim", pair, ...jwt.split(".")].filter((text) => everything.includes(text)),
  ).toEqual([]);
});
