// Sends a message, and follows its task until it ends or pauses: by stream, polling or webhook, through outages.

import { invalidResponse } from "../bindings/client-errors.ts";
import { A2AError, quote } from "../protocol/errors.ts";
import { isPaused } from "../protocol/states.ts";
import type {
  Message,
  SendMessageRequest,
  StreamResponse,
  Task,
  TaskPushNotificationConfig,
} from "../protocol/types.ts";
import type { Mailbox } from "../push/receiver.ts";
import { alarmOf } from "./alarm.ts";
import { isPause } from "./catch-up.ts";
import { type Connection, type RequestOptions, WORK_TIMEOUT_MS } from "./connection.ts";
import { checkSendOptions, type SendOptions } from "./options.ts";
import { Progress } from "./progress.ts";
import { backOff, isTransient, millisecondsOr, sleep, startTimer, watchAbort } from "./waits.ts";

/** What a run starts from: a message, or else the id of a task. */
interface RunPlan<Data> {
  readonly options: SendOptions<Data>;
  readonly message?: Message;
  /** The task as the caller last saw it. A pause in it is not the one to wait for. */
  readonly before?: Task;
}

/** Work that yields after each group of events, and so goes no faster than its caller. */
export type Steps<Outcome = void> = AsyncGenerator<void, Outcome>;

const RECONNECT_FOR_MS = 120_000;
const POLL_INTERVAL_MS = 2000;
const WEBHOOK_POLL_INTERVAL_MS = 60_000;
/** How long an old pause is doubted when the agent gives no sign that it will go on, or no way to tell. */
const SHORT_DOUBT_MS = 5000;
/** An agent that sends no snapshot would leave a subscriber waiting on a task that has paused meanwhile. */
const SNAPSHOT_WITHIN_MS = 10_000;
const MAX_STATELESS_POLLS = 5;

/** Whether an error in opening a stream leaves hope for the calls that need none. */
const refusesStream = (error: unknown): boolean =>
  error instanceof A2AError && (error.code === "UNSUPPORTED_OPERATION" || error.code === "METHOD_NOT_FOUND");

/** One turn of one task, from the caller's side. */
export class Run<Data> {
  readonly connection: Connection;
  readonly options: SendOptions<Data>;
  readonly progress: Progress;
  #unsent: Message | undefined;
  #streams: boolean;
  #call: RequestOptions = {};
  /** Until when the pause that was answered is not believed. */
  #doubtUntil: number | undefined;
  /** A message with which the agent closed the task's stream. */
  #lastWord: Message | undefined;

  constructor(connection: Connection, { options, message, before }: RunPlan<Data>) {
    checkSendOptions(options);
    const { wait, webhook } = options;
    this.connection = connection;
    this.options = options;
    this.progress = new Progress(options, () => connection.endpoint.interface.url);
    if (before) this.progress.continues(before);
    this.#unsent = message;
    this.#streams =
      wait === undefined
        ? !(webhook && "open" in webhook) && connection.card.capabilities.streaming === true
        : wait === "stream";
  }

  /** The task's id, once it is known. */
  get taskId(): string | undefined {
    return this.progress.task?.id ?? this.options.taskId;
  }

