// An inverted index in memory. A search costs one step for each entry that holds one of its terms.

import { essence, matchesMediaType } from "../protocol/media-types.ts";
import type { RegistryEntry, RegistryPage, RegistrySearch } from "./entry.ts";
import type { Listing } from "./listing.ts";
import { folded, queryTermsOf } from "./words.ts";

/** The most entries that a registry holds. */
export const MAX_ENTRIES = 100_000;

const DEFAULT_PAGE_SIZE = 20;
/** A page ends early past this much JSON, so that large entries cannot make it too large to send. */
const FULL_PAGE_LENGTH = 256 * 1024;
const MAX_QUERY_LENGTH = 1000;
const MAX_QUERY_TERMS = 32;
/** Above any score, so that an agent that answers ranks before every one that does not. */
const REACHABLE = 2 ** 28;

/** The weight of one term, by slot. */
type Postings = Map<number, number>;

const NONE: Postings = new Map();

// No word holds a colon, so these keys are no terms.
const tagKey = (tag: string): string => `tag:${folded(tag)}`;
const skillKey = (id: string): string => `skill:${folded(id)}`;

/** Finds entries, each of which is held under its URL. */
export class SearchIndex {
  readonly #slots = new Map<string, number>();
  readonly #held: ({ entry: RegistryEntry; keys: string[]; mediaTypes: readonly string[] } | undefined)[] =
    [];
  readonly #free: number[] = [];
  readonly #postings = new Map<string, Postings>();

  get size(): number {
    return this.#slots.size;
  }

  /** Adds a listing, or replaces the one under this URL. */
  set(url: string, { entry, terms, mediaTypes }: Listing): void {
    // The slot that this frees is the next to be taken, so an entry keeps its place among equals.
    this.delete(url);
    const slot = this.#free.pop() ?? this.#held.length;
    const filters = [...entry.tags.map(tagKey), ...entry.skills.map(({ id }) => skillKey(id))];
    const weights = new Map([...terms, ...filters.map((key) => [key, 1] as const)]);
    for (const [key, weight] of weights)
      this.#postings.set(key, (this.#postings.get(key) ?? new Map()).set(slot, weight));
    this.#slots.set(url, slot);
    // Parley's own default takes any type, which would make most agents a match for every search by type.
    const named = mediaTypes.filter((type) => type !== "*/*" && type !== "*");
    this.#held[slot] = { entry, keys: [...weights.keys()], mediaTypes: named };
  }

  delete(url: string): void {
    const slot = this.#slots.get(url);
    if (slot === undefined) return;
    for (const key of this.#held[slot]?.keys ?? []) {
      const postings = this.#postings.get(key);
      postings?.delete(slot);
      if (postings?.size === 0) this.#postings.delete(key);
    }
    this.#slots.delete(url);
    this.#held[slot] = undefined;
    this.#free.push(slot);
  }

  /** `search` must have passed its schema. */
  search(search: RegistrySearch): RegistryPage {
    const { query = "", pageSize = DEFAULT_PAGE_SIZE, pageToken } = search;
    const scores = query.trim() ? this.#score(query) : undefined;
    const passes = this.#filter(search);
    // A score and its slot in one number, since a typed array sorts many times faster than a comparator does.
    const ranks = new Float64Array(this.#held.length);
    let totalSize = 0;
    for (let slot = 0; slot < ranks.length; slot++) {
      const entry = this.#held[slot]?.entry;
      const score = scores?.[slot];
      if (!entry || score === 0 || !passes(slot)) continue;
      const rank = Math.round(score ?? 0) + (entry.reachable ? REACHABLE : 0);
      ranks[totalSize++] = (2 * REACHABLE - rank) * MAX_ENTRIES + slot;
    }
    const start = Number(pageToken ?? 0);
    const agents: RegistryEntry[] = [];
    let length = 0;
    for (const rank of ranks
      .subarray(0, totalSize)
      .sort()
      .subarray(start, start + pageSize)) {
      const entry = this.#held[rank % MAX_ENTRIES]?.entry;
      if (entry) agents.push(entry);
      length += JSON.stringify(entry).length;
      if (length > FULL_PAGE_LENGTH) break;
    }
    const end = start + agents.length;
    return { agents, nextPageToken: end < totalSize ? String(end) : "", totalSize };
  }

  #score(query: string): Float64Array {
    const scores = new Float64Array(this.#held.length);
    for (const term of queryTermsOf(query.trim().slice(0, MAX_QUERY_LENGTH)).slice(0, MAX_QUERY_TERMS)) {
      const postings = this.#postings.get(term) ?? NONE;
      const rarity = Math.log(1 + this.#slots.size / postings.size);
      postings.forEach((weight, slot) => {
        scores[slot] = (scores[slot] ?? 0) + 10 * weight * rarity;
      });
    }
    return scores;
  }

  #filter({ tag, skill, mediaType }: RegistrySearch): (slot: number) => boolean {
    const keys = [...(tag ? [tagKey(tag)] : []), ...(skill ? [skillKey(skill)] : [])];
    const required = keys.map((key) => this.#postings.get(key) ?? NONE);
    const wanted = mediaType && essence(mediaType);
    const verdicts = new Map<string, boolean>();
    const fits = (type: string): boolean => {
      const verdict =
        verdicts.get(type) ??
        (matchesMediaType([type], wanted || "") || matchesMediaType([wanted || ""], type));
      verdicts.set(type, verdict);
      return verdict;
    };
    return (slot) =>
      required.every((postings) => postings.has(slot)) &&
      (!wanted || this.#held[slot]?.mediaTypes.some(fits) === true);
  }
}
