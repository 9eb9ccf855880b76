// Calls to an MCP server's tools, each of which belongs to a task and may outlast a turn.

import {
  type CallToolRequestParams,
  type CallToolResult,
  type Client,
  type ElicitRequestParams,
  type ElicitResult,
  type InputRequiredResult,
  type Progress,
  SdkHttpError,
  type Tool,
} from "@modelcontextprotocol/client";
import type { RunningTask } from "../../agent/running-task.ts";
import { MAX_TIMER_MS } from "../../protocol/duration.ts";
import type { Form } from "./forms.ts";
import { Link, type McpSource } from "./link.ts";

/** Where a call has got to: a result, or a question for which the server holds the call open. */
export type Step = { result: CallToolResult | InputRequiredResult; form?: undefined } | { form: Form };

type Turn = Pick<RunningTask, "id" | "caller" | "tenant" | "signal" | "progress">;

interface Call {
  readonly tool: Tool;
  readonly owner: string;
  readonly stop: AbortController;
  client?: Client;
  /** The turn that waits for the next step. There is none while the task is paused. */
  turn?: { task: Turn; resolve(step: Step): void; reject(error: unknown): void };
  /** Set while a question is open. */
  respond?: (response: ElicitResult) => void;
}

/** How long a call is held open for an answer. Nothing tells an agent that a paused task was cancelled. */
const ANSWER_WITHIN_MS = 600_000;
/** How long a cancelled call is thought able to ask still. */
const LINGER_MS = 60_000;

function describeProgress({ message, progress, total }: Progress): string {
  return message || (total === undefined ? `Progress: ${progress}` : `${progress} of ${total}`);
}

/** The calls that are open on one server. */
export class Calls {
  readonly link: Link;
  readonly #byTask = new Map<string, Call>();
  readonly #cancelled = new Set<Call>();

  constructor(source: McpSource) {
    this.link = new Link(source, (client, params, signal) => this.#ask(client, params, signal));
  }

  /** Calls a tool for a task. */
  start(task: Turn, tool: Tool, params: Omit<CallToolRequestParams, "name">): Promise<Step> {
    const owner = JSON.stringify([task.tenant, task.caller?.issuer, task.caller?.id]);
    const call: Call = { tool, owner, stop: new AbortController() };
    const step = this.#nextStep(task, call);
    this.#byTask.set(task.id, call);
    void this.#send(call, { ...params, name: tool.name })
      .finally(() => this.#byTask.delete(task.id))
      .then(
        (result) => call.turn?.resolve({ result }),
        (error: unknown) => call.turn?.reject(error),
      );
    return step;
  }

  /** Answers the question of a task's call. Gives `undefined` if the server no longer waits for it. */
  respond(task: Turn, response: ElicitResult): Promise<Step> | undefined {
    const call = this.#byTask.get(task.id);
    if (!call?.respond) return undefined;
    const step = this.#nextStep(task, call);
    call.respond(response);
    return step;
  }

  #nextStep(task: Turn, call: Call): Promise<Step> {
    task.signal.throwIfAborted();
    const cancel = (): void => this.#cancel(call);
    task.signal.addEventListener("abort", cancel);
    return new Promise<Step>((resolve, reject) => {
      call.turn = { task, resolve, reject };
    }).finally(() => task.signal.removeEventListener("abort", cancel));
  }

  #cancel(call: Call): void {
    call.stop.abort("The task is over");
    this.#cancelled.add(call);
    setTimeout(() => this.#cancelled.delete(call), LINGER_MS).unref();
  }

  async #send(call: Call, params: CallToolRequestParams, isRetry = false): Promise<CallToolResult> {
    const client = await this.link.client();
    call.client = client;
    try {
      return await client.callTool(params, {
        signal: call.stop.signal,
        // The server's turnTimeout bounds a call, in place of the SDK's minute.
        timeout: MAX_TIMER_MS,
        allowInputRequired: true,
        // The SDK checks a result only against a schema that it holds, and a new connection holds none.
        toolDefinition: call.tool,
        onprogress: (progress) => void call.turn?.task.progress(describeProgress(progress)).catch(() => {}),
      });
    } catch (error) {
      // A server that has restarted refuses the old session, and so has not run the tool. Many say 400 for 404.
      const isStale =
        error instanceof SdkHttpError && [400, 404].includes(error.status) && client.transport?.sessionId;
      if (!isStale || isRetry) throw error;
      call.client = undefined;
      await this.link.drop(client);
      return this.#send(call, params, true);
    }
  }

  /** Such a question does not name its call. It is put only where it cannot be someone else's. */
  async #ask(client: Client, params: ElicitRequestParams, withdrawn: AbortSignal): Promise<ElicitResult> {
    const open = [...this.#byTask.values()].filter((known) => known.client === client);
    const [call, ...others] = open.filter((known) => known.turn);
    const turn = call?.turn;
    // A call that waits for one answer may ask for another meanwhile.
    const strangers = [...open, ...this.#cancelled].filter(
      (old) => old.client === client && old.owner !== call?.owner,
    );
    if (!call || !turn || others.length > 0 || strangers.length > 0 || params.mode === "url")
      throw new Error("The question cannot be put, since it may belong to another call. Try again");
    call.turn = undefined;
    turn.resolve({ form: params });
    return new Promise((resolve) => {
      const settle = (response: ElicitResult): void => {
        clearTimeout(timer);
        withdrawn.removeEventListener("abort", giveUp);
        call.respond = undefined;
        resolve(response);
      };
      const giveUp = (): void => {
        settle({ action: "cancel" });
        this.#cancel(call);
      };
      const timer = setTimeout(giveUp, ANSWER_WITHIN_MS).unref();
      withdrawn.addEventListener("abort", giveUp);
      call.respond = settle;
    });
  }
}
