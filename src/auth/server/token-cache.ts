// Remembers what became of tokens, so that a known one costs a hash and a look-up.

import { BoundedMap } from "./bounded-map.ts";
import { digestOf } from "./digest.ts";
import type { Identity } from "./identity.ts";
import { ProviderError } from "./provider.ts";
import type { Refusal } from "./scheme.ts";

/** What became of a token. */
export interface Finding {
  readonly verdict: Identity | Refusal;
  /** Whether the verdict still stands. Without it, the verdict is not kept. */
  readonly stands?: () => boolean;
}

const MAX_ACCEPTED = 20_000;
const MAX_REFUSED = 2000;
const MAX_PENDING = 1000;

/** Runs `examine` only for tokens with no standing verdict, and once for calls that bring the same one together. */
export function cachingTokens(
  examine: (token: string) => Promise<Finding>,
): (token: string) => Finding["verdict"] | Promise<Finding["verdict"]> {
  // Kept apart, so that a flood of bad tokens cannot push the good ones out.
  const accepted = new BoundedMap<Finding>(MAX_ACCEPTED);
  const refused = new BoundedMap<Finding>(MAX_REFUSED);
  const pending = new Map<string, Promise<Finding["verdict"]>>();

  async function find(token: string, digest: string): Promise<Finding["verdict"]> {
    try {
      const finding = await examine(token);
      if (finding.stands) ("refused" in finding.verdict ? refused : accepted).set(digest, finding);
      return finding.verdict;
    } finally {
      pending.delete(digest);
    }
  }

  return (token) => {
    const digest = digestOf(token);
    const good = accepted.get(digest);
    if (good?.stands?.()) return good.verdict;
    const bad = refused.get(digest);
    if (bad?.stands?.()) return bad.verdict;
    const underWay = pending.get(digest);
    if (underWay) return underWay;
    if (pending.size >= MAX_PENDING)
      throw new ProviderError(`${MAX_PENDING} tokens are waiting to be checked`);
    const verdict = find(token, digest);
    pending.set(digest, verdict);
    return verdict;
  };
}
