import type { JSX } from "preact";

const CIRCLE = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18Z";

/** Strokes on a grid of 24. */
const PATHS = {
  conversation: "M7 4h10a4 4 0 0 1 4 4v5a4 4 0 0 1-4 4h-6l-5 4v-4.2A4 4 0 0 1 3 13V8a4 4 0 0 1 4-4Z",
  trace: "M3 6h8M8 12h9M14 18h7",
  tasks: "M10 6h11M10 12h11M10 18h11M3 6l1.5 1.5L7 4.5M3 12l1.5 1.5L7 10.5M4 18h2",
  card: "M5 5h14a2 2 0 0 1 2 2v10a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V7a2 2 0 0 1 2-2ZM7 9h3v3H7ZM14 9.5h3M14 12.5h3M7 15.5h6",
  shield: "M12 3l8 3v6c0 4.5-3.5 7.5-8 9-4.5-1.5-8-4.5-8-9V6ZM9 12l2 2 4-4",
  search: "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14ZM16 16l5 5",
  send: "M12 19V5M6 11l6-6 6 6",
  plus: "M12 5v14M5 12h14",
  close: "M6 6l12 12M18 6L6 18",
  check: "M5 13l4 4L19 7",
  chevron: "M9 6l6 6-6 6",
  attach: "M17 8v8a5 5 0 0 1-10 0V6.5a3.3 3.3 0 0 1 6.6 0V15.5a1.6 1.6 0 0 1-3.2 0V8",
  json: "M9 4C6.5 4 6.5 6 6.5 8s-.5 4-3 4c2.5 0 3 2 3 4s0 4 2.5 4M15 4c2.5 0 2.5 2 2.5 4s.5 4 3 4c-2.5 0-3 2-3 4s0 4-2.5 4",
  file: "M7 3h7l5 5v11a2 2 0 0 1-2 2H7a2 2 0 0 1-2-2V5a2 2 0 0 1 2-2ZM14 3v5h5",
  image: "M5 4h14a2 2 0 0 1 2 2v12a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2ZM3 17l6-6 8 9M16 9h.01",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  copy: "M10 8h9a2 2 0 0 1 2 2v9a2 2 0 0 1-2 2h-9a2 2 0 0 1-2-2v-9a2 2 0 0 1 2-2ZM4 16a2 2 0 0 1-1-2V5a2 2 0 0 1 2-2h9a2 2 0 0 1 2 1",
  refresh: "M20 12a8 8 0 1 1-3-6.2L20 8.5M20 3.5v5h-5",
  stop: "M8 6h8a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2H8a2 2 0 0 1-2-2V8a2 2 0 0 1 2-2Z",
  play: "M7 5l12 7-12 7Z",
  dark: "M20 14.5A8.5 8.5 0 1 1 9.5 4 7 7 0 0 0 20 14.5Z",
  light:
    "M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8ZM12 2v2M12 20v2M2 12h2M20 12h2M5 5l1.4 1.4M17.6 17.6L19 19M5 19l1.400-1.4M17.6 6.4L19 5",
  question: `${CIRCLE}M9.5 9.5a2.5 2.5 0 1 1 3.5 2.3c-.7.4-1 .9-1 1.7M12 17h.01`,
  error: `${CIRCLE}M9 9l6 6M15 9l-6 6`,
  passed: `${CIRCLE}M8.5 12.5l2.5 2.5 4.5-5.5`,
  skipped: `${CIRCLE}M8 12h8`,
  warning: "M12 4l9.5 16h-19ZM12 10v4M12 17h.01",
  lock: "M6 11h12v9H6ZM8.5 11V7.5a3.5 3.5 0 0 1 7 0V11",
};

/** The name of an icon. */
export type IconName = keyof typeof PATHS;

/** A picture beside a label. It says nothing to a screen reader. */
export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
