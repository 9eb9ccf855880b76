import express from "express";
import { describe, expect, test, vi } from "vitest";
import { serveOnLoopback } from "../../test/webhooks/listener.ts";
import { createReceiver } from "./receiver.ts";

const url = "http://127.0.0.1/hook";
const update = (taskId, state = "TASK_STATE_WORKING") => ({
  statusUpdate: { taskId, contextId: "c", status: { state } },
});
const signed = (token, more) => ({ "x-a2a-notification-token": token, ...more });

const overSocket = async (handler) => {
  const served = await serveOnLoopback(handler);
  return (init) => fetch(served.url, init);
};
const HOSTS = {
  fetch: (receiver) => (init) => receiver.fetch(new Request(url, init)),
  "node:http": (receiver) => overSocket(receiver.node),
  "Express with a JSON parser": (receiver) => overSocket(express().use(express.json(), receiver.node)),
  "Express with a raw parser": (receiver) =>
    overSocket(express().use(express.raw({ type: "*/*" }), receiver.node)),
};

describe.each(Object.keys(HOSTS))("on %s", (host) => {
  async function start(options) {
    const events = [];
    const receiver = createReceiver({
      url,
      token: "s3cret",
      onEvent: (event) => events.push(event),
      ...options,
    });
    const send = await HOSTS[host](receiver);
    async function post(body, headers = signed("s3cret")) {
      const text = typeof body === "string" ? body : JSON.stringify(body);
      const init = {
        method: "POST",
        body: text,
        headers: { "content-type": "application/json", ...headers },
      };
      return (await send(init)).status;
    }
    return { receiver, events, post, send };
  }

  test("the token is taken from each header that agents use, with either content type", async () => {
    const { post, events } = await start();
    expect(await post(update("t"))).toBe(204);
    expect(await post(update("t"), { "a2a-notification-token": "s3cret" })).toBe(204);
    expect(
      await post(update("t"), { authorization: "bearer s3cret", "content-type": "application/a2a+json" }),
    ).toBe(204);
    expect(await post(`\uFEFF${JSON.stringify(update("t"))}\r\n`)).toBe(204);
    expect(events).toEqual(Array(4).fill(update("t")));
  });

  test("a missing or wrong token gets 401, and GET gets 405", async () => {
    const { post, send, events } = await start();
    for (const headers of [{}, signed(""), signed("s3cre"), signed("s3crets3cret"), signed("s3creT")]) {
      expect(await post(update("t"), headers)).toBe(401);
    }
    expect((await send({ method: "GET" })).status).toBe(405);
    expect(events).toEqual([]);
  });

  test("one task's token opens neither another task nor an unknown one", async () => {
    const { post, events } = await start({ token: async (taskId) => ({ a: "for-a", b: "for-b" })[taskId] });
    const statuses = await Promise.all(
      ["a", "b", "c"].map((taskId) => post(update(taskId), signed("for-a"))),
    );
    expect(statuses).toEqual([204, 401, 401]);
    expect(events).toEqual([update("a")]);
  });

  test("a 0.3 task arrives in the 1.0 shape", async () => {
    const { post, events } = await start();
    const artifacts = [{ artifactId: "a", parts: [{ kind: "text", text: "é" }] }];
    await post({ kind: "task", id: "t", contextId: "c", status: { state: "input-required" }, artifacts });
    expect(events).toEqual([
      {
        task: {
          id: "t",
          contextId: "c",
          status: { state: "TASK_STATE_INPUT_REQUIRED" },
          artifacts: [{ artifactId: "a", parts: [{ text: "é" }] }],
        },
      },
    ]);
  });

  test("a repeat is dropped, also when it overlaps the first", async () => {
    const onEvent = vi.fn(() => new Promise(setImmediate));
    const { post } = await start({ onEvent });
    const deliver = (id, taskId = "t") => post(update(taskId), signed("s3cret", { "webhook-id": id }));
    expect(await Promise.all([deliver("1"), deliver("1")])).toEqual([204, 204]);
    for (const [id, taskId] of [["2"], ["1"], ["1", "u"]]) await deliver(id, taskId);
    expect(onEvent.mock.calls.map(([, { taskId, id }]) => taskId + id)).toEqual(["t1", "t2", "u1"]);
  });

  test("an event whose handler threw is taken when it comes again", async () => {
    const failure = new Error("database down");
    const onEvent = vi.fn().mockRejectedValueOnce(failure);
    const onError = vi.fn();
    const { post } = await start({ onEvent, onError });
    const headers = signed("s3cret", { "webhook-id": "1" });
    expect([await post(update("t"), headers), await post(update("t"), headers)]).toEqual([500, 204]);
    expect(onEvent).toHaveBeenCalledTimes(2);
    expect(onError.mock.calls).toEqual([[failure]]);
  });

  test("what is no event gets 400, and what is too large 413", async () => {
    const { post, events } = await start({ limits: { bytes: 1000 } });
    for (const body of ["", "[]", "{}", '{"task":7}', '{"task":{}}', '{"statusUpdate":{"taskId":[]}}']) {
      expect(await post(body), body).toBe(400);
    }
    expect(await post(update("t".repeat(1000)))).toBe(413);
    expect(events).toEqual([]);
  });

  test("a mailbox holds what comes before its task is known, and gives only that task's events", async () => {
    const { receiver, post, events } = await start();
    const mailbox = receiver.open();
    const headers = signed(mailbox.config.token);
    const reader = mailbox[Symbol.asyncIterator]();
    const first = reader.next();
    expect([await post(update("other"), headers), await post(update("t"), headers)]).toEqual([204, 204]);
    mailbox.expect("t");
    expect((await first).value).toEqual(update("t"));
    expect(await post(update("other"), headers)).toBe(403);
    const last = reader.next();
    mailbox.close();
    expect((await last).done).toBe(true);
    expect(await post(update("t"), headers)).toBe(410);
    expect(events).toEqual([]);
  });

  test("a full mailbox asks the agent to wait, until it is read", async () => {
    const { receiver, post } = await start({ limits: { bytes: 100 } });
    const mailbox = receiver.open();
    const deliver = (id) => post(update("t"), signed(mailbox.config.token, { "webhook-id": id }));
    mailbox.expect("t");
    expect([await deliver("1"), await deliver("2")]).toEqual([204, 429]);
    await mailbox[Symbol.asyncIterator]().next();
    expect(await deliver("2")).toBe(204);
  });
});

test("an endless body is cut off at the limit", async () => {
  const receiver = createReceiver({ token: "s3cret", onEvent() {}, limits: { bytes: 10_000 } });
  const body = new ReadableStream({
    pull: (controller) => controller.enqueue(new Uint8Array(1000).fill(32)),
  });
  const request = new Request(url, { method: "POST", headers: signed("s3cret"), body, duplex: "half" });
  expect((await receiver.fetch(request)).status).toBe(413);
});

test.each([
  [{}, /needs a url/],
  [{ url: "/hook" }, /http or https URL/],
  [{ onEvent() {} }, /needs a token/],
  [{ onEvent() {}, token: "" }, /needs a token/],
  [{ url, tokens: "x" }, /Did you mean "token"/],
])("the options %j are refused", (options, message) => {
  expect(() => createReceiver(options)).toThrow(message);
});
