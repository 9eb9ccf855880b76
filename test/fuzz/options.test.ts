// A duration or a list of hosts is read, or refused with a TypeError that names its option.

import fc from "fast-check";
import { expect, test } from "vitest";
import { toMilliseconds } from "../../src/protocol/duration.ts";
import { hostList, parseAddress } from "../../src/push/host-list.ts";
import { holds, mutatedJson, mutatedText, valueOrRefusal } from "./mutations.ts";

const orRefusal = (read) =>
  valueOrRefusal(read, (error) => error instanceof TypeError && /^theOption /.test(error.message));

test("durations", () => {
  const valid = fc.constantFrom("30s", "1.5h", "250ms", "90 d");
  return holds(fc.oneof(mutatedText(valid), mutatedJson(valid), fc.double()), (given) => {
    const milliseconds = orRefusal(() => toMilliseconds(given, "theOption"));
    if (milliseconds === undefined) return;
    expect(milliseconds).toBeGreaterThanOrEqual(0);
    expect(typeof given).toMatch(/string|number/);
  });
});

test("lists of hosts", () => {
  const valid = fc.constantFrom(
    "a.example",
    "*.a.example:8443",
    "localhost:3000",
    "10.0.0.0/8",
    "[::1]:80",
    "fd00::/8",
    "::ffff:10.0.0.1",
  );
  const lists = fc.oneof(fc.array(mutatedText(valid), { maxLength: 2 }), mutatedJson(fc.array(valid)));
  return holds(lists, (texts) => {
    const list = orRefusal(() => hostList(texts, "theOption"));
    expect(list?.hasName("unlisted.test", 443)).toBeFalsy();
    expect(list?.hasName("", 443)).toBeFalsy();
    list?.hasAddress(parseAddress("192.0.2.1"), 443);
    list?.hasAddress(parseAddress("2001:db8::1"), 443);
  });
});
