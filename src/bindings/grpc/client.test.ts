import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http2";
import { promisify } from "node:util";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { agent, EXTENSION } from "../../../test/bindings/agent.ts";
import { createAuthority } from "../../../test/certificates.ts";
import { foldAll, gate, message, startServer, textOfTask } from "../../../test/servers.ts";
import { WIRE_LIMITS } from "../../protocol/limits.ts";
import { wasNotSent } from "../client-errors.ts";
import { grpcTransport } from "./client.ts";
import { grpcOrigin } from "./client-address.ts";
import { methodsOf } from "./methods.ts";

function transportTo(url, { version = "1.0", tls, limits } = {}) {
  const transport = grpcTransport({
    interface: { url },
    version,
    tls,
    limits: { ...WIRE_LIMITS, ...limits },
  });
  const call = (fields = {}) => ({
    timeoutMs: 20_000,
    onAbort() {},
    ...fields,
    headers: { "a2a-version": version, ...fields.headers },
  });
  return {
    unary: (operation, request, fields) => transport.unary(operation, request, call(fields)),
    stream: (operation, request, fields) => transport.stream(operation, request, call(fields)),
    send: (text, fields) => transport.unary("SendMessage", { message: message(text) }, call(fields)),
  };
}

async function served(target = {}, options = {}) {
  const { server } = await startServer(agent, { grpc: { port: 0 }, ...options });
  const url = `127.0.0.1:${server.grpcPort}`;
  return { server, url, ...transportTo(url, target) };
}

async function drain(stream, events = []) {
  for await (const event of stream) events.push(event);
  return events;
}

function frame(bytes, length = bytes.length) {
  const header = Buffer.alloc(5);
  header.writeUInt32BE(length, 1);
  return Buffer.concat([header, bytes]);
}

/** A gRPC server that does just what `handle` says. */
async function peer(handle) {
  const server = createServer();
  server.on("session", (session) => onTestFinished(() => session.destroy()));
  server.on("stream", (stream, headers) => handle(stream.on("error", () => {}).resume(), headers));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const url = `127.0.0.1:${server.address().port}`;
  return { url, ...transportTo(url) };
}

const GRPC = { ":status": 200, "content-type": "application/grpc" };

const answering = (body, status = 0, text = "") =>
  peer((stream) => {
    stream.respond(GRPC, { waitForTrailers: true });
    stream.on("wantTrailers", () => stream.sendTrailers({ "grpc-status": status, "grpc-message": text }));
    stream.end(body);
  });

const eventFrame = (id) => frame(methodsOf("1.0").get("SubscribeToTask").response.encode({ task: { id } }));

describe.each(["1.0", "0.3"])("in %s", (version) => {
  test("each kind of part comes back as it was sent", async () => {
    const { unary } = await served({ version });
    const parts = [
      { text: "Zürich" },
      { data: { list: [1, null] } },
      { raw: "AAE=", mediaType: "image/png" },
    ];
    const { task } = await unary("SendMessage", { message: message("", { parts }) });
    expect(task.status.state).toBe("TASK_STATE_COMPLETED");
    expect((await unary("GetTask", { id: task.id })).artifacts[0].parts).toEqual(parts);
  });

  test("a stream gives each chunk once", async () => {
    const { stream } = await served({ version });
    const events = await drain(stream("SendStreamingMessage", { message: message("chunks 50") }));
    expect(textOfTask(foldAll(events))).toBe(Array.from({ length: 50 }, (_, index) => `${index} `).join(""));
  });

  test("a subscription sees its task cancelled", async () => {
    const { unary, stream } = await served({ version });
    const configuration = { returnImmediately: true };
    const { id } = (await unary("SendMessage", { message: message("hold"), configuration })).task;
    const events = stream("SubscribeToTask", { id });
    expect((await events.next()).value.task.id).toBe(id);
    expect((await unary("CancelTask", { id })).status.state).toBe("TASK_STATE_CANCELED");
    expect((await drain(events)).at(-1).statusUpdate.status.state).toBe("TASK_STATE_CANCELED");
  });

  test("a webhook is made, read, listed and deleted", async () => {
    const { url } = await peer(() => {});
    const { unary, send } = await served({ version }, { push: { allow: [url] } });
    const key = { taskId: (await send("ask")).task.id, id: "hook" };
    const config = { ...key, url: `http://${url}/hook` };
    const list = () => unary("ListTaskPushNotificationConfigs", { taskId: key.taskId });
    expect(await unary("CreateTaskPushNotificationConfig", config)).toMatchObject(config);
    expect(await unary("GetTaskPushNotificationConfig", key)).toMatchObject(config);
    expect((await list()).configs).toMatchObject([config]);
    await unary("DeleteTaskPushNotificationConfig", key);
    expect((await list()).configs ?? []).toEqual([]);
  });

  test("an error keeps its code, words and URL, on a stream too", async () => {
    const { url, unary, stream, send } = await served({ version });
    const missing = {
      code: "TASK_NOT_FOUND",
      url,
      message: expect.not.stringContaining("TaskNotFoundError"),
    };
    await expect(unary("GetTask", { id: "none" })).rejects.toMatchObject(missing);
    await expect(drain(stream("SubscribeToTask", { id: "none" }))).rejects.toMatchObject(missing);
    const { id } = (await send("done")).task;
    await expect(unary("CancelTask", { id })).rejects.toMatchObject({ code: "TASK_NOT_CANCELABLE" });
    await expect(unary("GetExtendedAgentCard", {})).rejects.toMatchObject({ code: "UNSUPPORTED_OPERATION" });
  });
});

