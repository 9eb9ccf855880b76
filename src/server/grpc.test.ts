import { once } from "node:events";
import { connect } from "node:http2";
import { gzipSync } from "node:zlib";
import { Client, credentials, Metadata, status } from "@grpc/grpc-js";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createAuthority } from "../../test/certificates.ts";
import { asBytes, methodsOf } from "../bindings/grpc/methods.ts";
import { A2AError } from "../protocol/errors.ts";
import { WIRE_LIMITS } from "../protocol/limits.ts";
import { listenGrpc } from "./grpc.ts";

const METHODS = methodsOf("1.0");
const CURRENT = { "a2a-version": "1.0" };
const task = (id, metadata) => ({ id, status: { state: "TASK_STATE_WORKING" }, metadata });

/** A service whose tasks tell who it is and what it saw. Its streams are left to the test. */
function stub(name) {
  const subscription = { resume: vi.fn(), close: vi.fn() };
  const sinks = [];
  const admit = (incoming) => ({
    unary: async (_operation, { tenant }) =>
      JSON.stringify(task(name, { tenant, certified: incoming.peerCertificate() !== undefined })),
    async stream(_operation, _params, _version, sink) {
      sinks.push(sink);
      sink.write([JSON.stringify({ task: task(name) })]);
      return subscription;
    },
  });
  return { admit, subscription, sinks };
}

const listen = (options) =>
  listenGrpc({
    agents: new Map([["", stub("lone")]]),
    versions: ["1.0", "0.3"],
    limits: WIRE_LIMITS,
    host: "127.0.0.1",
    port: 0,
    ready: () => true,
    ...options,
  });

async function start(options = {}, channel = credentials.createInsecure()) {
  const listener = await listen(options);
  const client = new Client(`localhost:${listener.port}`, channel);
  onTestFinished(() => {
    client.close();
    return listener.close();
  });
  const raw = (path, bytes, headers = CURRENT) =>
    new Promise((resolve, reject) => {
      const metadata = Metadata.fromHttp2Headers(headers);
      client.makeUnaryRequest(path, asBytes, asBytes, bytes, metadata, (error, reply) =>
        error ? reject(error) : resolve(reply),
      );
    });
  const { path, request, response } = METHODS.get("GetTask");
  const watch = METHODS.get("SubscribeToTask");
  return {
    listener,
    raw,
    getTask: async (fields, headers) => response.decode(await raw(path, request.encode(fields), headers)),
    subscribe: (options = {}) =>
      client.makeServerStreamRequest(
        watch.path,
        watch.request.encode,
        asBytes,
        { id: "t" },
        Metadata.fromHttp2Headers(CURRENT),
        options,
      ),
  };
}

test("the tenant picks one of several agents, which sees only the rest of it", async () => {
  const { getTask } = await start({ agents: new Map(["a", "b"].map((key) => [key, stub(key)])) });
  expect(await getTask({ tenant: "a" })).toMatchObject({ id: "a", metadata: { tenant: "" } });
  expect(await getTask({ tenant: "b/acme" })).toMatchObject({ id: "b", metadata: { tenant: "acme" } });
  await expect(getTask({})).rejects.toThrow(/INVALID_ARGUMENT.*tenant must name an agent/);
});

test("a call that names no version, or another than its package's, is refused", async () => {
  const { getTask } = await start();
  expect((await getTask({})).id).toBe("lone");
  await expect(getTask({}, {})).rejects.toThrow('Send the header "A2A-Version: 1.0"');
  for (const version of ["0.3", "7.2"])
    await expect(getTask({}, { "a2a-version": version })).rejects.toThrow(/FAILED_PRECONDITION.*A2A-Version/);
});

test("a truncated message and one past the limit each get an error that says so", async () => {
  const { raw, getTask } = await start({ limits: { ...WIRE_LIMITS, bytes: 1000 } });
  await expect(raw(METHODS.get("GetTask").path, Buffer.from([0x12, 9, 0x61]))).rejects.toThrow(/truncated/);
  await expect(getTask({ id: "x".repeat(1000) })).rejects.toThrow(/RESOURCE_EXHAUSTED.*1000/);
});

