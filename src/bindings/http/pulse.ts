// One timer for every open stream and every unfinished body, where a timer each would cost more than a request.

/** The time between two pulses. Proxies commonly drop a connection after 30 or 60 idle seconds. */
export const PULSE_MS = 15_000;

/** Something that is looked at on every pulse. */
export interface Watched {
  pulse(): void;
}

const watched = new Set<Watched>();
let timer: ReturnType<typeof setInterval> | undefined;

function beat(): void {
  if (watched.size === 0) {
    clearInterval(timer);
    timer = undefined;
  }
  for (const one of watched) one.pulse();
}

/** Calls `one.pulse()` until `unwatch`. The first call comes at any time within `PULSE_MS`. */
export function watch(one: Watched): void {
  watched.add(one);
  if (timer !== undefined) return;
  timer = setInterval(beat, PULSE_MS);
  // On hosts other than Node a timer is a number.
  timer.unref?.();
}

/** Ends the calls. */
export function unwatch(one: Watched): void {
  watched.delete(one);
}
