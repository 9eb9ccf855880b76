// Reduces a card, whatever its size, to an entry and the terms that find it.

import { lintCard } from "../card/lint.ts";
import type { Verification } from "../card/verify/types.ts";
import type { Discovery } from "../client/discovery/discovery.ts";
import { essence } from "../protocol/media-types.ts";
import type { RegistryEntry } from "./entry.ts";
import { termsOf } from "./words.ts";

/** An entry, and what finds it. */
export interface Listing {
  readonly entry: RegistryEntry;
  /** Each term, and how much it says about the agent. */
  readonly terms: readonly (readonly [term: string, weight: number])[];
  readonly mediaTypes: readonly string[];
}

const MOST = { name: 200, description: 1000, items: 100, problems: 20, terms: 2000 };

const cut = (text: string, length = MOST.name): string =>
  text.length > length ? `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…` : text;

const distinct = (texts: readonly string[]): string[] =>
  [...new Set(texts.map((text) => cut(text)))].slice(0, MOST.items);

/** A term counts once for each kind of field that holds it, so repeating a word wins nothing. */
function weigh(fields: readonly (readonly [weight: number, texts: readonly string[]])[]): Listing["terms"] {
  const weights = new Map<string, number>();
  for (const [weight, texts] of fields) {
    const text = texts.map((text) => cut(text, 4 * MOST.description)).join(" ");
    // "bookHotel" is found by either word, and "GitHub" by itself too.
    const terms = new Set(termsOf(`${text} ${text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")}`));
    // A word says more as one of few.
    const share = weight * (1 + 1 / Math.sqrt(terms.size));
    for (const term of terms)
      if (weights.size < MOST.terms || weights.has(term)) weights.set(term, (weights.get(term) ?? 0) + share);
  }
  return [...weights].map(([term, weight]) => [term, Math.round(100 * Math.log2(1 + weight))]);
}

/** The listing of a card that has just been read. */
export function listingOf(
  { card, json }: Pick<Discovery, "card" | "json">,
  cardUrl: string,
  signature: Verification["status"],
): Listing {
  const skills = card.skills.slice(0, MOST.items);
  const tags = distinct(skills.flatMap(({ tags }) => tags));
  const problems = lintCard(json, cardUrl).slice(0, MOST.problems);
  const modes = skills.flatMap(({ inputModes = [], outputModes = [] }) => [...inputModes, ...outputModes]);
  return {
    entry: {
      cardUrl,
      name: cut(card.name),
      description: cut(card.description, MOST.description),
      tags,
      skills: skills.map(({ id, name }) => ({ id: cut(id), name: cut(name) })),
      reachable: true,
      signature,
      problems: problems.map(({ level, path, message }) => ({
        level,
        path: cut(path),
        message: cut(message),
      })),
    },
    terms: weigh([
      [5, [card.name]],
      [3, tags],
      [3, skills.flatMap(({ id, name }) => [id, name])],
      [2, [card.description, card.provider?.organization ?? ""]],
      [1, skills.flatMap(({ description, examples = [] }) => [description, ...examples])],
    ]),
    mediaTypes: distinct([...card.defaultInputModes, ...card.defaultOutputModes, ...modes].map(essence)),
  };
}

/** The listing of a card that has never been read. */
export function emptyListing(cardUrl: string): Listing {
  const entry = { cardUrl, name: "", description: "", tags: [], skills: [], problems: [] };
  return { entry: { ...entry, reachable: false, signature: "unsigned" }, terms: [], mediaTypes: [] };
}

/** The entry as callers see it, after a try that failed for `reason`. */
export function unreachable(entry: RegistryEntry, reason: string): RegistryEntry {
  const problem = { level: "error", path: "", message: cut(reason, MOST.description) } as const;
  return { ...entry, reachable: false, problems: [problem, ...entry.problems] };
}
