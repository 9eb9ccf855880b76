// Writes cross to the writer's thread as lists of columns, which clone several times faster than objects.

import { escapeText, stateNumber } from "../columns.ts";
import type { Home, Write } from "../contract.ts";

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
];

/** Any `Write`. */
export type Packed = PackedTask | readonly [kind: "follow", id: string, home: string];

const packedHomes = new WeakMap<Home, string>();

/** A home's three columns, one to a line. */
export function packHome(home: Home): string {
  let packed = packedHomes.get(home);
  if (packed === undefined) {
    packed = [home.agent, home.tenant, home.owner].map(escapeText).join("\n");
    packedHomes.set(home, packed);
  }
  return packed;
}

/** A write, ready to be sent. */
export function pack(write: Write): Packed {
  if (write.kind === "follow") return ["follow", write.id, packHome(write.home)];
  const { create, status, events } = write;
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
    events.join("\n"),
    stateNumber(write.state),
    write.outOfBand ? 1 : 0,
    write.follow === true,
    status?.updatedAt ?? null,
    status?.json ?? null,
    write.notes ?? null,
    write.history ?? null,
    write.artifacts ?? null,
    write.steps?.map(([key, result]) => [escapeText(key), result] as const) ?? null,
  ];
}
