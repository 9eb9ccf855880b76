// `task.delegate`. Each message to a child is a step, named by the turn and its place among that turn's messages, so a
// rerun gets the same results in the same order, and a later turn starts from the last.

import type { Delegate, Delegated, DelegateOptions } from "../agent/delegation.ts";
import type { RemoteAgent } from "../client/agent.ts";
import { checkSendOptions } from "../client/options.ts";
import { readResult } from "../client/result.ts";
import type { Child, Delegations } from "../engine/children.ts";
import { Ending } from "../engine/outcomes.ts";
import { checkStepName, StepMistake, saveStep } from "../engine/steps.ts";
import type { Turn } from "../engine/turn.ts";
import { type Content, copyJson, toParts } from "../protocol/content.ts";
import { quote } from "../protocol/errors.ts";
import { parseOwn } from "../protocol/json.ts";
import { refuseUnknownKeys } from "../protocol/option-names.ts";
import { textOf } from "../protocol/parts.ts";
import { isPaused } from "../protocol/states.ts";
import type { Part, Task } from "../protocol/types.ts";
import { addressOf } from "./addresses.ts";
import { exchangeWith, HOPS, type Reply } from "./exchange.ts";

const OPTIONS = ["forward", "skill", "contextId", "acceptedOutputModes", "metadata", "expect", "timeout"];

/** One call of `task.delegate`, and the answers that follow it. */
interface Line<Data> {
  readonly child: Child;
  readonly agent: Delegate;
  readonly options: DelegateOptions<Data>;
  /** The messages of this turn that have been answered. */
  count: number;
  /** The key of the latest result, and the question in it. */
  last?: string;
  question?: string;
}

/** A misspelt option would let through what it was meant to keep out. */
function checkArguments(where: string, agent: Delegate, options: DelegateOptions): void {
  if (!agent || agent instanceof Promise)
    throw new TypeError(`${where} needs an agent's URL, its card, or what \`await connect(url)\` gives`);
  refuseUnknownKeys(options, OPTIONS, where);
  const { forward = false, ...sending } = options;
  if (![true, false, "progress", "artifacts"].includes(forward))
    throw new TypeError(`${where}: forward must be true, "progress" or "artifacts", not ${quote(forward)}`);
  checkSendOptions(sending);
}

/** The children whose questions stand word for word in the parent's own. */
function quotedIn(said: string, lines: readonly Line<unknown>[]): Child[] {
  // One question may be a part of another.
  const questions = [...new Set(lines.flatMap(({ question }) => question ?? []))].sort(
    (a, b) => b.length - a.length,
  );
  let rest = said;
  return questions.flatMap((question) => {
    const askers = lines.filter((line) => line.question === question).map(({ child }) => child);
    const pieces = rest.split(question);
    const times = pieces.length - 1;
    rest = pieces.join("\0");
    if (times === 0 || times >= askers.length || said === question) return askers.slice(0, times);
    throw new StepMistake(
      `The delegations ${askers.map(({ name }) => quote(name)).join(" and ")} ask the same, so it is not clear whose question was passed on. Return its passUp()`,
    );
  });
}

/** The `Delegations` of one run of a turn. */
export class TurnDelegations implements Delegations {
  readonly #turn: Turn;
  readonly #connect: (child: Child, given: Delegate) => Promise<RemoteAgent>;
  readonly #lines = new Map<string, Line<unknown>>();
  readonly #passedUp = new Map<Ending, Child>();
  readonly #underWay = new Set<Promise<unknown>>();
  readonly #stop = new AbortController();

  constructor(turn: Turn, connect: (child: Child, given: Delegate) => Promise<RemoteAgent>) {
    this.#turn = turn;
    this.#connect = connect;
  }

  async delegate<Data>(
    name: string,
    agent: Delegate,
    content: Content,
    options: DelegateOptions<Data> = {},
  ): Promise<Delegated<Data>> {
    const turn = this.#turn;
    const { notes, runtime } = turn;
    turn.checkOpen();
    checkStepName(turn, name, this.#lines);
    checkArguments(`The delegation ${quote(name)}`, agent, options);
    const parts = toParts(content, runtime.limits);
    notes.children ??= [];
    let child = notes.children.find((known) => known.name === name);
    if (!child) {
      child = { name, agent: copyJson(addressOf(agent)) as Child["agent"] };
      notes.children.push(child);
    }
    const line: Line<Data> = { child, agent, options, count: 0 };
    this.#lines.set(name, line);

    const earlier = child.last === undefined ? undefined : await this.#load(child.last);
    const isCarriedOver = child.sending !== undefined && child.sending.turn < notes.turn;
    const key = this.#nextKey(line);
    const saved = await this.#saved(key);
    if (saved) return this.#result(line, key, saved);
    if (earlier && child.last && !child.asked && !isCarriedOver)
      return this.#result(line, child.last, earlier);
    if (!earlier) return this.#send(line, key, parts);
    return this.#send(
      line,
      key,
      child.asked ? turn.message.parts : parts,
      child.asked ? earlier.task : undefined,
    );
  }

