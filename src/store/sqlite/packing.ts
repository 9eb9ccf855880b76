// Writes cross to the writer's thread as lists of columns, which clone several times faster than objects.

import {
  escapeOther,
  escapeText,
  escapeWebhook,
  type OtherWrite,
  packHome,
  stateNumber,
} from "../columns.ts";
import type { Write } from "../contract.ts";
import type { NewWebhook } from "../webhook-contract.ts";

/** A `TaskWrite`. `null` leaves a column as it is. */
export type PackedTask = readonly [
  kind: "task",
  id: string,
  home: string,
  epoch: number,
  lease: "take" | "release" | null,
  context: string | null,
  fingerprint: string | null,
  seq: number | null,
  eventCount: number,
  events: string,
  state: number,
  outOfBand: number,
  follow: boolean,
  updatedAt: number | null,
  status: string | null,
  notes: string | null,
  history: string | null,
  artifacts: string | null,
  steps: (readonly [key: string, result: string])[] | null,
  webhook: NewWebhook | null,
];

/** Any other `Write`, with its texts escaped and its home packed. */
export type PackedOther = readonly [kind: "other", home: string, write: OtherWrite];

/** Any `Write`. */
export type Packed = PackedTask | PackedOther;

/** A write, ready to be sent. */
export function pack(write: Write): Packed {
  if (write.kind !== "task") return ["other", packHome(write.home), escapeOther(write)];
  const { create, status, events } = write;
  const follow = write.follow === true || write.webhook !== undefined;
  // Nobody else can be following a task that is being made, so the writer would drop these.
  const areFolded = create && !follow && write.artifacts !== undefined;
  return [
    "task",
    write.id,
    packHome(write.home),
    write.epoch,
    write.lease ?? null,
    create ? escapeText(create.contextId) : null,
    create?.fingerprint ?? null,
    write.seq ?? null,
    events.length,
    areFolded ? "" : events.join("\n"),
    stateNumber(write.state),
    write.outOfBand ? 1 : 0,
    follow,
    status?.updatedAt ?? null,
    status?.json ?? null,
    write.notes ?? null,
    write.history ?? null,
    write.artifacts ?? null,
    write.steps?.map(([key, result]) => [escapeText(key), result] as const) ?? null,
    write.webhook ? escapeWebhook(write.webhook) : null,
  ];
}
