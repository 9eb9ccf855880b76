// Holds a call to the declared schemes, and says why when it fails them.

import { A2AError, quote } from "../../protocol/errors.ts";
import type { Incoming } from "../../protocol/incoming.ts";
import type { Logger } from "../../protocol/logger.ts";
import type { Combination } from "./declaration.ts";
import { andThen } from "./eventually.ts";
import type { Identity } from "./identity.ts";
import { ProviderError } from "./provider.ts";
import { AnswerError, authorization, BEARER_CHALLENGE, type Scheme, type Verdict } from "./scheme.ts";

/** Why a call did not satisfy a scheme. */
interface Miss {
  readonly scheme: Scheme;
  readonly refused?: string;
  readonly lacking?: readonly string[];
  readonly unavailable?: boolean;
}

type Outcome = Identity | Miss;

const RETRY_AFTER_MS = 2000;
/** Strangers decide how often a scheme fails, so they must not decide how fast the log grows. */
const LOG_SPACING_MS = 10_000;

function outcomeOf(scheme: Scheme, verdict: Verdict): Outcome {
  if (!verdict || "refused" in verdict) return { scheme, ...verdict };
  if (scheme.requiredScopes.length === 0) return verdict;
  const lacking = scheme.requiredScopes.filter((scope) => !verdict.caller.scopes.includes(scope));
  return lacking.length === 0 ? verdict : { scheme, lacking };
}

/** Where an error came from, without its message: a verifier's may quote the credential. */
function originOf(error: unknown): { name?: string; at?: string[] } {
  if (!(error instanceof Error)) return {};
  const frames = error.stack?.replace(error.message, "").match(/(?<=^ {4}at ).*/gm) ?? [];
  return { name: error.name, at: frames.slice(0, 3) };
}

/** RFC 6750 §3.1. A client asks its provider for just these scopes, so they are all that the call needs. */
function askForScopes(incoming: Incoming, scopes: readonly string[]): void {
  const scope = [...new Set(scopes)].join(" ");
  incoming.setHeader("www-authenticate", `${BEARER_CHALLENGE}, error="insufficient_scope", scope="${scope}"`);
}

/** The order as given, but a provider is shown a token only after each scheme that can check it here has refused it. */
function inOrderOfTrying(alternatives: readonly Combination[]): Combination[] {
  const discloses = ({ schemes }: Combination): boolean => schemes.some((scheme) => scheme.discloses);
  const end =
    1 +
    alternatives.findLastIndex(
      (one) => !discloses(one) && one.schemes.some(({ credential }) => credential === "authorization"),
    );
  const contested = alternatives.slice(0, end);
  return [
    ...contested.filter((one) => !discloses(one)),
    ...contested.filter(discloses),
    ...alternatives.slice(end),
  ];
}

/** Finds out who calls. */
export class Authenticator {
  readonly #alternatives: readonly Combination[];
  readonly #logger: Logger;
  readonly #quietUntil = new Map<Scheme, number>();

  constructor(alternatives: readonly Combination[], logger: Logger) {
    this.#alternatives = inOrderOfTrying(alternatives);
    this.#logger = logger;
  }

  /**
   * Who the first alternative that the call satisfies says it is, at once if no one has to be asked. Fails with
   * `UNAUTHENTICATED`, `PERMISSION_DENIED` or `UNAVAILABLE`, and sets the challenge.
   */
  identify(incoming: Incoming): Identity | Promise<Identity> {
    return this.#first(incoming, []);
  }

  /** Sets the challenge for a caller who lacks a skill's `scopes`, if it came with a token. */
  challenge(incoming: Incoming, { caller }: Identity, scopes: readonly string[]): void {
    if (authorization(incoming, "bearer") === undefined) return;
    const required = this.#alternatives
      .flatMap(({ schemes: [{ challenge, requiredScopes }] }) =>
        challenge === BEARER_CHALLENGE ? requiredScopes : [],
      )
      .filter((scope) => caller.scopes.includes(scope));
    askForScopes(incoming, [...required, ...scopes]);
  }

  #first(incoming: Incoming, misses: readonly Miss[]): Identity | Promise<Identity> {
    const next = this.#alternatives[misses.length];
    if (!next) throw this.#failure(incoming, misses);
    const [principal, ...others] = next.schemes;
    let outcome = this.#try(principal, incoming);
    for (const other of others) {
      outcome = andThen(outcome, (sofar) =>
        "scheme" in sofar
          ? sofar
          : andThen(this.#try(other, incoming), (also) => ("scheme" in also ? also : sofar)),
      );
    }
    return andThen(outcome, (found) =>
      "scheme" in found ? this.#first(incoming, [...misses, found]) : found,
    );
  }

  #try(scheme: Scheme, incoming: Incoming): Outcome | Promise<Outcome> {
    try {
      const outcome = andThen(scheme.verify(incoming), (verdict) => outcomeOf(scheme, verdict));
      return outcome instanceof Promise ? outcome.catch((error) => this.#thrown(scheme, error)) : outcome;
    } catch (error) {
      return this.#thrown(scheme, error);
    }
  }

  #thrown(scheme: Scheme, error: unknown): Miss {
    const unavailable =
      error instanceof ProviderError || (error instanceof A2AError && error.code === "UNAVAILABLE");
    if (Date.now() >= (this.#quietUntil.get(scheme) ?? 0)) {
      this.#quietUntil.set(scheme, Date.now() + LOG_SPACING_MS);
      const fields = {
        scheme: scheme.name,
        ...(error instanceof ProviderError || error instanceof AnswerError
          ? { cause: error.message }
          : originOf(error)),
      };
      if (unavailable) this.#logger.error(fields, "Credentials cannot be checked, so calls get 503");
      else this.#logger.warn(fields, "A verifier failed, so the call gets 401");
    }
    return unavailable ? { scheme, unavailable } : { scheme, refused: "The credential is not valid" };
  }

  #failure(incoming: Incoming, misses: readonly Miss[]): A2AError {
    // The credential may well be good, so a 401 would make its holder throw it away.
    if (misses.some(({ unavailable }) => unavailable)) {
      return new A2AError("UNAVAILABLE", "The credential cannot be checked just now. Try again shortly", {
        retryAfterMs: RETRY_AFTER_MS,
      });
    }
    const { scheme, lacking } = misses.find((miss) => miss.lacking) ?? {};
    if (scheme && lacking) {
      if (scheme.challenge === BEARER_CHALLENGE) askForScopes(incoming, scheme.requiredScopes);
      return new A2AError(
        "PERMISSION_DENIED",
        `This agent needs the scope ${lacking.map(quote).join(" and ")}`,
      );
    }
    const challenges = misses.map(({ scheme: { challenge }, refused }) =>
      refused && challenge === BEARER_CHALLENGE ? `${challenge}, error="invalid_token"` : challenge,
    );
    incoming.setHeader("www-authenticate", [...new Set(challenges)].join(", "));
    const reasons = new Set(misses.flatMap(({ refused }) => refused ?? []));
    const ways = this.#alternatives.map(({ schemes }) => schemes.map(({ wanted }) => wanted).join(" with "));
    const why = [...reasons].join(". ") || "This agent needs authentication";
    return new A2AError("UNAUTHENTICATED", `${why}. Send ${ways.join(", or ")}`);
  }
}
