// Steps: work whose result is saved, so that a turn that runs again does not do it twice.

import { hash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { StepContext, StepOptions } from "../agent/running-task.ts";
import { copyJson } from "../protocol/content.ts";
import { toMilliseconds } from "../protocol/duration.ts";
import { quote } from "../protocol/errors.ts";
import { parseOwn } from "../protocol/json.ts";
import { refuseUnknownKeys } from "../protocol/option-names.ts";
import type { Span } from "./step-scope.ts";
import type { Turn } from "./turn.ts";

const MAX_RETRY_DELAY_MS = 60_000;

/** A step was used wrongly. The message holds nothing but the step's name, so the caller may read it. */
export class StepMistake extends TypeError {}

/** Part of the stored format. */
interface SavedStep {
  readonly turn: number;
  /** The artifact updates that the step made. */
  readonly wrote?: readonly Span[];
  readonly result?: unknown;
}

/** Refuses what JSON would turn into something else, so that a result means the same on every run. */
function refuseLossy(this: Record<string, unknown>, key: string, value: unknown): unknown {
  const type = typeof value;
  const lost = type === "function" || type === "symbol" || (type === "number" && !Number.isFinite(value));
  // A Buffer has been through its `toJSON` by now.
  if (lost || ArrayBuffer.isView(this[key]) || value instanceof Error)
    throw new TypeError("JSON cannot hold it");
  return value;
}

/** Throws unless `name` can name a step, and is not among the `used` ones. */
export function checkStepName({ runtime }: Turn, name: string, used: { has(name: string): boolean }): void {
  const { idLength } = runtime.limits;
  if (typeof name !== "string" || name === "" || name.length > idLength)
    throw new TypeError(`A step's name is 1 to ${idLength} characters of text, not ${quote(name)}`);
  if (used.has(name))
    throw new StepMistake(
      `The step name ${quote(name)} is used twice in one run. Give each step its own name`,
    );
}

/** A value that was meant otherwise would let a step act twice, or not be tried again. */
function checkOptions(options: StepOptions, where: string): void {
  refuseUnknownKeys(options, ["once", "retries", "retryDelay"], where);
  const { once = "turn", retries = 0 } = options;
  if (once !== "turn" && once !== "task")
    throw new TypeError(`${where}: once must be "turn" or "task", not ${quote(once)}`);
  if (typeof retries !== "number" || !(retries >= 0))
    throw new TypeError(`${where}: retries must be a number from 0, not ${quote(retries)}`);
}

/** Commits what a step came to. */
export async function saveStep(turn: Turn, name: string, key: string, saved: object): Promise<void> {
  const { journal, notes, runtime } = turn;
  turn.checkOpen();
  const json = JSON.stringify(saved);
  if (Buffer.byteLength(json) > runtime.limits.bytes) {
    throw new StepMistake(
      `The result of the step ${quote(name)} is past the limit of ${runtime.limits.bytes} bytes`,
    );
  }
  journal.saveStep(key, json);
  if (notes.cuts || notes.children) {
    // A turn that gets further each time is not what crashes its process.
    notes.cuts = undefined;
    journal.saveNotes(JSON.stringify(notes));
  }
  await journal.durable();
  turn.checkOpen();
}

/** The steps of one run of a turn. */
export class Steps {
  readonly #turn: Turn;
  readonly #used = new Set<string>();

  constructor(turn: Turn) {
    this.#turn = turn;
  }

  async run(name: string, work: (step: StepContext) => unknown, options: StepOptions = {}): Promise<unknown> {
    const turn = this.#turn;
    const { journal, notes, runtime, artifacts } = turn;
    turn.checkOpen();
    checkStepName(turn, name, this.#used);
    if (typeof work !== "function") throw new TypeError(`The step ${quote(name)} needs a function to run`);
    checkOptions(options, `The step ${quote(name)}`);
    this.#used.add(name);

    const spansTurns = options.once === "task";
    const key = `${spansTurns ? "task" : notes.turn}:${name}`;
    const mayBeSaved = turn.isRerun || (spansTurns && notes.turn > 1);
    const json = mayBeSaved ? await runtime.store.step(journal.home, journal.id, key) : undefined;
    turn.checkOpen();
    if (json !== undefined) {
      const saved = parseOwn<SavedStep>(json);
      if (saved.turn === notes.turn) artifacts.keep(saved.wrote ?? []);
      return saved.result;
    }

    // On Node 20 a scope slows every promise of the process, so only work that can run twice gets one.
    const scope = turn.agent.resumable || options.retries ? artifacts.scope(key) : undefined;
    const scoped: typeof work = scope ? (step) => scope.run(() => work(step)) : work;
    const result = this.#asJson(name, await this.#attempt(key, scoped, options));
    const saved: SavedStep = { turn: notes.turn, wrote: scope?.spans, result };
    await saveStep(turn, name, key, saved);
    return result;
  }

  async #attempt(key: string, work: (step: StepContext) => unknown, options: StepOptions): Promise<unknown> {
    const turn = this.#turn;
    const { retries = 0, retryDelay = 1000 } = options;
    const firstDelay = toMilliseconds(retryDelay, "retryDelay");
    const { signal } = turn;
    const idempotencyKey = hash("sha256", `${turn.journal.id}:${key}`).slice(0, 32);
    for (let failures = 0; ; failures++) {
      try {
        return await work({ idempotencyKey, signal });
      } catch (error) {
        if (!(failures < retries) || signal.aborted) throw error;
        turn.runtime.logger.warn(
          { err: error, taskId: turn.journal.id, step: key },
          "A step failed, and will be tried again",
        );
        const delay = Math.min(firstDelay * 2 ** failures, Math.max(firstDelay, MAX_RETRY_DELAY_MS));
        await sleep(delay, undefined, { signal }).catch(() => {});
        turn.checkOpen();
      }
    }
  }

  #asJson(name: string, result: unknown): unknown {
    try {
      JSON.stringify(result, refuseLossy);
      return copyJson(result);
    } catch (cause) {
      const advice = "Return plain objects, lists, text, numbers, booleans or null";
      throw new StepMistake(`The result of the step ${quote(name)} is not JSON. ${advice}`, { cause });
    }
  }
}
