// Every kind of store, and writes to try on them.

import { join } from "node:path";
import { onTestFinished } from "vitest";
import { newId } from "../src/protocol/ids.ts";
import type { Home, ListQuery, Store, TaskWrite } from "../src/store/contract.ts";
import { memoryStore } from "../src/store/memory.ts";
import { postgresStore } from "../src/store/postgres/store.ts";
import { sqliteStore } from "../src/store/sqlite/store.ts";
import { freshPostgres, postgresUrl } from "./postgres.ts";
import { tempFolder } from "./servers.ts";

/** Closes the store when the test ends. */
export async function closedAfterTest(opening: Store | Promise<Store>): Promise<Store> {
  const store = await opening;
  onTestFinished(() => store.close());
  return store;
}

/** A kind of store. */
interface StoreKind {
  readonly name: string;
  /** Makes an empty store for this test. Each call of the result opens it, as another node would. */
  make(): () => Promise<Store>;
}

const postgres: StoreKind = {
  name: "Postgres",
  make() {
    const url = freshPostgres();
    return () => closedAfterTest(postgresStore(url));
  },
};

/** The kinds of store. Call it at the top of a test file. */
export function storeKinds(): StoreKind[] {
  return [
    {
      name: "memory",
      make() {
        const store = memoryStore();
        return async () => store;
      },
    },
    {
      name: "SQLite",
      make() {
        const file = join(tempFolder(), "tasks.db");
        return () => closedAfterTest(sqliteStore(file));
      },
    },
    ...(postgresUrl ? [postgres] : []),
  ];
}

export const alice: Home = { agent: "hotels", tenant: "", owner: "alice" };
export const bob: Home = { ...alice, owner: "bob" };

/** Text that drivers, array literals and separators get wrong. */
export const AWKWARD = "a\0b \ud800 \udc00 🚀 \\u0000 \"'{,}\n\r\t\x1f%_* NULL";

/** Every task, whole. */
export const everything: ListQuery = { limit: 100, maxSize: 1e9, history: true, artifacts: true };

/** A status of that time. */
export const at = (updatedAt: number) => ({ json: `{"at":${updatedAt}}`, updatedAt });

/** Makes a task of Alice's and takes its lease, which leaves it at epoch 1. */
export function creation(fields: Partial<TaskWrite> = {}): TaskWrite {
  return {
    kind: "task",
    id: newId(),
    home: alice,
    epoch: 0,
    seq: 0,
    lease: "take",
    create: { contextId: "trip" },
    state: "TASK_STATE_SUBMITTED",
    status: at(Date.now()),
    history: '["hello"]',
    events: [],
    ...fields,
  };
}

/** A write by the holder of a task that `creation` made. */
export function change({ id, home }: TaskWrite, fields: Partial<TaskWrite> = {}): TaskWrite {
  return { kind: "task", id, home, epoch: 1, state: "TASK_STATE_WORKING", events: [], ...fields };
}

/** Completes and folds a task that `creation` made. */
export function completion(task: TaskWrite, fields: Partial<TaskWrite> = {}): TaskWrite {
  return change(task, {
    state: "TASK_STATE_COMPLETED",
    lease: "release",
    status: at(Date.now()),
    artifacts: '["result"]',
    events: ['"end"'],
    ...fields,
  });
}
