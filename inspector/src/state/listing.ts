// A list that an agent gives a page at a time.

import { useEffect, useRef, useState } from "preact/hooks";
import type { Failure } from "../../../src/inspector/api.ts";
import type { Outcome } from "./backend.ts";

/** One page, or all so far. */
export interface ListPage<Item> {
  items: readonly Item[];
  nextPageToken: string;
  totalSize: number;
}

/** What has been loaded, and how to load more. */
export interface Listing<Item> {
  /** Absent until the first page comes. */
  list?: ListPage<Item>;
  error?: Failure;
  loading: boolean;
  refresh(): void;
  more(): void;
}

/** Loads the first page now, and again whenever one of `filters` changes. */
export function useListing<Item>(
  fetchPage: (pageToken: string | undefined, signal: AbortSignal) => Promise<Outcome<ListPage<Item>>>,
  filters: readonly unknown[],
): Listing<Item> {
  const [state, setState] = useState<Pick<Listing<Item>, "list" | "error" | "loading">>({ loading: true });
  const pending = useRef<AbortController>();
  async function load(before?: ListPage<Item>): Promise<void> {
    pending.current?.abort();
    pending.current = new AbortController();
    const { signal } = pending.current;
    setState(({ list }) => ({ list, loading: true }));
    const { result, error } = await fetchPage(before?.nextPageToken, signal);
    if (signal.aborted) return;
    setState({
      loading: false,
      error,
      list: result ? { ...result, items: [...(before?.items ?? []), ...result.items] } : before,
    });
  }
  useEffect(() => {
    void load();
    return () => pending.current?.abort();
  }, [...filters]);
  return { ...state, refresh: () => void load(), more: () => void load(state.list) };
}
