// The options that concern cards.

import type { Caller } from "../agent/running-task.ts";
import { type CheckedKey, readSigningKeys, type SigningKeys } from "../card/sign.ts";
import type { AgentCard } from "../protocol/card-types.ts";
import { type Duration, toMilliseconds } from "../protocol/duration.ts";
import { quote } from "../protocol/errors.ts";
import { isObject } from "../protocol/json.ts";
import type { AccessOptions } from "./access/options.ts";

/** The fields of an extended card that take the place of the public card's. Addresses and security stay the server's. */
export type CardChanges = Partial<
  Omit<AgentCard, "supportedInterfaces" | "securitySchemes" | "securityRequirements" | "signatures">
>;

/** Who asks for an extended card. */
export interface ExtendedCardRequest {
  /** A copy of the public card, as this caller's tenant has it. */
  readonly card: AgentCard;
  readonly caller: Caller;
  readonly tenant: string | undefined;
  /** The agent's id. */
  readonly agent: string;
}

/** The options that concern cards. */
export interface CardOptions {
  /** How long a caller may keep a card. The default is 5 minutes. */
  cardMaxAge?: Duration;
  /** Signs every card: a private JWK, several during a rotation, or the text of a key file. */
  signingKey?: SigningKeys | string;
  /** What authenticated callers see in place of the public card, the same for all or by caller. */
  extendedCard?: CardChanges | ((request: ExtendedCardRequest) => CardChanges | Promise<CardChanges>);
}

/** The keys of `CardOptions`. */
export const CARD_KEYS: readonly (keyof CardOptions)[] = ["cardMaxAge", "signingKey", "extendedCard"];

/** The options, checked and with their defaults. */
export interface CardSettings extends Pick<CardOptions, "extendedCard"> {
  /** In seconds. */
  readonly maxAge: number;
  /** None when cards are not signed. */
  readonly keys: readonly CheckedKey[];
}

/** Throws a `TypeError` that names the option which is wrong. */
export async function readCardOptions(options: CardOptions & AccessOptions): Promise<CardSettings> {
  const { cardMaxAge = "5m", signingKey, extendedCard, auth = "none" } = options;
  const maxAge = toMilliseconds(cardMaxAge, "cardMaxAge") / 1000;
  if (!Number.isInteger(maxAge)) {
    throw new TypeError(
      `cardMaxAge must come to whole seconds, as "300s" does, not ${quote(cardMaxAge)}. A number is milliseconds`,
    );
  }
  if (extendedCard !== undefined) {
    if (typeof extendedCard !== "function" && !isObject(extendedCard))
      throw new TypeError(`extendedCard must be card fields or a function, not ${quote(extendedCard)}`);
    if (auth === "none")
      throw new TypeError(
        "extendedCard needs a scheme in auth, since only authenticated callers may read it",
      );
  }
  return { maxAge, extendedCard, keys: signingKey === undefined ? [] : await readSigningKeys(signingKey) };
}

/** For a server that others may reach: throws if only a request could tell the URL to sign. */
export function requireUrlToSign({ signingKey, publicUrl }: CardOptions & { publicUrl?: string }): void {
  if (signingKey === undefined || publicUrl !== undefined) return;
  throw new TypeError(
    "signingKey needs publicUrl (--public-url) here. Otherwise a caller's Host header would choose the address that is signed",
  );
}
