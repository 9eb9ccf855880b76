import { writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connectRegistry } from "../../src/registry/index.ts";
import { apiKey, generateSigningKey, publicKeys, signCard, sqliteStore } from "../../src/server/index.ts";
import { eventually, gate, startServer, tempFolder } from "../servers.ts";
import { cardOf, names, registryOf, startRegistry, startSite } from "./cards.ts";

const KEY = "a-key-of-enough-length-for-tests";
const auth = apiKey({ keys: { alice: KEY } });
const asAlice = ({ url }) => connectRegistry(url, { credentials: { apiKey: KEY } });
const HOTELS = cardOf("Hotels", "Books hotels");
const redirectTo = (location) => (_, response) => response.writeHead(302, { location }).end();

test("a dead, slow, huge or broken card affects only its own entry", async () => {
  const site = await startSite({
    dead: (request) => request.socket.destroy(),
    slow: (_, response) => response.write("{"),
    huge: cardOf("Huge", "x".repeat(2_000_000)),
    html: (_, response) => response.end("<html>"),
    loop: redirectTo("/loop.json"),
    deep: (_, response) =>
      response.end(`{"name":"Deep","skills":${"[".repeat(50_000)}${"]".repeat(50_000)}}`),
    good: (_, response) => response.end(`\ufeff${JSON.stringify(HOTELS)}`),
  });
  const registry = await startRegistry({ agents: site.urls, timeout: "3s" });
  await eventually(async () =>
    expect((await registry.search()).agents.filter(({ checkedAt }) => checkedAt)).toHaveLength(7),
  );
  const { agents } = await registry.search();
  expect(agents.map(({ reachable, name, problems }) => (reachable ? name : problems[0].message))).toEqual([
    "Hotels",
    ...[/hang up/, /did not answer in full/, /more than the limit/, /JSON/, /loop/, /could not be read/].map(
      (words) => expect.stringMatching(words),
    ),
  ]);
});

test("cards are refreshed as their headers say, and an outage keeps the last good one", async () => {
  const serving = (card, etag, control) => (request, response) =>
    response
      .writeHead(request.headers["if-none-match"] === etag ? 304 : 200, { etag, "cache-control": control })
      .end(JSON.stringify(card));
  const pages = {
    brief: serving(HOTELS, '"1"', "no-cache"),
    lasting: serving(cardOf("Lasting", "Lasts"), '"1"', "max-age=3600"),
  };
  const { site, registry } = await registryOf(pages, { refresh: { min: 20 } });
  const conditions = (key) =>
    site.requests.filter(({ url }) => url.includes(key)).map(({ headers }) => headers["if-none-match"]);
  const finds = (query, agents) =>
    eventually(async () => expect((await registry.search(query)).agents).toMatchObject(agents));
  await eventually(() => expect(conditions("brief").slice(0, 3)).toEqual([undefined, '"1"', '"1"']));
  await finds("hotels", [{ reachable: true }]);
  pages.brief = undefined;
  await finds("hotels", [{ name: "Hotels", reachable: false }]);
  pages.brief = serving(cardOf("Inns", "Books inns"), '"2"', "no-cache");
  await finds("inns", [{ reachable: true, problems: [] }]);
  await finds("hotels", []);
  expect(conditions("lasting")).toHaveLength(1);
});

test("an agent that is removed during its refresh stays removed", async () => {
  const { site, registry } = await registryOf({ a: HOTELS, b: HOTELS }, { refresh: { min: 20, max: 20 } });
  const asked = gate();
  site.pages.a = (_, response) => asked.open(response);
  const response = await asked.opened;
  expect(await registry.remove(site.at("a"))).toBe(true);
  response.end(JSON.stringify(HOTELS));
  const seen = site.requests.length;
  await eventually(() => expect(site.requests.length).toBeGreaterThan(seen + 2));
  expect((await registry.search()).totalSize).toBe(1);
});

test("entries record lint findings and signatures", async () => {
  const key = await generateSigningKey();
  const signed = await signCard(HOTELS, key);
  const { registry } = await registryOf(
    {
      signed,
      changed: { ...signed, name: "Changed" },
      untagged: cardOf("Untagged", "No tags", { tags: undefined }),
    },
    { trust: await publicKeys(key) },
  );
  expect((await registry.search()).agents).toMatchObject([
    { signature: "verified" },
    { signature: "unverified" },
    { signature: "unsigned", problems: [{ path: "skills[0].tags" }] },
  ]);
});

