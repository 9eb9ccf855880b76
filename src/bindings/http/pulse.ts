// One timer for every open stream and every unfinished body, where a timer each would cost more than a request.

/** The time between two pulses. Proxies commonly drop a connection after 30 or 60 idle seconds. */
export const PULSE_MS = 15_000;

/** Something that is looked at on every pulse. */
export interface Watched {
  /** Its place among the watched, or -1. Only this module sets it. */
  place: number;
  pulse(): void;
}

/** A list, since a `Set` that is added to and deleted from on every request keeps dead requests from dying young. */
const watched: Watched[] = [];
let timer: ReturnType<typeof setInterval> | undefined;

function beat(): void {
  if (watched.length === 0) {
    clearInterval(timer);
    timer = undefined;
  }
  for (const one of [...watched]) if (one.place >= 0) one.pulse();
}

/** Calls `one.pulse()` until `unwatch`. The first call comes at any time within `PULSE_MS`. */
export function watch(one: Watched): void {
  if (one.place < 0) one.place = watched.push(one) - 1;
  if (timer !== undefined) return;
  timer = setInterval(beat, PULSE_MS);
  // On hosts other than Node a timer is a number.
  timer.unref?.();
}

/** Ends the calls. */
export function unwatch(one: Watched): void {
  const last = one.place < 0 ? undefined : watched.pop();
  if (last && last !== one) {
    watched[one.place] = last;
    last.place = one.place;
  }
  one.place = -1;
}
