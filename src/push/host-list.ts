// An operator's list of hosts: names, wildcards, addresses and ranges.

import { isIP, isIPv6 } from "node:net";
import ipaddr from "ipaddr.js";
import { quote } from "../protocol/errors.ts";

/** An IP address of either family. */
export type Address = ipaddr.IPv4 | ipaddr.IPv6;

/** What `localhost` stands for. */
export const LOOPBACK: readonly Address[] = [ipaddr.parse("127.0.0.1"), ipaddr.parse("::1")];

/** A URL's `hostname` without an address's brackets or a name's last dots. */
export function plainHost(hostname: string): string {
  return hostname.replace(/^\[|\]$|(?<!\.)\.+$/g, "");
}

/** The address that a text is, if it is one. An IPv4 address that is written as IPv6 comes back as IPv4. */
export function parseAddress(text: string): Address | undefined {
  return isIP(text) !== 0 && ipaddr.isValid(text) ? ipaddr.process(text) : undefined;
}

/** A list of hosts, made ready for matching. */
export interface HostList {
  hasName(name: string, port: number): boolean;
  hasAddress(address: Address, port: number): boolean;
  /** Whether it holds any address, to which an unlisted name could resolve. */
  readonly hasRanges: boolean;
}

interface Entry {
  readonly name?: string;
  readonly range?: [Address, number];
  readonly port?: number;
}

function readEntry(text: string): Entry[] | undefined {
  if (ipaddr.isValidCIDR(text) && isIP(text.replace(/\/.*/, ""))) return [{ range: ipaddr.parseCIDR(text) }];
  const authority = isIPv6(text) ? `[${text}]` : text;
  if (!/^(?:\*\.)?[^\s/\\?#@*,]+$/.test(authority) || !URL.canParse(`http://${authority}`)) return undefined;
  const name = plainHost(new URL(`http://${authority}`).hostname);
  if (name === "" || name === "*") return undefined;
  const digits = /:(\d+)$/.exec(authority)?.[1];
  const port = digits === undefined ? undefined : Number(digits);
  const address = parseAddress(name);
  const addresses = name === "localhost" ? LOOPBACK : address && [address];
  return (
    addresses?.map((one) => ({ range: [one, one.kind() === "ipv4" ? 32 : 128], port })) ?? [{ name, port }]
  );
}

/** Reads a list. Throws a `TypeError` that names the `option` for an entry that is no host. */
export function hostList(texts: readonly string[], option: string): HostList {
  if (!Array.isArray(texts)) throw new TypeError(`${option} must be a list of hosts, not ${quote(texts)}`);
  const entries = texts.flatMap((text: unknown) => {
    const read = typeof text === "string" && readEntry(text.trim());
    if (read) return read;
    throw new TypeError(
      `${option} holds ${quote(text)}, which is no host. Write it like "hooks.example.com", "*.example.com", "localhost:3000" or "10.0.0.0/8"`,
    );
  });
  const at = (wanted: number): Entry[] => entries.filter(({ port = wanted }) => port === wanted);
  return {
    hasName: (host, port) =>
      at(port).some(({ name }) => (name?.startsWith("*.") ? host.endsWith(name.slice(1)) : name === host)),
    hasAddress: (address, port) =>
      at(port).some(({ range }) => range?.[0].kind() === address.kind() && address.match(range)),
    hasRanges: entries.some(({ range }) => range),
  };
}
