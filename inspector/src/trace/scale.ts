// The time axis of a task.

/** A stretch of time. */
export interface Span {
  readonly from: number;
  readonly to: number;
}

/** Between times, and places from 0 to 1. */
export interface Scale {
  place(time: number): number;
  time(place: number): number;
  /** Whether a pause is drawn shorter than it was. */
  shortens(pause: Span): boolean;
}

/** No pause is drawn longer than this share of the rest. */
const PAUSE_SHARE = 0.2;

/** A scale that is linear but for long pauses: a person takes seconds to answer, and the work around that matters more. */
export function timeScale({ from, to }: Span, pauses: readonly Span[]): Scale {
  const length = (span: Span): number => span.to - span.from;
  const busy = Math.max(1, to - from - pauses.reduce((sum, pause) => sum + length(pause), 0));
  const drawn = (pause: Span): number => Math.min(length(pause), busy * PAUSE_SHARE);
  const whole = busy + pauses.reduce((sum, pause) => sum + drawn(pause), 0);
  const knots: [time: number, place: number][] = [[from, 0]];
  let saved = 0;
  for (const pause of pauses) {
    knots.push([pause.from, (pause.from - from - saved) / whole]);
    saved += length(pause) - drawn(pause);
    knots.push([pause.to, (pause.to - from - saved) / whole]);
  }
  knots.push([Math.max(to, from + 1), 1]);
  const along =
    (given: 0 | 1, wanted: 0 | 1) =>
    (value: number): number => {
      const index = knots.findLastIndex((knot) => knot[given] <= value);
      const [before = [from, 0], after] = [knots[Math.max(0, index)], knots[index + 1]];
      if (!after || index < 0) return before[wanted];
      return (
        before[wanted] +
        ((value - before[given]) / (after[given] - before[given])) * (after[wanted] - before[wanted])
      );
    };
  return { place: along(0, 1), time: along(1, 0), shortens: (pause) => drawn(pause) < length(pause) };
}
