// A server in a process of its own, so that its CPU time is its own.

import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Listening, Setup } from "./servers/child.ts";

/** Which server to run: a file of `servers/`, and how. The store `"sqlite"` is a fresh file. */
export interface Entry extends Setup {
  readonly server: string;
  /** More variables for its process. */
  readonly env?: Readonly<Record<string, string>>;
}

/** A running server. */
export interface Contender extends Listening {
  /** Its CPU time so far in µs, on all threads, or the bytes that it holds after a collection. */
  ask(question: "cpu" | "heap" | "rss"): Promise<number>;
  stop(): Promise<void>;
}

/** A folder on the project's own disk, since the system's temporary one may be in memory. */
function scratchFolder(): string {
  const parent = join(import.meta.dirname, "..", "scratch");
  mkdirSync(parent, { recursive: true });
  return mkdtempSync(join(parent, "bench-"));
}

/** Runs `work` in such a folder, and removes it. */
export async function inScratch<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = scratchFolder();
  return work(folder).finally(() => rmSync(folder, { recursive: true }));
}

const MICROSECONDS_PER_TICK = 10_000;

/** The µs of CPU that a process and its ended children have used. It reads /proc, so it needs Linux. */
export function cpuOfProcess(pid: number | string): number {
  const ticks = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 15);
  return ticks.reduce((sum, each) => sum + Number(each), 0) * MICROSECONDS_PER_TICK;
}

/** Starts a server. `BENCH_NODE_OPTIONS` goes to its Node, as for a profile. */
export async function startContender({ server, env, ...setup }: Entry): Promise<Contender> {
  const folder = scratchFolder();
  const store = setup.store === "sqlite" ? join(folder, "tasks.db") : setup.store;
  const child = fork(
    join(import.meta.dirname, "servers", `${server}.js`),
    [JSON.stringify({ ...setup, store })],
    {
      execArgv: ["--expose-gc", ...(process.env.BENCH_NODE_OPTIONS?.split(" ") ?? [])],
      env: { ...process.env, ...env },
    },
  );
  const exited = once(child, "exit");
  const answer = async <T>(): Promise<T> => {
    const died = exited.then(() => Promise.reject(new Error(`The ${server} server has exited`)));
    return (await Promise.race([once(child, "message"), died]))[0];
  };
  return {
    ...(await answer<Listening>()),
    ask(question) {
      child.send(question);
      return answer();
    },
    async stop() {
      if (child.connected) child.disconnect();
      await exited;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
