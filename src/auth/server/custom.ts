import type { SecurityScheme } from "../../protocol/card-types.ts";
import { describeViolations } from "../../protocol/errors.ts";
import type { Incoming } from "../../protocol/incoming.ts";
import { check } from "../../protocol/read.ts";
import type { Eventually } from "./eventually.ts";
import type { VerifierResult } from "./identity.ts";
import { BEARER_CHALLENGE, type Scheme, type SchemeOptions, schemeBasics, verdictOf } from "./scheme.ts";

/** A scheme of your own. */
export interface CustomSchemeOptions extends Omit<SchemeOptions, "description"> {
  /** What the card tells clients to send. */
  card: SecurityScheme;
  verify: (incoming: Omit<Incoming, "setHeader">) => Eventually<VerifierResult>;
  /** For `WWW-Authenticate`. The default is the card's HTTP scheme, or else `Bearer`. */
  challenge?: string;
}

/** Callers are whoever `verify` says, from the call's headers and connection. */
export function customScheme(options: CustomSchemeOptions): Scheme {
  const basics = schemeBasics("customScheme", options, ["card", "verify", "challenge"]);
  const { value: card, violations } = check("SecurityScheme", options.card);
  if (violations) throw new TypeError(`customScheme(): in card, ${describeViolations(violations)}`);
  if (typeof options.verify !== "function") throw new TypeError("customScheme() needs a verify function");
  const http = card.httpAuthSecurityScheme?.scheme;
  const refusal = { refused: "The call has no valid credential" };
  return {
    ...basics,
    // Its verifier may read a cookie.
    ambient: true,
    credential: card.mtlsSecurityScheme ? "certificate" : card.apiKeySecurityScheme ? "key" : "authorization",
    challenge: options.challenge ?? (http ? `${http} realm="a2a"` : BEARER_CHALLENGE),
    wanted: `what the card's scheme "${basics.name}" describes`,
    describe: () => ({ [basics.name]: card }),
    grants: () => true,
    secrets: () => [],
    verify: (incoming) => verdictOf(options.verify(incoming), basics.name, refusal),
  };
}
