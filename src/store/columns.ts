// How values are spelled in the columns of a SQL store.

import { ENUMS } from "../protocol/fields.ts";
import { parseOwn } from "../protocol/json.ts";
import { isActive, isTerminal } from "../protocol/states.ts";
import type { TaskState } from "../protocol/types.ts";
import type { Home, TaskWrite, Write } from "./contract.ts";
import type { NewWebhook, StoredWebhook } from "./webhook-contract.ts";

/** A state is stored as its protobuf number. */
export function stateNumber(state: TaskState): number {
  return ENUMS.TaskState.indexOf(state);
}

/** The state of a stored number. */
export function stateName(number: number): TaskState {
  return ENUMS.TaskState[number] ?? "TASK_STATE_UNSPECIFIED";
}

/** The numbers of all the states that a stored task can have. */
export const ALL_STATES: readonly number[] = ENUMS.TaskState.slice(1).map(stateNumber);

/** The numbers of the states that hold a lease, as a SQL list. */
export const ACTIVE_STATES = `(${ENUMS.TaskState.filter(isActive).map(stateNumber).join(", ")})`;

/** The numbers of the terminal states, as a SQL list. */
export const TERMINAL_STATES = `(${ENUMS.TaskState.filter(isTerminal).map(stateNumber).join(", ")})`;

/** Someone's text, with JSON's escapes. Drivers cut text at a NUL and replace half a surrogate pair. */
export function escapeText(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

/** The text that `escapeText` was given. */
export function unescapeText(column: string): string {
  return column.includes("\\") ? parseOwn(`"${column}"`) : column;
}

const packedHomes = new WeakMap<Home, string>();

/** A home's three names, one to a line. */
export function packHome(home: Home): string {
  let packed = packedHomes.get(home);
  if (packed === undefined) {
    packed = [home.agent, home.tenant, home.owner].map(escapeText).join("\n");
    packedHomes.set(home, packed);
  }
  return packed;
}

/** The home that `packHome` was given. */
export function unpackHome(packed: string): Home {
  const [agent = "", tenant = "", owner = ""] = packed.split("\n").map(unescapeText);
  return { agent, tenant, owner };
}

/** A webhook with its texts escaped. */
export function escapeWebhook({ id, config, secrets, cursor, pending }: NewWebhook): NewWebhook {
  return {
    id: escapeText(id),
    config: escapeText(config),
    secrets: escapeText(secrets),
    cursor,
    pending: escapeText(pending),
  };
}

type WithoutHome<Each> = Each extends unknown ? Omit<Each, "home"> : never;

/** A write that is no `TaskWrite`, as `escapeOther` gives it. */
export type OtherWrite = WithoutHome<Exclude<Write, TaskWrite>>;

/** Such a write with its texts escaped, and without its home. */
export function escapeOther({ home: _, ...write }: Exclude<Write, TaskWrite>): OtherWrite {
  const id = escapeText(write.id);
  if (write.kind === "put-webhook") return { ...write, id, webhook: escapeWebhook(write.webhook) };
  if (write.kind === "delete-webhook") return { ...write, id, webhookId: escapeText(write.webhookId) };
  if (write.kind === "webhook-progress") return { ...write, id, pending: escapeText(write.pending) };
  return { ...write, id };
}

/** The columns of a claimed webhook. */
export type WebhookRow = [
  taskId: string,
  home: string,
  serial: number | string,
  id: string,
  config: string,
  secrets: string,
  cursor: number | string,
  pending: string,
];

/** The webhook that those columns hold. */
export function toWebhook([
  taskId,
  home,
  serial,
  id,
  config,
  secrets,
  cursor,
  pending,
]: WebhookRow): StoredWebhook {
  return {
    taskId,
    home: unpackHome(home),
    serial: Number(serial),
    id: unescapeText(id),
    config: unescapeText(config),
    secrets: unescapeText(secrets),
    cursor: Number(cursor),
    pending: unescapeText(pending),
  };
}
