// Finding a card, keeping it, and choosing among its interfaces.

import { expect, test } from "vitest";
import { connect, discover } from "../../src/client/index.ts";
import { at, cardAt, http, listen } from "./mock.ts";
import { failureOf } from "./scenarios.ts";

const CARD = "/.well-known/agent-card.json";
const json = (card, headers = {}) => http(200, headers, JSON.stringify(card));
const named = (name, path = "/") => json(cardAt(path, { name }));

/** A site with these pages. `asked` holds its requests. */
async function site(pages, otherwise = http(404)) {
  const asked = [];
  const url = await listen((request, response) => {
    asked.push(request);
    (pages[request.url] ?? otherwise)(response, request);
  });
  return { url, asked };
}

test("a card is found under the path, by its old name, at the origin, or at its own URL", async () => {
  const { url, asked } = await site(
    {
      [`/a${CARD}`]: named("a"),
      "/b/.well-known/agent.json": named("b"),
      [CARD]: named("root", "/c/rpc"),
      "/cards/d.json?v=1": named("d"),
      "/cards/e": named("e"),
    },
    http(200, {}, "<!doctype html>"),
  );
  const sources = [
    `${url}/a/`,
    `${url}/b`,
    `${url}/c`,
    `${url}/cards/d.json?v=1`,
    new URL(`${url}/cards/e`),
    ` ${new URL(url).host}\n`,
  ];
  const agents = await Promise.all(sources.map((source) => connect(source)));
  expect(agents.map(({ card }) => card.name)).toEqual(["a", "b", "root", "d", "e", "root"]);
  expect(asked.every(({ headers }) => headers["a2a-version"] === "1.0")).toBe(true);
});

test("a typo in the path does not reach the origin's agent", async () => {
  const { url } = await site({ [CARD]: named("Hotels", "/hotels") });
  await expect(connect(`${url}/hotel`)).rejects.toThrow(
    /is for "Hotels", which has no interface under \/hotel$/,
  );
});

test.each([
  ["nothing", http(404), "INVALID_CARD", /No agent card at .*agent-card.json: HTTP 404/],
  ["a page", http(200, {}, "<html></html>"), "INVALID_CARD", /agent-card.json is an HTML page/],
  [
    "a redirect loop",
    http(302, { location: CARD }),
    "INVALID_CARD",
    /agent-card.json: it redirects in a loop/,
  ],
  [
    "a redirect to a file",
    http(302, { location: "file:///card.json" }),
    "INVALID_CARD",
    /cannot be followed/,
  ],
  [
    "a 0.1 card",
    json({ name: "Old", url: "/", protocolVersion: "0.1.0" }),
    "VERSION_NOT_SUPPORTED",
    /agent-card.json offers "JSONRPC 0.1"/,
  ],
  [
    "a card that is too large",
    http(200, {}, " ".repeat(5_000_000)),
    "PAYLOAD_TOO_LARGE",
    /agent-card.json sent more/,
  ],
  ["a challenge", http(401), "UNAUTHENTICATED", /agent-card.json answered with HTTP 401/],
])("%s gives an error that names the URL and the cause", async (_, page, code, words) => {
  const { url } = await site({}, page);
  expect(await failureOf(connect(url))).toMatchObject({ code, message: expect.stringMatching(words) });
});

test.each([["ftp://example.test"], [""], [undefined], ["https://alice:secret@example.test"]])(
  "%j is no agent",
  async (source) => {
    const failure = await failureOf(connect(source));
    expect(failure).toBeInstanceOf(TypeError);
    expect(failure.message).not.toContain("secret");
  },
);

test("a card with a byte order mark and CRLF reads the same", async () => {
  const card = cardAt("https://example.test");
  const { url } = await site({
    [CARD]: http(200, {}, `\uFEFF${JSON.stringify(card, null, 2).replaceAll("\n", "\r\n")}`),
  });
  expect((await discover(url)).json).toEqual(card);
});

test.each([
  [{ "cache-control": "public, max-age=60" }, [undefined]],
  [{ "cache-control": "max-age=60", age: "60", etag: '"1"' }, [undefined, '"1"']],
  [{ "cache-control": "no-cache", etag: '"1"' }, [undefined, '"1"', '"1"']],
  [{ "cache-control": "no-store", etag: '"1"' }, [undefined, undefined, undefined]],
])("three connections to a card with %j", async (headers, conditions) => {
  const page = (response, request) =>
    (request.headers["if-none-match"] ? http(304) : json(cardAt("/"), headers))(response);
  const { url, asked } = await site({ [CARD]: page });
  for (const _ of [1, 2, 3]) expect((await connect(url)).card.name).toBe("Mock");
  expect(asked.map((request) => request.headers["if-none-match"])).toEqual(conditions);
  await connect(url, { cache: false });
  expect(asked).toHaveLength(conditions.length + 1);
});

test("a card behind a challenge gets the credential, and is kept for nobody else", async () => {
  const page = (response, { headers }) =>
    (headers.authorization === "Bearer token"
      ? json(cardAt("/"), { "cache-control": "max-age=60" })
      : http(401))(response);
  const { url } = await site({ [CARD]: page });
  expect((await connect(url, { credentials: { bearer: "token" } })).card.name).toBe("Mock");
  expect((await failureOf(connect(url))).code).toBe("UNAUTHENTICATED");
});

test("a redirect to another origin gets no header or credential, and neither does its agent", async () => {
  const other = await site({ [CARD]: named("other") });
  const moves = (response, { headers }) =>
    (headers.authorization ? http(302, { location: other.url + CARD }) : http(401))(response);
  const { url } = await site({ [CARD]: moves });
  const agent = await connect(url, { credentials: { bearer: "secret" }, headers: { "x-key": "secret" } });
  await expect(agent.send("go")).rejects.toThrow(/credentials.origins/);
  expect(JSON.stringify(other.asked.map(({ headers }) => headers))).not.toContain("secret");
});

test("1.0 comes before 0.3, unless a version or a binding is pinned", async () => {
  const url = "https://example.test";
  const card = cardAt(url, {
    supportedInterfaces: [
      at(url, { protocolVersion: "0.3" }),
      at(url, { protocolBinding: "HTTP+JSON" }),
      at(url),
    ],
  });
  const chosen = async (options) => {
    const agent = await connect(card, options);
    return `${agent.interface.protocolBinding} ${agent.version}`;
  };
  expect(await chosen({})).toBe("HTTP+JSON 1.0");
  expect(await chosen({ version: "0.3" })).toBe("JSONRPC 0.3");
  expect(await chosen({ binding: ["grpc", "jsonrpc", "rest"] })).toBe("JSONRPC 1.0");
  await expect(chosen({ binding: "GRPC" })).rejects.toThrow(/offers "HTTP\+JSON 1.0", .* needs GRPC/);
  await expect(chosen({ version: "2.0" })).rejects.toThrow(TypeError);
});
