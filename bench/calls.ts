// The calls that make up a load. Each checks its reply, and resolves with how many units of work it was.

import { randomUUID } from "node:crypto";
import type { Connection } from "./connection.ts";
import { chunk, echo } from "./servers/work.ts";

/** One call on a connection. */
export type Call = (connection: Connection) => Promise<number>;

/** The text of the usual message. */
export const TEXT = "Find three hotels in Paris for 2 adults, Dec 10-14.";

/** Throws unless the reply is right. */
export function check(right: boolean, reply: string): void {
  if (!right) throw new Error(`A wrong reply: ${reply.slice(0, 500)}`);
}

/** A JSON-RPC request. */
export const rpc = (method: string, params: string): string =>
  `{"jsonrpc":"2.0","id":1,"method":"${method}","params":${params}}`;

/** A `SendMessageRequest` with a fresh id. `inMessage` and `beside` are more fields, each after a comma. */
export const sendParams = (text: string, inMessage = "", beside = ""): string =>
  `{"message":{"messageId":"${randomUUID()}","role":"ROLE_USER","parts":[{"text":"${text}"}]${inMessage}}${beside}}`;

/** Whether a reply is the completed echo of `text`. */
export const isEcho = (reply: string, text = TEXT): boolean =>
  reply.includes('"state":"TASK_STATE_COMPLETED"') && reply.includes(`"text":"${echo(text)}"`);

/** A call that posts what `body` makes. */
export function posting(
  path: string,
  body: () => string,
  isRight: (reply: string) => boolean,
  units = 1,
): Call {
  return async (connection) => {
    const reply = await connection.post(path, body());
    check(isRight(reply), reply);
    return units;
  };
}

export const direct = posting(
  "/",
  () => rpc("SendMessage", sendParams("ping")),
  (reply) => reply.includes('"text":"pong"'),
);

/** A task, sent and waited for. */
export const taskOf = (
  text: string,
  inMessage = (): string => "",
  isRight = (reply: string): boolean => isEcho(reply, text),
): Call => posting("/", () => rpc("SendMessage", sendParams(text, inMessage())), isRight);

export const task = taskOf(TEXT);

/** A call that posts one of these bodies, whose reply must be the finished task with that id. */
export function askingAgain(known: readonly { readonly id: string; readonly body: string }[]): Call {
  return async (connection) => {
    const { id, body } = known[Math.floor(Math.random() * known.length)];
    const reply = await connection.post("/", body);
    check(isEcho(reply) && reply.includes(`"id":"${id}"`), reply);
    return 1;
  };
}

/** Whether a stream holds every chunk in order, and then the task's completion. */
export function isWholeStream(reply: string, count: number): boolean {
  let at = 0;
  for (let index = 0; index < count && at >= 0; index++) at = reply.indexOf(`"text":"${chunk(index)}"`, at);
  return at >= 0 && reply.includes("TASK_STATE_COMPLETED", at);
}

/** A stream, counted in chunks. */
export const streamOf = (count: number, gap = 0): Call =>
  posting(
    "/",
    () => rpc("SendStreamingMessage", sendParams(`stream ${count} ${gap}`)),
    (reply) => isWholeStream(reply, count),
    count,
  );

/** Sends a message, and gives the id of its task. */
export async function makeTask(connection: Connection, text: string, inMessage?: string): Promise<string> {
  const reply = await connection.post("/", rpc("SendMessage", sendParams(text, inMessage)));
  const id: unknown = JSON.parse(reply).result?.task?.id;
  check(typeof id === "string", reply);
  return String(id);
}
