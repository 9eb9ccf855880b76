// Inputs that once gave a wrong value or a foreign error. The long ones took minutes or hours to read.

import { expect, test } from "vitest";
import { lintCard } from "../../src/card/lint.ts";
import { readFaultless } from "../../src/card/read/faultless.ts";
import { readCard } from "../../src/card/read/read.ts";
import { connect } from "../../src/client/index.ts";
import { toMilliseconds } from "../../src/protocol/duration.ts";
import { parseHttpUrl, trimSlashes } from "../../src/protocol/origins.ts";
import { check } from "../../src/protocol/read.ts";
import { requestFromV03 } from "../../src/protocol/v03/requests.ts";
import { hostList } from "../../src/push/host-list.ts";
import { connectRegistry } from "../../src/registry/index.ts";
import { basic } from "../../src/server/index.ts";
import { rawCaller } from "../bindings/callers.ts";
import { startMirror } from "../bindings/scenarios.ts";
import { at, cardAt } from "../client/mock.ts";
import { cardOf, registryOf } from "../registry/cards.ts";
import { rpcClient, startServer } from "../servers.ts";

const CARD_URL = "https://agent.example/.well-known/agent-card.json";
const LONG_HOST = Array.from({ length: 500_000 }, (_, index) =>
  String.fromCharCode(0x4e00 + (index % 20_000)),
).join("");
const accents = (count) => `a${"\u0315".repeat(count / 2)}${"\u0316".repeat(count / 2)}`;

test.each(["https://", "https:", "https:/\t\\", " //", ""])(
  "a card's overlong host after %j is refused unparsed",
  (start) => {
    const url = start + LONG_HOST;
    expect(parseHttpUrl(url)).toBeUndefined();
    for (const protocolBinding of ["JSONRPC", "GRPC"]) {
      const card = cardAt(url, { supportedInterfaces: [at(url, { protocolBinding })] });
      expect(readFaultless(card)).toBeUndefined();
      expect(() => readCard(card, CARD_URL)).toThrow(/whose host is too long/);
    }
    const supportedInterfaces = [at(CARD_URL), at(url, { protocolBinding: url })];
    expect(lintCard(cardAt(url, { supportedInterfaces })).map(({ path }) => path)).toEqual(
      expect.arrayContaining(["supportedInterfaces[1].url", "supportedInterfaces[1].protocolBinding"]),
    );
  },
);

test("a long path or query is no overlong host", () => {
  for (const mark of "/?#")
    expect(parseHttpUrl(`https://a.example${mark}${"a".repeat(9000)}`)?.host).toBe("a.example");
});

test("a million slashes inside a path stay, and those at its end go", () => {
  const path = `${"/".repeat(1e6)}a`;
  expect(trimSlashes(`${path}///`) === path).toBe(true);
});

test("a scheme that only begins with http is no endpoint", () => {
  expect(() => readCard(cardAt("httpx://agent.example"), CARD_URL)).toThrow(/names no usable endpoint/);
});

test("a registry's filter of half a million accents finds nothing", async () => {
  const registry = await connectRegistry((await registryOf({ a: cardOf("A", "Books") })).registry.url);
  for (const field of ["tag", "skill", "mediaType"])
    expect((await registry.search({ [field]: accents(500_000) })).agents).toEqual([]);
});

test("a password with more accents in a row than any language has is taken as it came", async () => {
  const password = accents(5000);
  const { url } = await startServer(
    { run: () => "in" },
    { auth: basic({ verify: (user, given) => given === password && user }) },
  );
  const authorization = `Basic ${Buffer.from(`ann:${password}`).toString("base64")}`;
  expect((await rpcClient(url, { authorization }).send("hi")).status.state).toBe("TASK_STATE_COMPLETED");
});

test("an observer is shown a token of 16 MB masked, and whatever follows a token", async () => {
  const { url } = await startServer({ reply: () => "ok" });
  const bodies = [];
  const agent = await connect(url, { observe: ({ type, body }) => type === "request" && bodies.push(body) });
  for (const token of ["a".repeat(16e6), '"'.repeat(8e6), "\\", '\\"', ""]) {
    await agent.send({ data: { token, next: "seen" } });
    expect(JSON.parse(bodies.pop()).params.message.parts).toEqual([{ data: { token: "***", next: "seen" } }]);
  }
});

test("a list of 0.3 is translated only where a list belongs", () => {
  const message = [{ role: "user" }];
  expect(requestFromV03("SendMessage", { message }, "schema").message).toBe(message);
});

test.each([
  ["JSONRPC", "message", "parts"],
  ["HTTP+JSON", "message", "content"],
  ["GRPC", "message", "content"],
])("too many parts of 0.3 are refused over %s before one is translated", async (binding, message, parts) => {
  const caller = rawCaller((await startMirror()).server, { binding, version: "0.3" });
  for (const operation of ["SendMessage", "SendStreamingMessage"])
    await expect(caller.wire(operation, { [message]: { [parts]: Array(1001).fill({}) } })).rejects.toThrow(
      "message.parts has 1001 parts, and the limit is 1000",
    );
});

test.each(["0000-12-31T23:59:59Z", "0001-01-01T00:00:00+01:00"])(
  "%s is before any time that protobuf holds",
  (timestamp) => {
    expect(check("TaskStatus", { state: 1, timestamp }).violations).toMatchObject([{ field: "timestamp" }]);
  },
);

test.each([[["30s"]], [{ toString: 1 }]])("%j is no duration", (given) => {
  expect(() => toMilliseconds(given, "retention")).toThrow(/^retention must be/);
});

test.each([".", "*..", ".:80"])("%j is no host", (text) => {
  expect(() => hostList([text], "allow")).toThrow(/which is no host/);
});
