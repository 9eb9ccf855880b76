import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { apiKey, generateSigningKey, publicKeys } from "../../src/server/index.ts";
import { tempFolder } from "../servers.ts";
import { cardFor, startParleyAgent, startSite } from "./agents.ts";
import { parley } from "./run.ts";

const CARD = cardFor("https://hotels.example");

function folderWith(card) {
  const cwd = tempFolder();
  writeFileSync(join(cwd, "card.json"), typeof card === "string" ? card : JSON.stringify(card));
  return cwd;
}

test("a host, a card's URL, a path and a file URL give the same card", async () => {
  const site = await startSite((_request, response) => response.end(JSON.stringify(CARD)));
  const cwd = folderWith(`\ufeff${JSON.stringify(CARD, null, 2).replaceAll("\n", "\r\n")}`);
  // A file with the host's name does not take its place.
  writeFileSync(join(cwd, `127.0.0.1:${site.port}`), "{}");
  const file = pathToFileURL(join(cwd, "card.json")).href;
  for (const reference of [`127.0.0.1:${site.port}`, `${site.url}/cards/a.json`, "card.json", file])
    expect((await parley(["card", "get", "-a", reference, "-o", "json"], { cwd })).json()).toEqual(CARD);
  expect(site.requests.map(({ url }) => url)).toEqual(["/.well-known/agent-card.json", "/cards/a.json"]);
  const { field } = await parley(["card", "get", "-a", "card.json"], { cwd });
  expect(["Name", "Signature", "Interface", "Skill"].map(field)).toEqual([
    "Hôtel",
    "absent",
    "JSONRPC 1.0 https://hotels.example",
    "find (Find)",
  ]);
});

test("each way to miss a card has its code and its exit status", async () => {
  const empty = await startSite((_request, response) => response.writeHead(404).end());
  const broken = await startSite((_request, response) => response.end("{"));
  const cut = await startSite((request) => request.socket.destroy());
  for (const [reference, code, status] of [
    [empty.url, "CARD_NOT_FOUND", 3],
    ["gone.json", "CARD_NOT_FOUND", 3],
    [broken.url, "CARD_INVALID", 1],
    [cut.url, "UNREACHABLE", 3],
    ["not a host", "USAGE", 2],
    ["", "USAGE", 2],
  ]) {
    const run = await parley(["card", "get", "-a", reference, "-o", "json"]);
    expect([run.json().error.code, run.status]).toEqual([`A2ACLI_ERR_${code}`, status]);
  }
});

test("--validate fails a card with a fault, and names it", async () => {
  const args = ["card", "get", "-a", "card.json", "--validate"];
  expect((await parley(args, { cwd: folderWith(CARD) })).status).toBe(0);
  const { status, stderr } = await parley(args, { cwd: folderWith({ ...CARD, version: undefined }) });
  expect([status, stderr]).toEqual([1, expect.stringContaining("Fault: version is missing")]);
});

test("a signed card is verified only under --trust", async () => {
  const cwd = tempFolder();
  const signingKey = await generateSigningKey();
  writeFileSync(join(cwd, "ours.json"), JSON.stringify(await publicKeys(signingKey)));
  writeFileSync(join(cwd, "theirs.json"), JSON.stringify(await publicKeys(await generateSigningKey())));
  const { url } = await startParleyAgent({ signingKey });
  const get = (...flags) => parley(["card", "get", "-a", url, ...flags], { cwd });
  expect((await get()).field("Signature")).toMatch(/^unverifiable/);
  expect((await get("--trust", "ours.json")).field("Signature")).toBe(`verified (key ${signingKey.kid})`);
  expect((await get("--trust", url)).field("Signature")).toMatch(/^verified/);
  expect(await get("--trust", "theirs.json")).toMatchObject({ status: 1, stdout: "" });
});

test("the extended card needs credentials", async () => {
  const { url } = await startParleyAgent({
    auth: apiKey({ keys: { alice: "alice-key-0001" } }),
    extendedCard: { description: "For members" },
  });
  const args = ["card", "get", "-a", url, "--extended"];
  expect((await parley(args)).status).toBe(4);
  expect((await parley([...args, "--api-key", "alice-key-0001"])).field("Description")).toBe("For members");
});

test("keys makes a private key, signs a card, and notices a change", async () => {
  const cwd = folderWith(CARD);
  const keys = (...args) => parley(["keys", ...args], { cwd });
  const made = await keys("generate", "--alg", "eddsa");
  const key = readFileSync(join(cwd, "signing-key.json"), "utf8");
  expect(statSync(join(cwd, "signing-key.json")).mode & 0o777).toBe(0o600);
  expect(made.stdout + readFileSync(join(cwd, made.field("Public key")))).not.toContain(JSON.parse(key).d);
  expect((await keys("generate")).stderr).toContain("it exists already");
  expect(readFileSync(join(cwd, "signing-key.json"), "utf8")).toBe(key);

  const signed = (await keys("sign", "card.json", "--key", "signing-key.json")).json();
  const verify = (card) => {
    writeFileSync(join(cwd, "signed.json"), JSON.stringify(card));
    return keys("verify", "signed.json", "--trust", "signing-key.public.json");
  };
  expect((await verify(signed)).field("Signature")).toBe(`verified (key ${made.field("Key ID")})`);
  expect((await verify({ ...signed, name: "Other" })).status).toBe(1);
  expect((await verify(CARD)).stderr).toContain("it is not signed");
});
