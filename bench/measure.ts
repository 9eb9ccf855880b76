// Runs a load against several servers in turn, so that the machine's moods fall on all alike.

import type { Call } from "./calls.ts";
import { Connection } from "./connection.ts";
import { type Contender, type Entry, startContender } from "./contender.ts";
import type { Result } from "./result.ts";

export type { Result };

/** Some lines of the table, by a name for the command line. */
export type Rows = Readonly<Record<string, () => Promise<Result[]>>>;

/** What one round, or the median of several, came to. */
export interface Figures {
  /** The server's µs for each unit of work. */
  readonly cpu: number;
  /** Units a second. */
  readonly rate: number;
  /** The µs that a call took. */
  readonly p50: number;
  readonly p99: number;
}

/** Callers that each make one call after another. */
export interface Callers {
  readonly calls: readonly (() => Promise<number>)[];
  close(): void;
}

const WARM_UPS = 2;
const ROUNDS = 5;
const ROUND_MS = Number(process.env.BENCH_ROUND_MS ?? 1000);

export const durable: Entry = { server: "parley", store: "sqlite" };
export const inMemory: Entry = { server: "parley", store: "memory" };
export const sdk: Entry = { server: "sdk", store: "memory" };

/** The value that this share of the values do not pass. */
export function quantile(values: readonly number[], share = 0.5): number {
  return values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)] ?? Number.NaN;
}

/** Callers that each have a connection. */
export function overHttp(
  call: Call,
  count = 32,
  headers?: Record<string, string>,
): (server: Contender) => Callers {
  return ({ url }) => {
    const connections = Array.from({ length: count }, () => new Connection(url, headers));
    return {
      calls: connections.map((connection) => () => call(connection)),
      close() {
        for (const connection of connections) connection.close();
      },
    };
  };
}

/** Keeps callers busy for a time, or until they have made `maxCalls`. Each makes at least one call. */
export async function round(
  server: Pick<Contender, "ask">,
  callers: Callers,
  milliseconds = ROUND_MS,
  maxCalls = Infinity,
): Promise<Figures> {
  const times: number[] = [];
  let units = 0;
  const before = await server.ask("cpu");
  const start = performance.now();
  const keepCalling = async (call: () => Promise<number>): Promise<void> => {
    let now = performance.now();
    do {
      const done = await call();
      units += done;
      times.push(1000 * (performance.now() - now));
      now = performance.now();
    } while (now - start < milliseconds && times.length + callers.calls.length <= maxCalls);
  };
  await Promise.all(callers.calls.map(keepCalling)).finally(() => callers.close());
  const rate = (1000 * units) / (performance.now() - start);
  return {
    cpu: ((await server.ask("cpu")) - before) / units,
    rate,
    p50: quantile(times),
    p99: quantile(times, 0.99),
  };
}

/** Makes about this many calls, as fast as they go. */
export const fill = (server: Contender, call: Call, count: number): Promise<Figures> =>
  round(server, overHttp(call, Math.min(count, 128))(server), Infinity, count);

/** The median time of `work`, in milliseconds. */
export async function medianMs(work: () => unknown, times = 5): Promise<number> {
  const taken: number[] = [];
  while (taken.length < times) {
    const start = performance.now();
    await work();
    taken.push(performance.now() - start);
  }
  return quantile(taken);
}

/** Runs `work` with these servers, and stops them. */
export async function withServers<const Entries extends readonly Entry[], T>(
  entries: Entries,
  work: (servers: { [Index in keyof Entries]: Contender }) => Promise<T>,
): Promise<T> {
  const servers = await Promise.all(entries.map(startContender));
  try {
    return await work(servers as { [Index in keyof Entries]: Contender });
  } finally {
    await Promise.all(servers.map((server) => server.stop()));
  }
}

/** Each round's figures for each runner, after those that warm it up, as medians. */
export async function alternate<const Runners extends readonly (() => Promise<Figures>)[]>(
  runners: Runners,
): Promise<{ [Index in keyof Runners]: Figures }> {
  const rounds = runners.map((): Figures[] => []);
  for (let count = 0; count < WARM_UPS + ROUNDS; count++) {
    for (const [index, run] of runners.entries()) rounds[index]?.push(await run());
  }
  const medians = rounds.map((all) => {
    const figures = all.slice(WARM_UPS);
    const median = (key: keyof Figures): number => quantile(figures.map((figure) => figure[key]));
    return { cpu: median("cpu"), rate: median("rate"), p50: median("p50"), p99: median("p99") };
  });
  return medians as { [Index in keyof Runners]: Figures };
}

/** The figures of each server under the same load. */
export function compare<const Entries extends readonly Entry[]>(
  entries: Entries,
  open: (server: Contender) => Callers | Promise<Callers>,
): Promise<{ [Index in keyof Entries]: Figures }> {
  return withServers(entries, async (servers) => {
    const figures = await alternate(servers.map((server) => async () => round(server, await open(server))));
    return figures as { [Index in keyof Entries]: Figures };
  });
}

/** The line for CPU time. */
export const cpuLine = (work: string, parley: Figures, peer?: Figures, peerName?: string): Result => ({
  work,
  unit: "µs",
  parley: parley.cpu,
  peer: peer?.cpu,
  peerName,
});