  /** Takes the turn to its end. After an early return or an abort of `stop`, another call goes on from there. */
  async *steps(stop?: AbortController): Steps {
    const { progress, options } = this;
    const { webhook, headers, extensions, signal } = options;
    if (progress.settled) return;
    if (options.expect?.mediaTypes)
      progress.checkMediaTypes ??= (await import("./expect.ts")).checkMediaTypes;
    const limit = millisecondsOr(0, options.timeout, "timeout");
    const own = stop ?? (limit ? new AbortController() : undefined);

    signal?.throwIfAborted();
    const mailbox = webhook && "open" in webhook ? webhook.open() : undefined;
    const config = webhook && "open" in webhook ? mailbox?.config : webhook;
    const unwatch = own && signal && watchAbort(signal, () => own.abort(signal.reason));
    const timer = limit ? startTimer(() => own?.abort(this.#late(limit)), limit) : undefined;
    this.#call = { headers, extensions, signal: own?.signal ?? signal };
    try {
      const message = this.#unsent;
      this.#unsent = undefined;
      if (message) yield* this.#send(message, config);
      else yield* this.#pickUp(mailbox || !progress.task ? config : undefined);
      if (!progress.settled && options.wait !== false) yield* this.#follow(mailbox);
    } catch (error) {
      const { task } = progress;
      // The caller can pick the task up again.
      if (task && error instanceof A2AError && !error.task && error !== signal?.reason)
        Object.assign(error, { task });
      throw error;
    } finally {
      clearTimeout(timer);
      unwatch?.();
      mailbox?.close();
    }
  }

  #late(limit: number): A2AError {
    const { url } = this.connection.endpoint.interface;
    const advice = this.taskId ? `. It goes on: follow it with agent.task(${quote(this.taskId)})` : "";
    return new A2AError(
      "TIMEOUT",
      `The task at ${url} did not end or pause within ${limit / 1000} s${advice}`,
      { url },
    );
  }

  #get(retries?: number): Promise<Task> {
    const request = { id: this.taskId ?? "", historyLength: this.options.historyLength };
    return this.connection.unary("GetTask", request, { ...this.#call, retries });
  }

  async *#pickUp(config: TaskPushNotificationConfig | undefined): Steps {
    // The webhook comes first, so that nothing happens between the look and the first delivery.
    if (config)
      await this.connection.unary(
        "CreateTaskPushNotificationConfig",
        { ...config, taskId: this.taskId },
        this.#call,
      );
    this.progress.take([{ task: await this.#get() }]);
    yield;
  }

  /** Learns what an answer continues, since some agents show the old pause again before they go on. */
  async #lookBack({ taskId, messageId }: Message): Promise<void> {
    if (!taskId || this.progress.before) return;
    // If the task cannot be read, the send says why.
    const task = await this.connection
      .unary("GetTask", { id: taskId }, { ...this.#call, retries: 0 })
      .catch(() => undefined);
    // A message that is sent again has had its turn, and the pause is its result.
    if (task && !task.history?.some((sent) => sent.messageId === messageId)) this.progress.continues(task);
  }

  async *#send(message: Message, taskPushNotificationConfig: TaskPushNotificationConfig | undefined): Steps {
    const { connection, progress, options } = this;
    const {
      historyLength,
      expect,
      acceptedOutputModes = expect?.mediaTypes,
      requestMetadata: metadata,
    } = options;
    const configuration = {
      acceptedOutputModes: acceptedOutputModes?.slice(),
      historyLength,
      taskPushNotificationConfig,
    };
    const request: SendMessageRequest = { message, configuration, metadata };
    await this.#lookBack(message);
    const answered = progress.oldPause;
    let closed = false;
    if (this.#streams) {
      try {
        let last: StreamResponse | undefined;
        for await (const events of connection.stream("SendStreamingMessage", request, this.#call)) {
          // The snapshot that opens an answer's stream is never a new pause while that stream has more to say.
          const opening = !last && message.taskId ? events[0]?.task?.status : undefined;
          if (opening && isPaused(opening.state)) progress.oldPause = opening;
          last = events.at(-1);
          progress.take(events);
          yield;
          if (progress.settled) return;
        }
        closed = true;
        this.#lastWord = last?.message;
      } catch (error) {
        if (progress.task ? !isTransient(error) : options.wait || !refusesStream(error)) throw error;
        this.#streams = progress.task !== undefined;
      }
    }
    if (!progress.task) {
      request.configuration = { ...configuration, returnImmediately: true };
      progress.take([await connection.unary("SendMessage", request, this.#call)]);
      yield;
    }
    const shown = progress.oldPause && progress.task?.status;
    if (!shown) return;
    const marked = !closed && (shown.timestamp || shown.message?.messageId);
    this.#doubtUntil =
      answered && isPause(shown, answered) ? Date.now() + (marked ? WORK_TIMEOUT_MS : SHORT_DOUBT_MS) : 0;
  }

  /** Follows a subscription for as long as it lasts, and says whether it began with a snapshot. */
  async *#subscribe(id: string): Steps<boolean> {
    const { progress } = this;
    let opened = false;
    try {
      const options = { ...this.#call, retries: 0, openWithinMs: SNAPSHOT_WITHIN_MS };
      for await (const events of this.connection.stream("SubscribeToTask", { id }, options)) {
        // Without a snapshot nobody can tell what was missed, so only polling loses nothing.
        this.#streams = opened ||= events[0]?.task !== undefined;
        if (!opened) break;
        progress.take(events);
        yield;
        if (progress.settled) break;
      }
    } catch (error) {
      if (this.#call.signal?.aborted || !(error instanceof A2AError) || (!isTransient(error) && opened))
        throw error;
      // Agents refuse in many ways to stream a task that has ended. `GetTask` tells the truth.
      this.#streams = isTransient(error);
    }
    return opened;
  }

  /** Ends a turn that shows no new status: with the agent's last message, or with a pause that has stood for long enough. */
  #settlesForLess(): boolean {
    const { progress } = this;
    const believed =
      progress.oldPause !== undefined && Date.now() >= (this.#doubtUntil ?? Number.POSITIVE_INFINITY);
    progress.message = this.#lastWord;
    progress.settled = believed || progress.message !== undefined;
    return progress.settled;
  }

  async *#follow(mailbox: Mailbox | undefined): Steps {
    const { progress, connection, taskId } = this;
    const { signal } = this.#call;
    const { url } = connection.endpoint.interface;
    if (!taskId) throw invalidResponse(url, "a task without an id, which cannot be followed");
    const patience = millisecondsOr(RECONNECT_FOR_MS, connection.options.reconnectFor, "reconnectFor");
    const interval = millisecondsOr(
      mailbox ? WEBHOOK_POLL_INTERVAL_MS : POLL_INTERVAL_MS,
      this.options.pollInterval,
      "pollInterval",
    );
    const alarm = mailbox && alarmOf(mailbox, taskId);
    let lostAt: number | undefined;
    let stateless = 0;
    if (progress.task && !this.#streams)
      await (alarm?.(interval, signal) ?? sleep(backOff(-2, interval), signal));
    for (let waits = 0; ; waits++) {
      const began = Date.now();
      let asked = 0;
      try {
        // A subscription would stay open on a doubted pause, and the doubt would never end.
        const doubts = progress.oldPause !== undefined && this.#doubtUntil !== undefined;
        const streamed = this.#streams && !doubts && !this.#lastWord && (yield* this.#subscribe(taskId));
        if (!streamed) {
          progress.take([{ task: await this.#get(0) }]);
          yield;
        }
        // A stream that lasted was cut by chance. One that ends at once is polling by another name.
        else if (Date.now() - began > POLL_INTERVAL_MS) waits = 0;
        lostAt = undefined;
      } catch (error) {
        lostAt ??= Date.now();
        if (
          !isTransient(error) ||
          signal?.aborted ||
          Date.now() + (error.retryAfterMs ?? 0) - lostAt >= patience
        )
          throw error;
        asked = error.retryAfterMs ?? 0;
      }
      if (progress.settled || (!lostAt && this.#settlesForLess())) return;
      stateless = progress.task?.status.state === "TASK_STATE_UNSPECIFIED" ? stateless + 1 : 0;
      if (stateless > MAX_STATELESS_POLLS) throw invalidResponse(url, "a task whose state stays unknown");
      if (alarm && !lostAt) await alarm(interval, signal);
      else await sleep(Math.max(asked, backOff(waits, lostAt ? POLL_INTERVAL_MS : interval)), signal);
    }
  }
}
