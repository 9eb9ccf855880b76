// The caller's end of a webhook (§4.3.3, §13.2). It runs wherever `fetch` handlers do.

import type { IncomingMessage, ServerResponse } from "node:http";
import { quote } from "../protocol/errors.ts";
import { newId } from "../protocol/ids.ts";
import { WIRE_LIMITS, type WireLimits } from "../protocol/limits.ts";
import { refuseUnknownKeys } from "../protocol/option-names.ts";
import { parseHttpUrl } from "../protocol/origins.ts";
import type { StreamResponse } from "../protocol/types.ts";
import { DELIVERY_ID_HEADER, TOKEN_HEADERS } from "./headers.ts";
import { closedMailbox, type Mailbox, OpenMailbox } from "./mailbox.ts";
import { type Posted, postedToFetch, postedToNode, Refusal, readEvent } from "./posted.ts";

export type { Mailbox };

/** Which delivery an event came in. */
export interface Delivery {
  readonly taskId: string;
  /** The same on every retry. Only some agents send one. */
  readonly id: string | undefined;
}

/** The options of a receiver. It needs `url`, or `token` and `onEvent`, or all three. */
export interface ReceiverOptions {
  /** Where agents reach this receiver. Mailboxes need it, and so does `agent.send`. */
  url?: string | URL;
  /**
   * The token of the webhooks that go to `onEvent`: one for all tasks, or a function that gives a task's own,
   * and `undefined` for a task that you do not expect.
   */
  token?: string | ((taskId: string) => string | undefined | Promise<string | undefined>);
  /** Takes each event. The agent is answered once this resolves, and is asked to try again if it throws. */
  onEvent?: (event: StreamResponse, delivery: Delivery) => unknown;
  /** Told of what `token` or `onEvent` throws. The default prints it. */
  onError?: (error: unknown) => void;
  limits?: Partial<WireLimits>;
}

/** Takes webhooks of protocol 1.0 and 0.3, and gives their events in the 1.0 shape. */
export interface Receiver {
  /** The handler for hosts that speak `fetch`. */
  fetch(request: Request): Promise<Response>;
  /** The handler for `node:http` and Express, with or without a body parser before it. */
  node(request: IncomingMessage, response: ServerResponse): Promise<void>;
  /** Opens a mailbox for the events of one task. Close it when you are done. */
  open(): Mailbox;
}

const REMEMBERED_DELIVERIES = 10_000;
const MAX_DELIVERY_ID = 256;
const OPTION_NAMES = ["url", "token", "onEvent", "onError", "limits"] satisfies (keyof ReceiverOptions)[];

/** Makes a receiver. It checks each delivery's token and task, and drops repeats. */
export function createReceiver(options: ReceiverOptions): Receiver {
  checkOptions(options);
  const { url, token, onEvent, onError = console.error } = options;
  const limits = { ...WIRE_LIMITS, ...options.limits };
  // Every mailbox's config has this id, so each turn of a task replaces the config of the turn before.
  const receiverId = newId();
  const mailboxes = new Map<string, OpenMailbox>();
  const taken = new Map<string, Promise<unknown>>();

  /** Runs `take` unless this delivery has been taken. A repeat that overlaps the first shares its fate. */
  async function once({ taskId, id }: Delivery, take: () => unknown): Promise<unknown> {
    if (id === undefined || id.length > MAX_DELIVERY_ID) return take();
    const key = `${id}\n${taskId}`;
    const earlier = taken.get(key);
    if (earlier) return earlier;
    const taking = (async () => void (await take()))();
    taken.set(key, taking);
    if (taken.size > REMEMBERED_DELIVERIES) taken.delete(taken.keys().next().value ?? "");
    taking.catch(() => taken.delete(key));
    return taking;
  }

  async function receive(posted: Posted): Promise<void> {
    if (posted.method !== "POST") throw new Refusal(405, "A webhook takes only POST", { allow: "POST" });
    const presented = presentedTokens(posted);
    const mailbox = presented.map((given) => mailboxes.get(given)).find(Boolean);
    const admits = (expected: string | undefined): boolean =>
      !!expected && presented.some((given) => sameSecret(given, expected));
    if (!mailbox) {
      if (presented.some((given) => given.startsWith(`${receiverId}.`))) throw closedMailbox();
      // Where the token does not depend on the task, a stranger cannot make this process hold a body.
      if (typeof token === "function" ? presented.length === 0 : !admits(token)) throw wrongToken();
    }
    const { event, taskId, size } = await readEvent(posted, limits);
    const delivery = { taskId, id: posted.header(DELIVERY_ID_HEADER) || undefined };
    if (!mailbox && typeof token === "function" && !admits(await token(taskId))) throw wrongToken();
    await once(delivery, () => (mailbox ? mailbox.put(event, taskId, size) : onEvent?.(event, delivery)));
  }

  async function refusalOf(posted: Posted): Promise<Refusal | undefined> {
    try {
      await receive(posted);
      return undefined;
    } catch (error) {
      if (error instanceof Refusal) return error;
      onError(error);
      return new Refusal(500, "The event could not be handled. Send it again");
    }
  }

  return {
    async fetch(request) {
      const refusal = await refusalOf(postedToFetch(request));
      return new Response(refusal?.message ?? null, refusal ?? { status: 204 });
    },
    async node(request, response) {
      const refusal = await refusalOf(postedToNode(request));
      // The rest of a refused body is never read, so the connection cannot be used again.
      if (!request.complete) response.setHeader("connection", "close");
      response.writeHead(refusal?.status ?? 204, refusal?.headers).end(refusal?.message);
    },
    open() {
      if (url === undefined) {
        throw new TypeError("This receiver has no url. Give createReceiver the one at which agents reach it");
      }
      const secret = `${receiverId}.${crypto.getRandomValues(new BigUint64Array(2)).join(".")}`;
      const config = { id: receiverId, url: String(url), token: secret };
      const mailbox = new OpenMailbox(config, limits.bytes, () => mailboxes.delete(secret));
      mailboxes.set(secret, mailbox);
      return mailbox;
    },
  };
}

function checkOptions(options: ReceiverOptions): void {
  refuseUnknownKeys(options, OPTION_NAMES, "createReceiver");
  const { url, token, onEvent } = options;
  if (url !== undefined && !parseHttpUrl(String(url))) {
    throw new TypeError(`A receiver's url must be an http or https URL, not ${quote(String(url))}`);
  }
  if (onEvent && !token) throw new TypeError("onEvent needs a token, or anyone could post events to it");
  if (!onEvent && (token !== undefined || url === undefined)) {
    throw new TypeError("createReceiver needs a url to wait for tasks at, or both a token and onEvent");
  }
}

/** The official JavaScript SDK sends only `Authorization` when a config has both. */
function presentedTokens({ header }: Posted): string[] {
  const bearer = /^Bearer +(.+)$/i.exec(header("authorization") ?? "")?.[1];
  return [...TOKEN_HEADERS.map(header), bearer].filter((given): given is string => !!given);
}

/** Takes the same time wherever the two differ. */
function sameSecret(given: string, expected: string): boolean {
  let difference = given.length ^ expected.length;
  for (let index = 0; index < given.length; index++) {
    difference |= given.charCodeAt(index) ^ expected.charCodeAt(index % expected.length);
  }
  return difference === 0;
}

const wrongToken = (): Refusal =>
  new Refusal(401, "The token is missing, or is not this task's", { "www-authenticate": "Bearer" });
