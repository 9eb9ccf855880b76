// Decides which hosts a URL from someone else may lead to, against server-side request forgery (§13.2).

import ipaddr from "ipaddr.js";
import { type Address, type HostList, hostList, LOOPBACK, parseAddress, plainHost } from "./host-list.ts";
import { askDns, askSystem, type Resolver } from "./resolvers.ts";

/**
 * Which hosts may be dialled. An entry is a name, `*.name`, an address or a CIDR range. A name or an address may
 * have a port.
 */
export interface AddressRules {
  /** Hosts that may be dialled although they are not public. */
  allow?: readonly string[];
  /** No other host is dialled, or even resolved. A name here must still be public, unless `allow` covers it. */
  only?: readonly string[];
  /** Gives the addresses of a name, in place of DNS. */
  resolve?: Resolver;
}

/** A URL that the rules do not let anyone dial. The message reads on from "the URL". */
export class AddressRefused extends Error {
  override readonly name = "AddressRefused";
  /** `"unlisted"` is a host that only `only` stands against. */
  readonly reason: "scheme" | "not-public" | "unlisted";

  constructor(reason: AddressRefused["reason"], message: string) {
    super(message);
    this.reason = reason;
  }
}

const GLOBAL_UNICAST = ipaddr.IPv6.parseCIDR("2000::/3");
const NAT64 = ipaddr.IPv6.parseCIDR("64:ff9b::/96");
/** A name of one label, or under a domain that is set aside for private networks. */
const PRIVATE_NAME = /^[^.]*$|\.(?:internal|local|localdomain|home\.arpa)$/;

function isPublic(address: Address): boolean {
  if (address instanceof ipaddr.IPv4) return address.range() === "unicast";
  // On a network without IPv4, this is how every IPv4 host is reached.
  if (address.match(NAT64)) return isPublic(ipaddr.fromByteArray(address.toByteArray().slice(12)));
  return address.match(GLOBAL_UNICAST) && address.range() === "unicast";
}

/** The addresses that a host stands for without DNS: itself, or loopback for `localhost` (RFC 6761). */
function shownAddresses(host: string): readonly Address[] | undefined {
  if (host === "localhost" || host.endsWith(".localhost")) return LOOPBACK;
  const address = parseAddress(host);
  return address && [address];
}

const portOf = (url: URL): number => Number(url.port || (url.protocol === "https:" ? 443 : 80));

/** Lets through public addresses, and what the rules add. */
export class AddressGuard {
  readonly #allow: HostList;
  readonly #only: HostList | undefined;
  readonly #resolve: Resolver | undefined;

  /** Throws a `TypeError` for an entry that is no host. `where` is put before the option's name in it. */
  constructor({ allow = [], only, resolve }: AddressRules = {}, where = "") {
    this.#allow = hostList(allow, `${where}allow`);
    this.#only = only === undefined ? undefined : hostList(only, `${where}only`);
    this.#resolve = resolve;
  }

  /** Why a URL may not be dialled, as far as the URL itself shows. Nothing is resolved. */
  refusal(url: URL): AddressRefused | undefined {
    if (url.protocol !== "http:" && url.protocol !== "https:") {
      return new AddressRefused("scheme", "must begin with http:// or https://");
    }
    // The URL parser has already turned every spelling of an address into the usual one.
    const host = plainHost(url.hostname);
    const port = portOf(url);
    const shown = shownAddresses(host);
    const mayBeAllowed = (): boolean => this.#allow.hasName(host, port) || this.#allow.hasRanges;
    if (
      shown
        ? !shown.some((one) => this.#permits(host, one, port))
        : PRIVATE_NAME.test(host) && !mayBeAllowed()
    ) {
      return new AddressRefused("not-public", `names ${url.host}, which is not a public address`);
    }
    const only = this.#only;
    return !only || only.hasName(host, port) || shown?.some((one) => only.hasAddress(one, port))
      ? undefined
      : new AddressRefused("unlisted", `names ${url.host}, which is not among the hosts that may be called`);
  }

  /** The addresses at which a URL may be dialled: at least one. Connect to these, and never resolve it again. */
  async addresses(url: URL): Promise<string[]> {
    const refusal = this.refusal(url);
    if (refusal) throw refusal;
    const host = plainHost(url.hostname);
    const port = portOf(url);
    const resolve = this.#resolve ?? (this.#allow.hasName(host, port) ? askSystem : askDns);
    const found = shownAddresses(host) ?? (await resolve(host)).flatMap((text) => parseAddress(text) ?? []);
    const permitted = found.filter((address) => this.#permits(host, address, port));
    if (permitted.length > 0) return permitted.map(String);
    if (found.length === 0) throw new Error(`${host} has no address`);
    throw new AddressRefused("not-public", `names ${url.host}, which does not resolve to a public address`);
  }

  #permits(host: string, address: Address, port: number): boolean {
    return (
      isPublic(address) ||
      this.#allow.hasName(host, port) ||
      this.#allow.hasAddress(address, port) ||
      this.#only?.hasAddress(address, port) === true
    );
  }
}
