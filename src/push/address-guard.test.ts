// Nothing here opens a connection: the guard only judges URLs, with a resolver that answers from a table.

import { describe, expect, test, vi } from "vitest";
import { AddressGuard } from "./address-guard.ts";

const verdict = (url, rules) => new AddressGuard(rules).refusal(new URL(url))?.reason ?? "fine";
const addresses = (url, found, rules) =>
  new AddressGuard({ ...rules, resolve: async () => found }).addresses(new URL(url));

describe("by default", () => {
  test.each([
    ...["127.0.0.1", "127.1", "2130706433", "0x7f000001", "0177.0.0.1", "0x7f.1", "127.0.0.1.", "127.9.9.9"],
    ...["①②⑦.0.0.1", "127。0。0。1", "%31%32%37.0.0.1", "example.com@127.0.0.1", "0", "0.0.0.0"],
    ...["localhost", "LOCALHOST.", "localhost..", "app.localhost", "redis", "db.internal", "printer.local."],
    ...["10.0.0.1", "172.16.0.1", "172.31.255.255", "192.168.1.1", "169.254.1.1", "100.64.0.1", "198.18.0.1"],
    ...["192.0.0.1", "192.0.2.1", "224.0.0.1", "240.0.0.1", "255.255.255.255"],
    ...[
      "[::1]",
      "[0:0:0:0:0:0:0:1]",
      "[::]",
      "[fe80::1]",
      "[fc00::1]",
      "[fd12::1]",
      "[fec0::1]",
      "[ff02::1]",
    ],
    ...[
      "[::ffff:127.0.0.1]",
      "[::ffff:a00:1]",
      "[::127.0.0.1]",
      "[::ffff:0:10.0.0.1]",
      "[64:ff9b::10.0.0.1]",
    ],
    ...["[64:ff9b:1::1]", "[2002:7f00:1::]", "[2001::1]", "[2001:db8::1]", "[100::1]", "[4000::1]"],
  ])("%s is refused from the URL alone", (host) => {
    expect(verdict(`http://${host}/hook`)).toBe("not-public");
  });

  test.each(["example.com", "93.184.216.34", "172.32.0.1", "[2606:2800::1]", "[64:ff9b::93.184.216.34]"])(
    "%s passes",
    (host) => expect(verdict(`https://${host}/hook`)).toBe("fine"),
  );

  test.each(["ftp://example.com", "file:///tmp/x", "ws://example.com", "data:,x"])(
    "%s is not HTTP",
    (url) => {
      expect(verdict(url)).toBe("scheme");
    },
  );

  test.each(["10.0.0.1", "::1", "::ffff:192.168.0.1", "fe80::1%eth0"])(
    "a public name that resolves to %s is refused",
    (address) =>
      expect(addresses("http://a.example", [address])).rejects.toMatchObject({ reason: "not-public" }),
  );

  test("of a name's addresses, only the public ones are given", async () => {
    const found = ["127.0.0.1", "93.184.216.34", "fd00::1", "0x7f.1", "localhost"];
    expect(await addresses("http://a.example", found)).toEqual(["93.184.216.34"]);
  });
});

describe("allow", () => {
  test.each([
    ["localhost", "127.0.0.1:81", "127.0.0.2"],
    ["127.0.0.1", "localhost:81", "[::1]"],
    ["127.0.0.1:81", "127.1:81", "127.0.0.1:82"],
    ["127.0.0.1:80", "127.0.0.1", "127.0.0.1:81"],
    ["::1", "[::1]:81", "127.0.0.1"],
    ["[::1]:81", "[::1]:81", "[::1]"],
    ["10.1.0.0/16", "[::ffff:10.1.2.3]", "10.2.0.1"],
    ["fd00::/8", "[fd12::1]", "[fc00::1]"],
    [" Hooks.Internal. ", "hooks.internal", "a.hooks.internal"],
    ["*.corp.internal", "a.b.corp.internal", "acorp.internal"],
  ])("%j lets in %s and not %s", (entry, inside, outside) => {
    expect(verdict(`http://${inside}`, { allow: [entry] })).toBe("fine");
    expect(verdict(`http://${outside}`, { allow: [entry] })).toBe("not-public");
  });

  test("a listed name may resolve anywhere, and another name only into a listed range", async () => {
    const allow = ["a.example", "10.1.0.0/16"];
    const found = ["10.2.0.1", "10.1.0.1"];
    expect(await addresses("http://a.example", found, { allow })).toEqual(found);
    expect(await addresses("http://billing", found, { allow })).toEqual(["10.1.0.1"]);
  });

  test.each(["", "*", "http://a.example/x", "a.example/x", "10.0.0.0/33", "a b", "a,b", "a:99999", 7])(
    "%j is no entry",
    (entry) =>
      expect(() => new AddressGuard({ allow: [entry] }, "push.")).toThrow(/^push\.allow holds .* no host/),
  );
});

describe("only", () => {
  test("another public host is neither resolved nor given an address", async () => {
    const resolve = vi.fn();
    const guard = new AddressGuard({ only: ["127.0.0.1"], allow: ["a.example"], resolve });
    for (const url of ["https://example.com", "https://a.example", "http://93.184.216.34"]) {
      await expect(guard.addresses(new URL(url))).rejects.toMatchObject({ reason: "unlisted" });
    }
    expect(await guard.addresses(new URL("http://localhost:81"))).toEqual(["127.0.0.1"]);
    expect(resolve).not.toHaveBeenCalled();
  });

  test("listing a name does not let it lead to a private address", async () => {
    await expect(addresses("http://a.example", ["10.0.0.1"], { only: ["a.example"] })).rejects.toThrow(
      /public/,
    );
  });

  test("an empty list lets nothing through", () => {
    expect(verdict("https://example.com", { only: [] })).toBe("unlisted");
  });
});
