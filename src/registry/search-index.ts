// An inverted index in memory. A search adds up numbers by slot, and touches only the entries on its page.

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
const TIER = 2 ** 28;
const [FREE, REACHABLE, UNREACHABLE] = [0, 1, 2];

/** The entries that hold one key, in no order: a slot, its weight, the next slot, and so on. */
type Postings = number[];

// No word holds a colon, so these keys are no terms.
const tagKey = (tag: string): string => `tag:${folded(tag)}`;
const skillKey = (id: string): string => `skill:${folded(id)}`;
const TYPE = "type:";

/** The `count` least numbers, in order. Once it holds enough, most others cost one comparison. */
function least(numbers: Float64Array, count: number): Float64Array {
  const kept = new Float64Array(Math.min(numbers.length, 2 * count + 64));
  let size = 0;
  let bar = Number.POSITIVE_INFINITY;
  for (let index = 0; index < numbers.length; index++) {
    const number = numbers[index] ?? bar;
    if (number >= bar) continue;
    if (size === kept.length) {
      size = count;
      bar = kept.sort()[count - 1] ?? bar;
    }
    kept[size++] = number;
  }
  return kept.subarray(0, size).sort().subarray(0, count);
}

/** Finds entries, each of which is held under its URL. */
export class SearchIndex {
  readonly #slots = new Map<string, number>();
  readonly #held: ({ entry: RegistryEntry; weights: Map<string, number> } | undefined)[] = [];
  readonly #tiers = new Uint8Array(MAX_ENTRIES);
  readonly #free: number[] = [];
  readonly #postings = new Map<string, Postings>();
  /** The media types that have postings. */
  readonly #types = new Set<string>();

  get size(): number {
    return this.#slots.size;
  }

  /** Adds a listing, or replaces the one under this URL. */
  set(url: string, { entry, terms, mediaTypes }: Listing): void {
    const slot = this.#slots.get(url) ?? this.#free.pop() ?? this.#held.length;
    // Parley's own default takes any type, which would make most agents a match for every search by type.
    const types = mediaTypes.filter((type) => type !== "*/*" && type !== "*").map((type) => TYPE + type);
    const filters = [...entry.tags.map(tagKey), ...entry.skills.map(({ id }) => skillKey(id)), ...types];
    const weights = new Map([...terms, ...filters.map((key) => [key, 1] as const)]);
    this.#post(slot, weights);
    this.#slots.set(url, slot);
    this.#held[slot] = { entry, weights };
    this.#tiers[slot] = entry.reachable ? REACHABLE : UNREACHABLE;
  }

  delete(url: string): void {
    const slot = this.#slots.get(url);
    if (slot === undefined) return;
    this.#post(slot, new Map());
    this.#slots.delete(url);
    this.#held[slot] = undefined;
    this.#tiers[slot] = FREE;
    this.#free.push(slot);
  }

  /** `search` must have passed its schema. */
  search(search: RegistrySearch): RegistryPage {
    const { pageSize = DEFAULT_PAGE_SIZE, pageToken = 0 } = search;
    const ranks = this.#rank(search);
    const start = Number(pageToken);
    const agents: RegistryEntry[] = [];
    let length = 0;
    for (const rank of least(ranks, start + pageSize).subarray(start)) {
      const entry = this.#held[rank % MAX_ENTRIES]?.entry;
      if (entry) agents.push(entry);
      length += JSON.stringify(entry).length;
      if (length > FULL_PAGE_LENGTH) break;
    }
    const end = start + agents.length;
    return { agents, nextPageToken: end < ranks.length ? String(end) : "", totalSize: ranks.length };
  }

  /** Changes only the postings that differ. After most refreshes, none do. */
  #post(slot: number, weights: ReadonlyMap<string, number>): void {
    const before = this.#held[slot]?.weights;
    for (const [key, weight] of before ?? []) {
      if (weights.get(key) === weight) continue;
      const postings = this.#postings.get(key) ?? [];
      postings.splice(
        postings.findIndex((value, index) => value === slot && index % 2 === 0),
        2,
      );
      if (postings.length > 0) continue;
      this.#postings.delete(key);
      this.#types.delete(key);
    }
    for (const [key, weight] of weights) {
      if (before?.get(key) === weight) continue;
      if (!this.#postings.get(key)?.push(slot, weight)) this.#postings.set(key, [slot, weight]);
      if (key.startsWith(TYPE)) this.#types.add(key);
    }
  }

  /** One number for each match, the least for the best. It holds the tier, the score and the slot. */
  #rank(search: RegistrySearch): Float64Array {
    // No entry has a longer tag, skill or type, and folding can take the square of a text's length.
    const [text, tag, skill, mediaType] = [
      search.query?.trim(),
      search.tag,
      search.skill,
      search.mediaType,
    ].map((given) => given?.slice(0, MAX_QUERY_LENGTH));
    const scores = text ? this.#score(queryTermsOf(text).slice(0, MAX_QUERY_TERMS)) : undefined;
    const tiers = this.#tiers.slice(0, this.#held.length);
    for (const keys of [
      tag && [tagKey(tag)],
      skill && [skillKey(skill)],
      mediaType && this.#typesLike(mediaType),
    ]) {
      if (!keys) continue;
      const has = this.#score(keys);
      for (let slot = 0; slot < tiers.length; slot++) if (has[slot] === 0) tiers[slot] = FREE;
    }
    const ranks = new Float64Array(tiers.length);
    let count = 0;
    for (let slot = 0; slot < tiers.length; slot++) {
      const tier = tiers[slot];
      const score = scores ? scores[slot] : 1;
      if (tier && score) ranks[count++] = (tier * TIER - Math.round(score)) * MAX_ENTRIES + slot;
    }
    return ranks.subarray(0, count);
  }

  /** By slot. It is 0 for an entry that holds none of the keys. */
  #score(keys: readonly string[]): Float64Array {
    const scores = new Float64Array(this.#held.length);
    for (const key of keys) {
      const postings = this.#postings.get(key) ?? [];
      const rarity = 10 * Math.log(1 + (2 * this.size) / postings.length);
      for (let index = 0; index < postings.length; index += 2) {
        const slot = postings[index] ?? 0;
        scores[slot] = (scores[slot] ?? 0) + (postings[index + 1] ?? 0) * rarity;
      }
    }
    return scores;
  }

  /** A wildcard may be on either side. */
  #typesLike(mediaType: string): string[] {
    const wanted = essence(mediaType.slice(0, MAX_QUERY_LENGTH));
    return [...this.#types].filter((key) => {
      const type = key.slice(TYPE.length);
      return matchesMediaType([type], wanted) || matchesMediaType([wanted], type);
    });
  }
}
