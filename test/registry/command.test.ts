import { expect, test } from "vitest";
import { parley, startParley } from "../cli/run.ts";
import { cardOf, startSite } from "./cards.ts";

const KEY = "a-key-of-enough-length-for-tests";

test("serve, search, add and remove", { timeout: 120_000 }, async () => {
  const site = await startSite({
    hotels: cardOf("Hotels", "Books hotels"),
    odd: cardOf("Odd\u001b[2J\nTotal: 9", "Is odd"),
  });
  const serving = [
    "registry",
    "serve",
    "--port",
    "0",
    "--agent",
    site.at("hotels"),
    "--allow-host",
    site.host,
  ];
  const server = startParley(serving, { env: { PARLEY_API_KEYS: `alice:${KEY}` } });
  const url = await server.until(/Listening: (\S+)/);
  const registry = (...args) => parley(["registry", ...args, "--registry", url]);

  const refused = await registry("add", site.at("odd"));
  expect([refused.status > 0, refused.stderr]).toEqual([true, expect.stringContaining("--api-key")]);
  const other = await startSite({});
  expect((await registry("add", other.at("a"), "--api-key", KEY)).stderr).toMatch(
    /not a public address.*--allow-host/s,
  );
  const added = await registry("add", site.at("odd"), "--api-key", KEY);
  expect([added.status, added.stdout.includes("\u001b"), added.field("Total")]).toEqual([
    0,
    false,
    undefined,
  ]);
  expect((await registry("search", "a", "hotel", "-o", "json")).json()).toMatchObject({
    agents: [{ cardUrl: site.at("hotels") }],
    totalSize: 1,
  });
  expect((await registry("search", "--page-size", "1")).field("Next page token")).toBe("1");
  expect((await registry("remove", site.at("odd"), "--api-key", KEY)).field("Removed")).toBe("yes");
  server.child.kill("SIGTERM");
  expect((await server.ended).status).toBe(0);
});
