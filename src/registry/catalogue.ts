// The agents that a registry knows: keeps their rows and the index in step, and their cards fresh.

import { setMaxListeners } from "node:events";
import { failureOf } from "../protocol/fetch-bounded.ts";
import type { Logger } from "../protocol/logger.ts";
import { CARD_PATH } from "../protocol/names.ts";
import { AddressRefused } from "../push/address-guard.ts";
import { canonicalUrl, Refused } from "./agent-url.ts";
import type { RegistryEntry, RegistryPage, RegistrySearch } from "./entry.ts";
import { CatalogueFile, type Row } from "./file.ts";
import { emptyListing, unreachable } from "./listing.ts";
import { MAX_ENTRIES, SearchIndex } from "./search-index.ts";
import { type VisitSettings, visit } from "./visit.ts";

const MAX_REFRESHES_AT_ONCE = 64;
/** For a card whose headers say nothing, and the longest wait after a failure. */
const DEFAULT_REFRESH_MS = 5 * 60_000;
const STORE_RETRY_MS = 5000;

/** The options of a catalogue, with their defaults. */
export interface CatalogueSettings extends Omit<VisitSettings, "signal"> {
  readonly store: string;
  readonly refreshMs: { readonly min: number; readonly max: number };
  readonly logger: Logger;
}

function entryOf({ listing, failure, checkedAt }: Row): RegistryEntry {
  const entry = failure ? unreachable(listing.entry, failure.reason) : listing.entry;
  return checkedAt === undefined ? entry : { ...entry, checkedAt: new Date(checkedAt).toISOString() };
}

const unread = (url: string): Row => ({
  trusted: false,
  listing: emptyListing(/\.json$/i.test(url) ? url : url + CARD_PATH),
  failure: { reason: "The card has not been read yet", count: 0 },
  dueAt: 0,
});

/** A registry's agents. */
export class Catalogue {
  readonly #settings: CatalogueSettings;
  readonly #file: CatalogueFile;
  readonly #index = new SearchIndex();
  readonly #closing = new AbortController();
  /** The refreshes under way. One that is taken out of here has been overtaken, and its result is dropped. */
  readonly #refreshes = new Map<string, Promise<void>>();
  #timer: NodeJS.Timeout | undefined;