test("tasks are listed in 1.0, and 0.3 says that it cannot", async () => {
  const { url, unary, send } = await served();
  const { id, contextId } = (await send("one")).task;
  expect((await unary("ListTasks", { contextId })).tasks).toMatchObject([{ id }]);
  await expect(transportTo(url, { version: "0.3" }).unary("ListTasks", {})).rejects.toThrow(/0\.3/);
});

test("headers travel as metadata, and the observer sees the call", async () => {
  const { send } = await served();
  const seen = [];
  const headers = { "a2a-extensions": EXTENSION };
  const answer = await send("extensions", { headers, report: (traffic) => seen.push(traffic) });
  expect(answer.message.parts).toEqual([{ data: { extensions: [EXTENSION] } }]);
  expect(seen).toMatchObject([
    { type: "request", method: "/lf.a2a.v1.A2AService/SendMessage" },
    { type: "response", status: 0, headers },
    { type: "frame", body: JSON.stringify(answer) },
  ]);
});

test("a header that gRPC cannot carry is named, and its value is not", async () => {
  const error = await (await served()).send("hi", { headers: { "x-key": "sécret" } }).catch((error) => error);
  expect(error.message).toContain('"x-key"');
  expect(error.message).not.toContain("sécret");
});

test("an invalid field is named, by the agent or before sending", async () => {
  const { unary } = await served();
  for (const [fields, field] of [
    [{ role: "ROLE_AGENT" }, "message.role"],
    [{ parts: [{ text: 5 }] }, "message.parts[0].text"],
  ]) {
    const error = await unary("SendMessage", { message: message("hi", fields) }).catch((error) => error);
    expect([error.code, error.details.at(-1).fieldViolations[0].field]).toEqual(["INVALID_PARAMS", field]);
  }
});

test("each side's size limit is told apart", async () => {
  const big = "x".repeat(20_000);
  const refusal = (text) => ({ code: "PAYLOAD_TOO_LARGE", message: expect.stringContaining(text) });
  const limits = { bytes: 10_000 };
  await expect((await served({ limits })).send(big)).rejects.toMatchObject(refusal("Raise limits.bytes"));
  await expect((await served({ limits }, { limits })).send(big)).rejects.toMatchObject(refusal("refused"));
  expect((await (await served()).send("x".repeat(5_000_000))).task.artifacts).toHaveLength(1);
});

describe("a peer", () => {
  test.each([
    ["a frame cut short", frame(Buffer.from([10, 2]), 100), /frame is truncated/],
    ["a message cut short", frame(Buffer.from([10, 50, 1])), /truncated protobuf/],
    ["nothing", Buffer.alloc(0), /no whole message/],
  ])("that sends %s gets an error with its URL and the cause", async (_, body, cause) => {
    const { url, send, stream } = await answering(body);
    for (const attempt of [() => send("hi"), () => drain(stream("SubscribeToTask", { id: "a" }))]) {
      const error = await attempt().catch((error) => error);
      expect(error).toMatchObject({ code: "INVALID_AGENT_RESPONSE", message: expect.stringMatching(cause) });
      expect(error.message).toContain(url);
    }
  });

  test.each([
    [5, "gone", "TASK_NOT_FOUND"],
    [12, "TaskNotCancelableError: no", "TASK_NOT_CANCELABLE"],
    [8, "slow down", "RATE_LIMITED"],
    [16, "", "UNAUTHENTICATED"],
    [14, "upstream reset", "CONNECTION_FAILED"],
    [2, "oops", "INTERNAL_ERROR"],
  ])("that answers %i %j without details gives %s", async (status, text, code) => {
    const error = await (await answering("", status, text)).send("hi").catch((error) => error);
    expect([error.code, wasNotSent(error)]).toEqual([code, false]);
  });

  test("that fails after some events has them all read first", async () => {
    const ids = Array.from({ length: 40 }, (_, index) => `t${index}`);
    const { stream } = await answering(Buffer.concat(ids.map(eventFrame)), 13, "broken");
    const events = [];
    await expect(drain(stream("SubscribeToTask", { id: "a" }), events)).rejects.toThrow("broken");
    expect(events.map(({ task }) => task.id)).toEqual(ids);
  });

  test("is told the deadline, which ends the call", async () => {
    const told = gate();
    const { send } = await peer((_, headers) => told.open(headers["grpc-timeout"]));
    await expect(send("hi", { timeoutMs: 1000 })).rejects.toMatchObject({ code: "TIMEOUT" });
    expect(await told.opened).toMatch(/^\d+m$/);
  });

  test("sees the call closed when the client aborts, or stops reading", async () => {
    const calls = [];
    const { send, stream } = await peer((call) => {
      calls.push(once(call, "close"));
      call.respond(GRPC);
      call.write(eventFrame("a"));
    });
    for await (const _ of stream("SubscribeToTask", { id: "a" })) break;
    const stop = gate();
    const sent = send("hi", { onAbort: stop.open }).catch((error) => error);
    await vi.waitFor(() => expect(calls).toHaveLength(2), 10_000);
    (await stop.opened)();
    await Promise.all(calls);
    expect((await sent).code).toBe("CONNECTION_FAILED");
  });

  test("is held back while the reader waits", async () => {
    let written = 0;
    const { stream, send } = await peer(async (call, headers) => {
      if (headers[":path"].endsWith("SendMessage"))
        return call.respond({ ...GRPC, "grpc-status": 5 }, { endStream: true });
      call.respond(GRPC);
      const event = eventFrame("x".repeat(100_000));
      while (written < 500 && !call.closed)
        written += await new Promise((done) => call.write(event, () => done(1)));
    });
    const events = stream("SubscribeToTask", { id: "a" });
    await events.next();
    // Round trips on the same connection give the peer every chance to write.
    for (let trip = 0; trip < 200; trip++) await send("hi").catch(() => {});
    expect(written).toBeLessThan(40);
    for (let read = 0; read < 60; read++) await events.next();
    await events.return();
  });
});

