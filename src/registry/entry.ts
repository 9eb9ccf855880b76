// What a registry says of an agent, and how it is asked.

import type { CardProblem } from "../card/read/problems.ts";
import type { Verification } from "../card/verify/types.ts";

/** One agent in a registry. Its text is the agent's own, cut to length: the card at `cardUrl` is the authority. */
export interface RegistryEntry {
  cardUrl: string;
  /** Empty until the card has been read once. */
  name: string;
  description: string;
  /** Those of all its skills. */
  tags: string[];
  skills: { id: string; name: string }[];
  /** Whether the last try gave a card. If not, the rest is from the last one that did. */
  reachable: boolean;
  signature: Verification["status"];
  /** Why the card could not be read, and what the linter found in it. */
  problems: Omit<CardProblem, "fix">[];
  /** When the last try was. It is absent before the first. */
  checkedAt?: string;
}

/** What to look for. An entry must meet all that is given. */
export interface RegistrySearch {
  /** Plain words. An entry needs one of them, and ranks higher with more and rarer ones. */
  query?: string;
  tag?: string;
  /** A skill's id. */
  skill?: string;
  /** A type that the agent takes or gives, such as `image/png` or `image/*`. */
  mediaType?: string;
  /** From 1 to 100. The default is 20. */
  pageSize?: number;
  pageToken?: string;
}

/** Entries, the best first. */
export interface RegistryPage {
  agents: RegistryEntry[];
  /** Empty on the last page. */
  nextPageToken: string;
  totalSize: number;
}

/** Where, under a registry's URL, the agent is that adds and removes entries. */
export const ADMIN_PATH = "/admin";

/** The most entries on a page. */
export const MAX_PAGE_SIZE = 100;