  constructor(settings: CatalogueSettings) {
    this.#settings = settings;
    this.#file = new CatalogueFile(settings.store);
    setMaxListeners(0, this.#closing.signal);
    for (const url of this.#file.urls()) {
      const row = this.#file.get(url);
      if (row) this.#show(url, row);
    }
  }

  /** Lists the operator's own agents, and starts refreshing. Resolves when the first refreshes have ended. */
  async start(urls: readonly string[]): Promise<void> {
    for (const url of urls) this.#keep(url, { ...this.#rowFor(url), trusted: true, dueAt: 0 }, false);
    this.#schedule();
    await Promise.all(urls.map((url) => this.#refreshes.get(url)));
  }

  search(search: RegistrySearch): RegistryPage {
    return this.#index.search(search);
  }

  /** Reads an agent's card now, and lists it even if that fails. Unless `trusted`, its host must pass the guard. */
  async add(given: string, trusted: boolean): Promise<RegistryEntry> {
    const url = canonicalUrl(given);
    const before = this.#rowFor(url);
    const { row, error } = await this.#read(url, { ...before, trusted: trusted || before.trusted });
    this.#closing.signal.throwIfAborted();
    if (error instanceof AddressRefused && !row.trusted)
      throw new Refused(
        `The URL, or one that it redirects to, ${error.message}. The registry's operator can allow the host`,
      );
    // Meanwhile, others may have taken the last places, or the operator may have named this agent.
    const current = this.#rowFor(url);
    this.#refreshes.delete(url);
    this.#keep(url, { ...row, trusted: row.trusted || current.trusted }, true);
    this.#schedule();
    return entryOf(row);
  }

  /** Takes the URL that an agent was added under, or its entry's `cardUrl`. Says whether it was listed. */
  remove(given: string): boolean {
    const named = canonicalUrl(given);
    const urls = this.#file.get(named)
      ? [named]
      : [named, named + CARD_PATH].flatMap((url) => this.#file.urlsOfCard(url));
    for (const url of urls) {
      this.#file.delete(url);
      this.#index.delete(url);
      this.#refreshes.delete(url);
    }
    this.#schedule();
    return urls.length > 0;
  }

  close(): void {
    if (this.#closing.signal.aborted) return;
    this.#closing.abort(new Error("The registry has closed"));
    clearTimeout(this.#timer);
    this.#refreshes.clear();
    this.#file.close();
  }

  #rowFor(url: string): Row {
    const row = this.#file.get(url);
    if (!row && this.#index.size >= MAX_ENTRIES)
      throw new Refused(`The registry is full, at ${MAX_ENTRIES} agents. Remove one first`);
    return row ?? unread(url);
  }

  #show(url: string, row: Row): void {
    this.#index.set(url, { ...row.listing, entry: entryOf(row) });
  }

  #keep(url: string, row: Row, durable: boolean): void {
    this.#file.put(url, row, durable);
    this.#show(url, row);
  }

  /** The row after one more try, and what that try threw. */
  async #read(url: string, before: Row): Promise<{ row: Row; error?: unknown }> {
    const { allow, refreshMs } = this.#settings;
    const { trusted } = before;
    const timed = (waitMs: number): Pick<Row, "checkedAt" | "dueAt"> => ({
      checkedAt: Date.now(),
      dueAt: Date.now() + Math.min(Math.max(waitMs, refreshMs.min), refreshMs.max),
    });
    try {
      // Trust is in the host that the operator named, and not in wherever that host redirects to.
      const hosts = trusted ? [...allow, new URL(url).host] : allow;
      const settings = { ...this.#settings, allow: hosts, signal: this.#closing.signal };
      const { listing, held, freshMs = DEFAULT_REFRESH_MS } = await visit(url, before.held, settings);
      return { row: { trusted, listing, held, ...timed(freshMs) } };
    } catch (error) {
      const count = (before.failure?.count ?? 0) + 1;
      const waitMs = Math.min(refreshMs.min * 2 ** Math.min(count - 1, 30), DEFAULT_REFRESH_MS);
      const cause = failureOf(error instanceof AggregateError ? error.errors[0] : error);
      const reason = `The card could not be read: ${error instanceof AddressRefused ? "a URL " : ""}${cause}`;
      return { row: { ...before, failure: { reason, count }, ...timed(waitMs) }, error };
    }
  }

  /** Starts the refreshes that are due, as far as there is room, and sets the timer for the next. */
  #schedule(): void {
    clearTimeout(this.#timer);
    for (const [url, dueAt] of this.#file.next(MAX_REFRESHES_AT_ONCE + 1)) {
      if (this.#refreshes.size >= MAX_REFRESHES_AT_ONCE) return;
      if (this.#refreshes.has(url)) continue;
      if (dueAt > Date.now()) {
        this.#wakeIn(Math.min(dueAt - Date.now(), DEFAULT_REFRESH_MS));
        return;
      }
      const refresh: Promise<void> = this.#read(url, this.#rowFor(url)).then(({ row }) => {
        if (this.#refreshes.get(url) !== refresh) return;
        this.#refreshes.delete(url);
        this.#inBackground(() => this.#keep(url, row, false));
      });
      this.#refreshes.set(url, refresh);
    }
  }

  #wakeIn(milliseconds: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#inBackground(), milliseconds).unref();
  }

  /** A full disk must not end the process, or stop searches. */
  #inBackground(work?: () => void): void {
    try {
      work?.();
      this.#schedule();
    } catch (err) {
      this.#settings.logger.error({ err }, "The catalogue's file failed, so refreshes wait");
      this.#wakeIn(STORE_RETRY_MS);
    }
  }
}