  atPause(pause: Ending): Child[] {
    const passedUp = this.#passedUp.get(pause);
    const asked = passedUp ? [passedUp] : quotedIn(textOf(pause.parts ?? []), [...this.#lines.values()]);
    return (this.#turn.notes.children ?? []).map((child) => ({
      ...child,
      last: this.#lines.get(child.name)?.last ?? child.last,
      asked: asked.includes(child) || undefined,
    }));
  }

  stop(): Promise<unknown> {
    this.#stop.abort();
    return Promise.allSettled(this.#underWay);
  }

  #nextKey(line: Line<unknown>): string {
    return `child:${this.#turn.notes.turn}.${line.count++}:${line.child.name}`;
  }

  async #load(key: string): Promise<Reply | undefined> {
    const { runtime, journal } = this.#turn;
    const json = await runtime.store.step(journal.home, journal.id, key);
    return json === undefined ? undefined : parseOwn<Reply>(json);
  }

  async #saved(key: string): Promise<Reply | undefined> {
    return this.#turn.isRerun ? this.#load(key) : undefined;
  }

  /** One more than the hops by which this turn's message came. */
  #hops(): number {
    const { notes, runtime } = this.#turn;
    const sent = notes.metadata?.[HOPS];
    const hops = (typeof sent === "number" && sent > 0 ? sent : 0) + 1;
    if (hops <= runtime.limits.hops) return hops;
    throw new StepMistake(
      `The work has been handed on ${runtime.limits.hops} times, which is the limit. The agents may be calling each other in a loop`,
    );
  }

  async #send<Data>(line: Line<Data>, key: string, parts: Part[], before?: Task): Promise<Delegated<Data>> {
    const turn = this.#turn;
    const { child, agent, options } = line;
    const hops = this.#hops();
    line.question = undefined;
    const remote = await this.#connect(child, agent);
    const work = exchangeWith({
      turn,
      child,
      remote,
      parts,
      options,
      hops,
      before,
      stopped: this.#stop.signal,
    });
    this.#underWay.add(work);
    const reply = await work.finally(() => this.#underWay.delete(work));
    child.sending = undefined;
    child.over = !(reply.task && isPaused(reply.task.status.state));
    // The parent may pause while the step is being committed.
    line.last = key;
    await saveStep(turn, child.name, key, reply);
    return this.#result(line, key, reply);
  }

  async #result<Data>(line: Line<Data>, key: string, reply: Reply): Promise<Delegated<Data>> {
    const turn = this.#turn;
    const { child, options } = line;
    line.last = key;
    // The handler gets a copy, since `reply` is needed to answer it.
    const result = await readResult(structuredClone(reply), { expect: options.expect });
    const { question, state, message } = result;
    line.question = question;
    const checkWaits = (method: string): void => {
      if (question !== undefined && line.question !== undefined && line.last === key) return;
      throw new TypeError(
        `${method} is for the open question of a child, and ${quote(child.name)} has none here`,
      );
    };
    const answer = async (content: Content): Promise<Delegated<Data>> => {
      checkWaits("answer");
      line.question = undefined;
      const next = this.#nextKey(line);
      const saved = await this.#saved(next);
      if (saved) return this.#result(line, next, saved);
      return this.#send(line, next, toParts(content, turn.runtime.limits), reply.task);
    };
    const passUp: Delegated["passUp"] = (wording = message?.parts.length ? message.parts : question) => {
      checkWaits("passUp");
      const outcome = state === "TASK_STATE_AUTH_REQUIRED" ? "requireAuth" : "ask";
      const pause = new Ending(outcome, toParts(wording ?? [], turn.runtime.limits));
      this.#passedUp.set(pause, child);
      return turn.made(pause);
    };
    return Object.assign(result, { answer: (content: Content) => turn.track(answer(content)), passUp });
  }
}
