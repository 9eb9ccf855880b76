// Names may be too long for an index, so the tables know them by 128 bits of a hash.

import { hash } from "node:crypto";
import { escapeText, packHome } from "../columns.ts";
import type { Home, Scope } from "../contract.ts";

/** The key of a text, which Postgres reads as a uuid. */
export function keyOf(text: string): string {
  return hash("sha256", escapeText(text)).slice(0, 32);
}

const MAX_REMEMBERED_HOMES = 10_000;
const homeKeys = new Map<string, string>();

/** A row of `homes`. */
export function homeKey(home: Home): string {
  const packed = packHome(home);
  let key = homeKeys.get(packed);
  if (key === undefined) {
    key = keyOf(packed);
    if (homeKeys.size === MAX_REMEMBERED_HOMES) homeKeys.clear();
    homeKeys.set(packed, key);
  }
  return key;
}

/** What the homes of one agent and tenant have in common. */
export function realmKey({ agent, tenant }: Home | Scope): string {
  return homeKey({ agent, tenant, owner: "" });
}

/** A scope as parameters: its realm, and its homes unless it has them all. */
export function scopeKeys(scope: Scope): [realm: string, homes: string[] | null] {
  const { agent, tenant, owners } = scope;
  const homes =
    owners === "all" ? null : [...new Set(owners)].map((owner) => homeKey({ agent, tenant, owner }));
  return [realmKey(scope), homes];
}
