// Streams change the conversation and the trace in place, and the page catches up a few times a second.

import { signal } from "@preact/signals";

const generation = signal(0);
const SHORTEST_WAIT_MS = 16;

/** Painting takes at most one part in this many of the page's time, however fast events come. */
const SHARE = 4;

let scheduled = false;
let wait = SHORTEST_WAIT_MS;

/** Renders the calling component again after each `repaint`. */
export function useRepaint(): number {
  return generation.value;
}

/** Says that something was changed in place. */
export function repaint(): void {
  if (scheduled) return;
  scheduled = true;
  setTimeout(() => {
    const start = performance.now();
    scheduled = false;
    generation.value++;
    requestAnimationFrame(() => {
      wait = Math.min(1000, Math.max(SHORTEST_WAIT_MS, (performance.now() - start) * (SHARE - 1)));
    });
  }, wait);
}
