// The `Authorization` header's own schemes (§4.5.3).

import { quote } from "../../protocol/errors.ts";
import type { Eventually } from "./eventually.ts";
import { type Holders, secretCheck } from "./holders.ts";
import type { VerifierResult } from "./identity.ts";
import {
  authorization,
  BEARER_CHALLENGE,
  described,
  type Scheme,
  type SchemeOptions,
  schemeBasics,
} from "./scheme.ts";

/** Give `tokens` or `verify`. */
export interface BearerOptions extends SchemeOptions {
  tokens?: Holders;
  verify?: (token: string) => Eventually<VerifierResult>;
  /** A hint for the card, such as `"JWT"`. */
  format?: string;
}

/** Callers send `Authorization: Bearer`, with a token that is listed or that `verify` knows. */
export function bearer(options: BearerOptions): Scheme {
  const basics = schemeBasics("bearer", options, ["tokens", "verify", "format"]);
  const { check, ...known } = secretCheck({
    factory: "bearer",
    option: "tokens",
    issuer: basics.name,
    holders: options.tokens,
    verify: options.verify,
    refusal: { refused: "The token is not valid" },
  });
  const format = options.format === undefined ? {} : { bearerFormat: options.format };
  return {
    ...basics,
    ...known,
    credential: "authorization",
    challenge: BEARER_CHALLENGE,
    wanted: "a bearer token",
    describe: () => ({
      [basics.name]: { httpAuthSecurityScheme: { ...described(options), scheme: "Bearer", ...format } },
    }),
    verify(incoming) {
      const token = authorization(incoming, "bearer");
      return token === undefined ? undefined : check(token);
    },
  };
}

/** Give `users` or `verify`. */
export interface BasicOptions extends SchemeOptions {
  users?: Holders;
  verify?: (username: string, password: string) => Eventually<VerifierResult>;
}

/** Text in NFC. No language has over 30 accents in a row (UAX #15), and sorting more takes their square. */
const composed = (text: string): string => (/\p{M}{31}/u.test(text) ? text : text.normalize());

/** Callers send `Authorization: Basic`, with a user name and a password in UTF-8 (RFC 7617). */
export function basic(options: BasicOptions): Scheme {
  const basics = schemeBasics("basic", options, ["users", "verify"]);
  const { verify } = options;
  const { check, ...known } = secretCheck({
    factory: "basic",
    option: "users",
    issuer: basics.name,
    holders: options.users,
    verify:
      verify &&
      ((pair) => {
        const colon = pair.indexOf(":");
        return colon > 0 && verify(pair.slice(0, colon), pair.slice(colon + 1));
      }),
    refusal: { refused: "The user name or the password is wrong" },
    credentialOf(id, password) {
      if (id.includes(":")) throw new TypeError(`basic(): the user name ${quote(id)} cannot hold a colon`);
      return composed(`${id}:${password}`);
    },
  });
  return {
    ...basics,
    ...known,
    credential: "authorization",
    ambient: true,
    challenge: 'Basic realm="a2a", charset="UTF-8"',
    wanted: "a user name and a password",
    describe: () => ({
      [basics.name]: { httpAuthSecurityScheme: { ...described(options), scheme: "Basic" } },
    }),
    verify(incoming) {
      const encoded = authorization(incoming, "basic");
      return encoded === undefined ? undefined : check(composed(Buffer.from(encoded, "base64").toString()));
    },
  };
}
