// Two ways to find a name's addresses.

import { Resolver as DnsClient, lookup } from "node:dns/promises";

/** Gives the IP addresses of a host name. */
export type Resolver = (name: string) => Promise<readonly string[]>;

/** Asks the operating system, which also knows the hosts file and the search domains. */
export const askSystem: Resolver = async (name) =>
  (await lookup(name, { all: true })).map(({ address }) => address);

/**
 * A resolver for strangers' names. The system's runs two lookups at a time for the whole process, so two dead
 * name servers would stall every other connection. This one asks DNS without taking a thread, and leaves to
 * `local` only the names that DNS has promptly said it does not know.
 */
export function dnsResolver(client: DnsClient, local: Resolver): Resolver {
  return async (name) => {
    const answers = await Promise.allSettled([client.resolve4(name), client.resolve6(name)]);
    const found = answers.flatMap((answer) => (answer.status === "fulfilled" ? answer.value : []));
    if (found.length > 0) return found;
    for (const answer of answers) {
      if (answer.status === "rejected" && /^E(?:TIMEOUT|SERVFAIL)$/.test(answer.reason.code))
        throw answer.reason;
    }
    return local(name);
  };
}

/** That resolver, on the system's name servers. */
export const askDns: Resolver = dnsResolver(new DnsClient({ timeout: 2000, tries: 2 }), askSystem);