describe.each(["GetTask", "SubscribeToTask"])("a request to %s", (operation) => {
  /** Starts a call and sends these bytes. `ending` is its status and message. */
  async function send(bytes, service = stub("lone"), keys = [""], more = {}) {
    const { listener } = await start({ agents: new Map(keys.map((key) => [key, service])) });
    const session = connect(`http://127.0.0.1:${listener.port}`);
    onTestFinished(() => session.destroy());
    const headers = {
      ":method": "POST",
      ":path": METHODS.get(operation).path,
      "content-type": "application/grpc",
    };
    const call = session.request({ ...headers, ...CURRENT, ...more });
    call.write(Buffer.from(bytes));
    const ending = once(call, "response").then(
      ([said]) => `${status[said["grpc-status"]]}: ${decodeURIComponent(said["grpc-message"])}`,
    );
    return { call, ending };
  }
  const HALF = [0, 0, 0, 0, 9, 0x12];

  test("from a stranger is refused before it has come", async () => {
    const admit = () => Promise.reject(new A2AError("UNAUTHENTICATED", "Who?"));
    for (const keys of [[""], ["a", "b"]])
      expect(await (await send(HALF, { admit }, keys)).ending).toBe("UNAUTHENTICATED: Who?");
  });

  test("loses the headers that gRPC does not allow, and their values are not printed", async () => {
    const printed = vi.spyOn(console, "error");
    onTestFinished(() => printed.mockRestore());
    const sent = { "x-key": "schlüssel", "x-key!": "secret", "x-fine": "kept" };
    const admit = (incoming) =>
      Promise.reject(
        new A2AError("UNAUTHENTICATED", `${incoming.header("x-key")} ${incoming.header("x-fine")}`),
      );
    expect(await (await send(HALF, { admit }, [""], sent)).ending).toBe("UNAUTHENTICATED: undefined kept");
    expect(printed).not.toHaveBeenCalled();
  });

  test.each([
    [HALF, "ended before its message was whole"],
    [Array(10).fill(0), "has more than one message"],
  ])("of the bytes %j %s", async (bytes, reason) => {
    const { call, ending } = await send(bytes);
    call.end();
    expect(await ending).toBe(`INVALID_ARGUMENT: The request ${reason}`);
  });
});

test("health follows readiness", async () => {
  let ready = true;
  const { raw } = await start({ ready: () => ready });
  const check = async () => [...(await raw("/grpc.health.v1.Health/Check", Buffer.alloc(0)))];
  expect(await check()).toEqual([8, 1]);
  ready = false;
  expect(await check()).toEqual([8, 2]);
  await expect(raw("/grpc.health.v1.Health/Check", Buffer.from([10, 1, 120]))).rejects.toThrow(
    /NOT_FOUND.*"x"/,
  );
});

describe.each([
  "health.v1.Health/Check",
  "health.v1.Health/Watch",
  "reflection.v1.ServerReflection/ServerReflectionInfo",
])("a request to %s, which answers anyone,", (method) => {
  /** Starts a call and sends one frame, or its start. Gives the call's first headers. */
  async function send(size, bytes, encoding = "identity") {
    const session = connect(`http://127.0.0.1:${(await start()).listener.port}`);
    onTestFinished(() => session.destroy());
    const call = session.request({
      ":method": "POST",
      ":path": `/grpc.${method}`,
      "content-type": "application/grpc",
      "grpc-encoding": encoding,
    });
    const prefix = Buffer.from([Number(encoding !== "identity"), 0, 0, size >> 8, size & 255]);
    call[bytes.length < size ? "write" : "end"](Buffer.concat([prefix, bytes]));
    return (await once(call, "response"))[0];
  }

  test("may have 4 KiB and no more, compressed or not", async () => {
    // One unknown field fills the message.
    const full = Buffer.concat([Buffer.from([0x7a, 0xfd, 0x1f]), Buffer.alloc(4093)]);
    expect(await send(4096, full)).not.toHaveProperty("grpc-status");
    const packed = gzipSync(Buffer.alloc(4097));
    for (const said of [await send(4097, Buffer.alloc(1)), await send(packed.length, packed, "gzip")])
      expect(said).toMatchObject({ "grpc-status": "8", "grpc-message": expect.stringContaining("4096") });
  });
});

test("a client's verified certificate reaches the service, and so does a client without one", async () => {
  const authority = createAuthority();
  const { key, cert } = authority.client("alice");
  const channel = credentials.createSsl(...[authority.ca, key, cert].map((pem) => Buffer.from(pem)));
  const tls = { ...authority.server(), ca: authority.ca, requestCert: true };
  expect((await (await start({ tls }, channel)).getTask({})).metadata.certified).toBe(true);
  const without = credentials.createSsl(Buffer.from(authority.ca));
  expect((await (await start({ tls }, without)).getTask({})).metadata.certified).toBe(false);
});

test("a reader that stalls holds the producer back, and a cancelled call closes its subscription", async () => {
  const service = stub("lone");
  const call = (await start({ agents: new Map([["", service]]) })).subscribe();
  await once(call, "readable");
  service.subscription.resume.mockClear();
  const event = JSON.stringify({ task: task("x".repeat(100_000)) });
  expect(service.sinks[0].write(Array(100).fill(event))).toBe(false);
  call.resume();
  call.on("data", () => {});
  await vi.waitFor(() => expect(service.subscription.resume).toHaveBeenCalled());
  call.on("error", () => {}).cancel();
  await vi.waitFor(() => expect(service.subscription.close).toHaveBeenCalled());
});

test("a call past its deadline closes its subscription", async () => {
  const service = stub("lone");
  const call = (await start({ agents: new Map([["", service]]) })).subscribe({ deadline: Date.now() + 1000 });
  expect((await once(call.resume(), "error"))[0].code).toBe(status.DEADLINE_EXCEEDED);
  await vi.waitFor(() => expect(service.subscription.close).toHaveBeenCalled());
});

test("a taken port is one clear line", async () => {
  const { listener } = await start();
  await expect(listen({ port: listener.port })).rejects.toThrow(
    `gRPC cannot listen on 127.0.0.1:${listener.port}: the port is taken`,
  );
});