test("the catalogue outlives its process, with one entry for every spelling of an agent", async () => {
  const store = join(tempFolder(), "registry.db");
  const { url } = await startServer({ run() {} });
  const first = await startRegistry({ store, agents: [url, `${url}/`, url.replace("http://", " ")] });
  const entry = await first.add(`${url}/.well-known/agent-card.json`);
  await first.close();
  const second = await startRegistry({ store });
  expect((await second.search("test")).agents).toEqual([entry]);
  expect([await second.remove(entry.cardUrl), await second.remove(url)]).toEqual([true, false]);
  await second.close();
  expect((await (await startRegistry({ store })).search()).agents).toEqual([]);
});

test("a file that holds something else is refused", async () => {
  const [tasks, text] = ["tasks.db", "notes.txt"].map((name) => join(tempFolder(), name));
  await (await sqliteStore(tasks)).close();
  writeFileSync(text, "Not a database, and long enough to tell");
  await expect(startRegistry({ store: tasks })).rejects.toThrow("holds something else");
  await expect(startRegistry({ store: text })).rejects.toThrow("not a database");
});

test("changes need credentials, and searches do not", async () => {
  const site = await startSite({ hotels: HOTELS });
  const registry = await startRegistry({ auth, allow: [site.host] });
  const anyone = await connectRegistry(registry.url);
  const stranger = await connectRegistry(registry.url, { credentials: { apiKey: "wrong" } });
  const alice = await asAlice(registry);
  expect(await alice.add(site.at("hotels"))).toMatchObject({ name: "Hotels", reachable: true });
  for (const caller of [anyone, stranger])
    for (const change of [caller.add, caller.remove])
      await expect(change(site.at("hotels"))).rejects.toMatchObject({ code: "UNAUTHENTICATED" });
  expect(names(await anyone.search())).toEqual(["Hotels"]);
  expect(await alice.remove(site.at("hotels"))).toBe(true);
  await expect((await asAlice(await startRegistry())).add(site.at("hotels"))).rejects.toThrow(
    "only answers searches",
  );
});

test("a URL from the network passes the address guard at every hop", async () => {
  const hidden = await startSite({ hotels: HOTELS });
  const allowed = await startSite({ away: redirectTo(hidden.at("hotels")) });
  const own = await startSite({ away: redirectTo(hidden.at("hotels")) });
  const registry = await startRegistry({ auth, allow: [allowed.host] });
  const alice = await asAlice(registry);
  for (const url of [hidden.at("hotels"), hidden.host.replace("127.0.0.1", "localhost"), allowed.at("away")])
    await expect(alice.add(url)).rejects.toThrow("not a public address");
  await expect(alice.add(`ftp://${allowed.host}`)).rejects.toThrow("http or https");
  await expect(alice.add(`http://me:secret@${allowed.host}`)).rejects.toThrow("password");
  await expect(alice.add(`${allowed.at("away")}?key=secret`)).rejects.toThrow("cannot have a query");
  expect((await alice.search()).totalSize).toBe(0);
  expect(await registry.add(own.at("away"))).toMatchObject({ reachable: false });
  expect([own.requests.length, hidden.requests.length]).toEqual([1, 0]);
});

test("both cards show the public URL, whether or not a proxy takes its path off", async () => {
  const publicUrl = "https://example.com/agents";
  const { url } = await startRegistry({ auth, publicUrl });
  for (const base of ["", "/agents"])
    for (const path of ["", "/admin"]) {
      const card = await (
        await fetch(`${url}${base}${path}/.well-known/agent-card.json`, { headers: { "a2a-version": "1.0" } })
      ).json();
      expect(card.supportedInterfaces[0].url).toBe(publicUrl + path);
    }
});

test("on loopback, a request under another host's name is refused", async () => {
  const { url } = await startRegistry();
  const response = await new Promise((resolve) =>
    get(`${url}/.well-known/agent-card.json`, { headers: { host: "example.com" } }, resolve),
  );
  expect(response.resume().statusCode).toBe(403);
});
