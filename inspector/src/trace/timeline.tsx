// A task's states, chunks and requests on a time axis.

import type { ComponentChildren, JSX } from "preact";
import { useEffect } from "preact/hooks";
import { isActive, isPaused } from "../../../src/protocol/states.ts";
import { STATE_TONES } from "../controls/notices.tsx";
import { duration, stateName } from "../format.ts";
import { repaint, useRepaint } from "../state/repaint.ts";
import type { Tracked } from "../state/tasks.ts";
import { exchanges } from "../state/traffic.ts";
import { type Span, timeScale } from "./scale.ts";

/** Marks closer than one part in this many of the axis are drawn as one. */
const RESOLUTION = 160;
const MAX_BARS = 300;
const TICK_MS = 100;

const percent = (place: number): string => `${(place * 100).toFixed(2)}%`;

function Lane({
  name,
  total,
  children,
}: {
  name: string;
  total: string;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <li>
      <span>{name}</span>
      <span class="lane">{children}</span>
      <small>{total}</small>
    </li>
  );
}

/** A task's course, as far as the inspector has seen it. */
export function Timeline({ tracked: { task, states, chunks } }: { tracked: Tracked }): JSX.Element {
  useRepaint();
  const calls = exchanges.filter(({ subject }) => subject?.taskId === task.id);
  const isRunning = isActive(task.status.state) && calls.some(({ open }) => open);
  useEffect(() => {
    const timer = isRunning ? setInterval(repaint, TICK_MS) : undefined;
    return () => clearInterval(timer);
  }, [isRunning]);

  const from = Math.min(states[0]?.at ?? Infinity, calls[0]?.request.at ?? Infinity);
  const to = isRunning ? Date.now() : Math.max(states.at(-1)?.at ?? from, chunks.at(-1) ?? from);
  const spans = states
    .map(({ state, at }, index) => ({ state, from: at, to: states[index + 1]?.at ?? to }))
    .slice(-MAX_BARS);
  const scale = timeScale(
    { from, to },
    spans.filter(({ state }) => isPaused(state)),
  );
  const bar = (span: Span, look: string, key: number): JSX.Element => {
    const left = scale.place(span.from);
    return (
      <i
        key={key}
        class={look}
        title={
          duration(span.to - span.from) + (look.includes("shortened") ? ", drawn shorter than it was" : "")
        }
        style={{ left: percent(left), width: percent(scale.place(span.to) - left) }}
      />
    );
  };
  const marks = new Set(chunks.map((at) => Math.round(scale.place(at) * RESOLUTION)));

  return (
    <figure class="timeline" aria-label="States over time">
      <ul>
        {[...new Set(spans.map(({ state }) => state))].map((state) => {
          const own = spans.filter((span) => span.state === state);
          const total = own.reduce((sum, span) => sum + span.to - span.from, 0);
          const isPoint = (span: Span): boolean => span === spans.at(-1) && !isActive(state);
          const look = (span: Span): string =>
            `${STATE_TONES[state]} ${isPoint(span) ? "point" : isPaused(state) && scale.shortens(span) ? "shortened" : ""}`;
          return (
            <Lane key={state} name={stateName(state)} total={own.every(isPoint) ? "" : duration(total)}>
              {own.map((span, index) => bar(span, look(span), index))}
            </Lane>
          );
        })}
        {chunks.length > 0 && (
          <Lane name="Chunks" total={chunks.length.toLocaleString("en")}>
            {[...marks].map((mark) => (
              <i key={mark} class="mark" style={{ left: percent(mark / RESOLUTION) }} />
            ))}
          </Lane>
        )}
        {calls.length > 0 && (
          <Lane name="Requests" total={String(calls.length)}>
            {calls
              .slice(-MAX_BARS)
              .map(({ key, request, lastAt, open }) =>
                bar({ from: request.at, to: open ? to : lastAt }, "call", key),
              )}
          </Lane>
        )}
      </ul>
      <div class="axis" aria-hidden="true">
        {[0, 0.25, 0.5, 0.75, 1].map((place) => (
          <small key={place} style={{ left: percent(place) }}>
            {place === 0 ? "0" : duration(scale.time(place) - from)}
          </small>
        ))}
      </div>
    </figure>
  );
}
