import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { count } from "../format.ts";

interface VerbatimProps {
  text: string;
  /** How many characters are shown unasked. */
  limit?: number;
}

/** Text of any length as it is, with a button for the rest of a long one. */
export function Verbatim({ text, limit = 1_000_000 }: VerbatimProps): JSX.Element {
  const [isWhole, setWhole] = useState(false);
  const shown = isWhole ? text : text.slice(0, limit);
  return (
    <span class="verbatim">
      {shown}
      {shown.length < text.length && (
        <button type="button" class="rest" onClick={() => setWhole(true)}>
          {count(text.length - limit, "more character")}
        </button>
      )}
    </span>
  );
}