test("a closed port is a call not sent, and the next call finds the agent once it is back", async () => {
  const { server, url, send } = await served();
  await server.close();
  const error = await send("hi").catch((error) => error);
  expect([wasNotSent(error), error.message]).toEqual([
    true,
    `Cannot reach ${url}: connect ECONNREFUSED ${url}`,
  ]);
  await served({}, { grpc: { port: server.grpcPort } });
  expect((await send("ping")).message.parts).toEqual([{ text: "pong" }]);
});

test("TLS checks the agent, and presents the caller's certificate", async () => {
  const { ca, ...authority } = createAuthority();
  const { server } = await served({}, { tls: { ...authority.server(), ca } });
  const send = (tls) => transportTo(`https://localhost:${server.grpcPort}`, { tls }).send("ping");
  expect((await send({ ca, ...authority.client("billing") })).message.parts).toEqual([{ text: "pong" }]);
  await expect(send(undefined)).rejects.toThrow(/Cannot reach .*certificate/);
});

// Only Linux has more loopback addresses than 127.0.0.1.
test.runIf(process.platform === "linux")(
  "TLS to an IP address needs a certificate for that address",
  async () => {
    const { ca, server: certify } = createAuthority();
    const sendTo = async (host) => {
      const { server } = await served({}, { host, tls: certify() });
      return transportTo(`https://${host}:${server.grpcPort}`, { tls: { ca } }).send("ping");
    };
    expect((await sendTo("127.0.0.1")).message.parts).toEqual([{ text: "pong" }]);
    await expect(sendTo("127.0.0.2")).rejects.toThrow("127.0.0.2 is not in the cert's list");
  },
);

test("an unknown authority passes only when the caller turns the check off", async () => {
  const { url } = await served({}, { tls: createAuthority().server() });
  const { send } = transportTo(`https://${url}`, { tls: { rejectUnauthorized: false } });
  expect((await send("ping")).message.parts).toEqual([{ text: "pong" }]);
  await expect(transportTo(`https://${url}`).send("ping")).rejects.toThrow("certificate");
});

test("an idle channel lets the process end", async () => {
  const { url } = await served();
  const script = `
    const { grpcTransport } = await import("./dist/bindings/grpc/client.js");
    const transport = grpcTransport(${JSON.stringify({ interface: { url }, version: "1.0", limits: WIRE_LIMITS })});
    const call = { headers: { "a2a-version": "1.0" }, timeoutMs: 600000, onAbort() {} };
    await transport.unary("SendMessage", ${JSON.stringify({ message: message("ping") })}, call);
    for await (const _ of transport.stream("SendStreamingMessage", ${JSON.stringify({ message: message("hold") })}, call)) break;
    console.log("done");`;
  const run = promisify(execFile)(process.execPath, ["--input-type=module", "-e", script], {
    timeout: 20_000,
  });
  expect((await run).stdout).toBe("done\n");
}, 30_000);

test.each([
  ["localhost:50051", "http://localhost:50051"],
  ["[::1]:50051", "http://[::1]:50051"],
  ["127.0.0.1:443", "http://127.0.0.1:443"],
  ["agent.example:50051", "https://agent.example:50051"],
  ["agent.example", "https://agent.example"],
  ["dns:///agent.example:80", "https://agent.example:80"],
  ["grpc://localhost:1", "http://localhost:1"],
  ["grpc://agent.example:1", "https://agent.example:1"],
  ["grpcs://localhost:1", "https://localhost:1"],
  ["HTTP://agent.example:1/a2a", "http://agent.example:1"],
  ["unix:///tmp/agent.sock", undefined],
  ["ws://agent.example", undefined],
  ["", undefined],
])("the address %j is %s", (address, origin) => {
  expect(grpcOrigin(address)).toBe(origin);
});
