import { expect, test } from "vitest";
import { Vault } from "./vault.ts";

const [OLD, NEW] = ["o".repeat(32), "n".repeat(32)];
const json = '{"token":"s3cret.value"}';

test("a new key seals, while the old one and no key at all still open", () => {
  const rotated = new Vault([NEW, OLD]);
  expect(rotated.open(new Vault(OLD).seal(json, "row"), "row")).toBe(json);
  expect(rotated.open(new Vault(undefined).seal(json, "row"), "row")).toBe(json);
  expect(new Vault(NEW).open(rotated.seal(json, "row"), "row")).toBe(json);
  expect(() => new Vault(OLD).open(rotated.seal(json, "row"), "row")).toThrow(/no longer lists/);
});

test("a sealed text differs each time, and opens only for its own row", () => {
  const vault = new Vault(NEW);
  expect(vault.seal(json, "row")).not.toBe(vault.seal(json, "row"));
  expect(() => vault.open(vault.seal(json, "row"), "other row")).toThrow(/authenticate/);
});

test("a key saved with a byte order mark and a line end is the same key", () => {
  expect(new Vault(`\uFEFF${NEW}\r\n`).open(new Vault(NEW).seal(json, "row"), "row")).toBe(json);
});

test.each([["hunter2"], [""], [[]], [[NEW, undefined]], [null]])(
  "the key %j is refused without being shown",
  (key) => {
    expect(() => new Vault(key)).toThrow(/^push\.key must be text of at least 32 characters(?!.*hunter2)/);
  },
);
