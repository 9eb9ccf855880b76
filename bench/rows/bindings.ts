// A task over the other bindings, and in protocol 0.3.

import { randomUUID } from "node:crypto";
import { connect } from "node:http2";
import { SendMessageRequest } from "@a2a-js/sdk";
import { A2AService } from "@a2a-js/sdk/server/grpc";
import { check, isEcho, posting, rpc, sendParams, TEXT } from "../calls.ts";
import type { Contender } from "../contender.ts";
import { type Callers, compare, cpuLine, durable, inMemory, overHttp, type Rows, sdk } from "../measure.ts";
import { echo } from "../servers/work.ts";

/** Bare HTTP/2, since a gRPC client costs more than the servers that it would measure. */
function overGrpc({ grpcAddress }: Contender): Callers {
  const { path, requestSerialize, responseDeserialize } = A2AService.sendMessage;
  const request = SendMessageRequest.fromJSON(JSON.parse(sendParams(TEXT)));
  const message = requestSerialize(request);
  const framed = Buffer.concat([Buffer.from([0, 0, 0, 0, message.length]), message]);
  const idAt = framed.indexOf(request.message?.messageId ?? "");
  const session = connect(`http://${grpcAddress}`);
  const headers = {
    ":method": "POST",
    ":path": path,
    "content-type": "application/grpc",
    te: "trailers",
    "a2a-version": "1.0",
  };
  const COMPLETED = 3;

  async function call(): Promise<number> {
    const body = Buffer.from(framed);
    body.write(randomUUID(), idAt);
    const chunks: Buffer[] = [];
    await new Promise((resolve, reject) => {
      session
        .request(headers)
        .on("data", (chunk: Buffer) => chunks.push(chunk))
        .on("end", resolve)
        .on("error", reject)
        .end(body);
    });
    const reply = Buffer.concat(chunks).subarray(5);
    const { payload } = responseDeserialize(reply);
    check(
      payload?.$case === "task" && payload.value.status?.state === COMPLETED && reply.includes(echo(TEXT)),
      String(reply),
    );
    return 1;
  }
  return { calls: Array(32).fill(call), close: () => session.close() };
}

const oldSend = (): string =>
  `{"message":{"kind":"message","messageId":"${randomUUID()}","role":"user","parts":[{"kind":"text","text":"${TEXT}"}]},"configuration":{"blocking":true}}`;

export default {
  async rest() {
    const call = posting("/message:send", () => sendParams(TEXT), isEcho);
    return [
      cpuLine("Task over HTTP+JSON", ...(await compare([durable, { ...sdk, host: "rest" }], overHttp(call)))),
    ];
  },
  async "0.3"() {
    const isRight = (reply: string): boolean =>
      reply.includes('"state":"completed"') && reply.includes(echo(TEXT));
    const callers = overHttp(
      posting("/", () => rpc("message/send", oldSend()), isRight),
      32,
      {},
    );
    return [cpuLine("Task in protocol 0.3", ...(await compare([durable, { ...sdk, host: "0.3" }], callers)))];
  },
  async grpc() {
    const [memory, onDisk, peer] = await compare(
      [inMemory, durable, sdk].map((entry) => ({ ...entry, grpc: true })),
      overGrpc,
    );
    return [cpuLine("Task over gRPC, both in memory", memory, peer), cpuLine("Task over gRPC", onDisk, peer)];
  },
} satisfies Rows;
