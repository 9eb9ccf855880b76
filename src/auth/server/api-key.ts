// API keys (§4.5.2).

import { quote } from "../../protocol/errors.ts";
import type { Incoming } from "../../protocol/incoming.ts";
import type { Eventually } from "./eventually.ts";
import { type Holders, secretCheck } from "./holders.ts";
import type { VerifierResult } from "./identity.ts";
import { described, type Scheme, type SchemeOptions, schemeBasics } from "./scheme.ts";

/** Give `keys` or `verify`, and at most one place. The default place is the header `X-API-Key`. */
export interface ApiKeyOptions extends SchemeOptions {
  keys?: Holders;
  verify?: (key: string) => Eventually<VerifierResult>;
  header?: string;
  /** A query parameter. gRPC has none, and proxies log them. */
  query?: string;
  cookie?: string;
}

const LOCATIONS = ["header", "query", "cookie"] as const;

const READERS = {
  header: (name: string) => {
    const lower = name.toLowerCase();
    return (incoming: Incoming) => incoming.header(lower);
  },
  query: (name: string) => (incoming: Incoming) => incoming.query(name),
  cookie: (name: string) => (incoming: Incoming) =>
    incoming
      .header("cookie")
      ?.split(";")
      .map((pair) => pair.trim())
      .find((pair) => pair.startsWith(`${name}=`))
      ?.slice(name.length + 1)
      .replace(/^"(.*)"$/, "$1"),
};

/** Callers prove who they are with a key in a header, a query parameter or a cookie. */
export function apiKey(options: ApiKeyOptions): Scheme {
  const basics = schemeBasics("apiKey", options, ["keys", "verify", ...LOCATIONS]);
  const [location = "header", second] = LOCATIONS.filter((place) => options[place] !== undefined);
  if (second) throw new TypeError(`apiKey() takes one place for the key, not ${location} and ${second}`);
  const name = options[location] ?? "X-API-Key";
  if (typeof name !== "string" || !/^[\w.-]+$/.test(name))
    throw new TypeError(`apiKey(): ${location} must be a name such as "api-key", not ${quote(name)}`);

  const read = READERS[location](name);
  const { check, ...known } = secretCheck({
    factory: "apiKey",
    option: "keys",
    issuer: basics.name,
    holders: options.keys,
    verify: options.verify,
    refusal: { refused: "The API key is not valid" },
  });
  if (location === "cookie" && known.secrets().some((key) => /[ ",;\\]/.test(key)))
    throw new TypeError(
      "apiKey(): a cookie cannot carry a key with a space, quote, comma, semicolon or backslash",
    );
  return {
    ...basics,
    ...known,
    credential: "key",
    ambient: location === "cookie",
    challenge: `ApiKey realm="a2a", in="${location}", name="${name}"`,
    wanted: `an API key in the ${location === "query" ? "query parameter" : location} ${name}`,
    describe: () => ({ [basics.name]: { apiKeySecurityScheme: { ...described(options), location, name } } }),
    verify(incoming) {
      const key = read(incoming);
      return key ? check(key) : undefined;
    },
  };
}

/**
 * The scheme that `PARLEY_API_KEYS=alice:key1,bob:key2` asks for, or `undefined` when the variable is unset.
 * A name may come twice, during a rotation. No error quotes the text, since any of it may be a key.
 */
export function apiKeysFromEnvironment(text: string | undefined): Scheme | undefined {
  const keys = readApiKeys(text);
  return keys && apiKey({ keys });
}

/** The keys in the text of `PARLEY_API_KEYS`, by their holders. */
export function readApiKeys(text: string | undefined): Record<string, string[]> | undefined {
  if (text === undefined) return undefined;
  // `docker run --env-file` leaves the quotes on a value.
  const entries = text
    .trim()
    .replace(/^(["'])(.*)\1$/s, "$2")
    .split(/[,\r\n]/)
    .filter((entry) => entry.trim() !== "");
  const form = "It takes the form alice:key1,bob:key2";
  if (entries.length === 0) throw new TypeError(`PARLEY_API_KEYS is set, but holds no key. ${form}`);
  const keys = new Map<string, string[]>();
  for (const [index, entry] of entries.entries()) {
    const [, id, key] = /^([^:]+):\s*(\S+)$/.exec(entry.trim()) ?? [];
    if (id === undefined || key === undefined)
      throw new TypeError(`Entry ${index + 1} of PARLEY_API_KEYS is not one name and one key. ${form}`);
    keys.set(id.trim(), [...(keys.get(id.trim()) ?? []), key]);
  }
  return Object.fromEntries(keys);
}
