// Which view is open. It is the URL's fragment, so Back and bookmarks work.

import { signal } from "@preact/signals";

const fromUrl = (): string => location.hash.slice(1) || "conversation";

/** The open view's id. */
export const view = signal(fromUrl());

addEventListener("hashchange", () => {
  view.value = fromUrl();
});

/** Opens a view. */
export function show(id: "conversation" | "trace"): void {
  location.hash = id;
  view.value = id;
}
