// Turns writes into the parameters of the commit routine.

import { isTerminal } from "../../protocol/states.ts";
import { escapeOther, escapeText, packHome, stateNumber } from "../columns.ts";
import type { Write } from "../contract.ts";
import { COLUMNS } from "./commit-routine.ts";
import { homeKey, keyOf, realmKey } from "./keys.ts";

type Cell = string | number | boolean | undefined;

const TEXT_OID = 25;

/** A `text[]` in Postgres's binary form, which spares both sides escaping every quote of the JSON. */
function textArray(cells: readonly Cell[]): Buffer {
  let size = 20;
  for (const cell of cells) size += 4 + (typeof cell === "string" ? Buffer.byteLength(cell) : 0);
  const buffer = Buffer.allocUnsafe(size);
  let at = 0;
  // The dimensions, whether there may be NULLs, the type, the length and the first index.
  for (const field of [1, 1, TEXT_OID, cells.length, 1]) at = buffer.writeInt32BE(field, at);
  for (const cell of cells) {
    if (typeof cell === "string") {
      const length = buffer.write(cell, at + 4);
      at = buffer.writeInt32BE(length, at) + length;
    } else at = buffer.writeInt32BE(-1, at);
  }
  return buffer;
}

function toArray(type: string, cells: readonly Cell[]): Buffer | string {
  // A place past an array's end is NULL too.
  if (cells.every((cell) => cell === undefined)) return "{}";
  return type === "text" ? textArray(cells) : `{${cells.map((cell) => cell ?? "NULL").join()}}`;
}

function hookOf(write: Write): string | undefined {
  if (write.kind !== "task") return JSON.stringify(escapeOther(write));
  const { id, home, webhook } = write;
  return webhook && hookOf({ kind: "put-webhook", id, home, webhook });
}

/** The values of `COLUMNS`. */
export function pack(writes: readonly Write[]): (Buffer | string)[] {
  const tasks = writes.map((write) => (write.kind === "task" ? write : undefined));
  const ids = writes.map(({ id }) => escapeText(id));
  const homes = writes.map(({ home }) => homeKey(home));
  const places = writes.map((_, index) => index + 1);
  const made = tasks.filter((task) => task?.create !== undefined).filter((task) => task !== undefined);
  const newHomes = [...new Map(made.map(({ home }) => [homeKey(home), home])).values()];
  const steps = tasks.flatMap((task, index) =>
    task?.steps && !isTerminal(task.state)
      ? Array.from(new Map(task.steps), ([key, result]) => ({ place: index + 1, key, result }))
      : [],
  );
  const columns: Record<keyof typeof COLUMNS, readonly Cell[]> = {
    ids,
    homes,
    epochs: tasks.map((task) => task?.epoch),
    takes: tasks.map((task) => task?.lease && task.lease === "take"),
    contexts: tasks.map((task) => task?.create && escapeText(task.create.contextId)),
    fingerprints: tasks.map((task) => task?.create?.fingerprint),
    seqs: tasks.map((task) => task?.seq),
    counts: tasks.map((task) => task?.events.length),
    events: tasks.map((task) => task?.events.join("\n")),
    states: tasks.map((task) => task && stateNumber(task.state)),
    out_of_band: tasks.map((task) => task?.outOfBand === true),
    follows: tasks.map((task) => task?.follow === true),
    times: tasks.map((task) => task?.status?.updatedAt),
    statuses: tasks.map((task) => task?.status?.json),
    notes: tasks.map((task) => task?.notes),
    histories: tasks.map((task) => task?.history),
    artifacts: tasks.map((task) => task?.artifacts),
    hooks: writes.map(hookOf),
    new: places.filter((place) => tasks[place - 1]?.create),
    old: places
      .filter((place) => !tasks[place - 1]?.create)
      .sort((a, b) => ((ids[a - 1] ?? "") < (ids[b - 1] ?? "") ? -1 : 1)),
    others: places.filter((place) => !tasks[place - 1]),
    new_homes: newHomes.map(homeKey),
    new_realms: newHomes.map(realmKey),
    new_names: newHomes.map(packHome),
    step_writes: steps.map(({ place }) => place),
    step_keys: steps.map(({ key }) => keyOf(key)),
    step_results: steps.map(({ result }) => result),
  };
  return (Object.keys(COLUMNS) as (keyof typeof COLUMNS)[]).map((name) =>
    toArray(COLUMNS[name], columns[name]),
  );
}
