// JSON as a tree that folds, and whose protocol fields explain themselves.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { CopyButton } from "../controls/buttons.tsx";
import { Icon } from "../controls/icon.tsx";
import { Paged } from "../controls/page.tsx";
import { Explained } from "../controls/tooltip.tsx";
import { count } from "../format.ts";
import { explainField, type Shape } from "./explain.ts";
import { Verbatim } from "./verbatim.tsx";

const SHORT_STRING = 400;

/** A tree opens by itself down to this many lines. */
const OPEN_LINES = 400;

interface NodeProps {
  name?: string;
  value: unknown;
  /** What holds the value. */
  parent?: Shape;
  shape?: Shape;
  /** The lines that this node may take unasked. */
  room: number;
}

function Scalar({ value }: { value: unknown }): JSX.Element {
  if (typeof value !== "string") return <span class="json-literal">{String(value)}</span>;
  return (
    <span class="json-string">
      <Verbatim text={JSON.stringify(value)} limit={SHORT_STRING} />
    </span>
  );
}

function JsonNode({ name, value, parent, shape: given, room }: NodeProps): JSX.Element {
  const [choice, setChoice] = useState<boolean>();
  const field = name !== undefined && parent ? explainField(parent, name, value) : undefined;
  const shape = given ?? field?.shape;
  const label = name !== undefined && (
    <>
      <span class="json-key">
        {field?.explanation ? <Explained explanation={field.explanation}>{name}</Explained> : name}
      </span>
      {": "}
    </>
  );
  if (typeof value !== "object" || value === null)
    return (
      <div class="json-line">
        {label}
        <Scalar value={value} />
      </div>
    );
  const isList = Array.isArray(value);
  const entries = Object.entries(value);
  const [start, end] = isList ? "[]" : "{}";
  if (entries.length === 0)
    return (
      <div>
        {label}
        {start}
        {end}
      </div>
    );
  const isOpen = choice ?? room >= 1;
  const nested = entries.filter(([, inner]) => typeof inner === "object").length;
  const share = ((choice ? OPEN_LINES : room) - entries.length) / Math.max(1, nested / 2);
  return (
    <div>
      <button
        type="button"
        class="json-toggle"
        aria-expanded={isOpen}
        aria-label={`Fold ${name ?? (isList ? "list" : "object")}`}
        onClick={() => setChoice(!isOpen)}
      >
        <Icon name="chevron" />
      </button>
      {label}
      {start}
      {isOpen ? (
        <div class="json-inside">
          <Paged items={entries}>
            {([key, inner]) =>
              isList ? (
                <JsonNode key={key} value={inner} shape={shape} room={share} />
              ) : (
                <JsonNode key={key} name={key} value={inner} parent={shape} room={share} />
              )
            }
          </Paged>
        </div>
      ) : (
        <span class="json-folded"> {count(entries.length, isList ? "item" : "field")} </span>
      )}
      {end}
    </div>
  );
}

/** Any JSON value. With a `shape`, pointing at a field explains it. */
export function JsonView({ value, shape }: { value: unknown; shape?: Shape }): JSX.Element {
  return (
    <div class="json code">
      <CopyButton label="Copy JSON" text={() => JSON.stringify(value, null, 2)} />
      <JsonNode value={value} shape={shape} room={OPEN_LINES} />
    </div>
  );
}
