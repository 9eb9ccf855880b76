// What the two clients cost, in this process, when both call the same server.

import { randomUUID } from "node:crypto";
import { SendMessageRequest } from "@a2a-js/sdk";
import { ClientFactory } from "@a2a-js/sdk/client";
import { connect } from "parley-a2a/client";
import { check, TEXT } from "../calls.ts";
import { alternate, cpuLine, type Figures, inMemory, type Rows, round, withServers } from "../measure.ts";
import { chunk, echo } from "../servers/work.ts";

const CHUNKS = 1000;

const thisProcess = {
  async ask(): Promise<number> {
    const { user, system } = process.cpuUsage();
    return user + system;
  },
};

const runner = (call: () => Promise<number>, callers: number) => (): Promise<Figures> =>
  round(thisProcess, { calls: Array(callers).fill(call), close() {} });

const request = (text: string) => ({
  message: { messageId: randomUUID(), role: "ROLE_USER" as const, parts: [{ text }] },
});

const sdkRequest = (text: string): SendMessageRequest => SendMessageRequest.fromJSON(request(text));

/** Checks a call's text, and gives its units of work. */
function checked(text: unknown, expected: string, units = 1): number {
  check(text === expected, String(text));
  return units;
}

export default {
  client: () =>
    withServers([inMemory], async ([{ url }]) => {
      const [ours, theirs] = [await connect(url), await new ClientFactory().createFromUrl(url)];
      const [send, sdkSend, follow] = await alternate([
        runner(
          async () =>
            checked((await ours.sendMessage(request(TEXT))).task?.artifacts?.[0]?.parts[0]?.text, echo(TEXT)),
          32,
        ),
        runner(async () => {
          const task = await theirs.sendMessage(sdkRequest(TEXT));
          return checked("artifacts" in task && task.artifacts[0]?.parts[0]?.content?.value, echo(TEXT));
        }, 32),
        runner(async () => checked((await ours.send(TEXT)).text, echo(TEXT)), 32),
      ]);
      const whole = Array.from({ length: CHUNKS }, (_, index) => chunk(index)).join("");
      const [event, sdkEvent, folded] = await alternate([
        runner(async () => {
          let text = "";
          for await (const { artifactUpdate } of ours.sendStreamingMessage(request(`stream ${CHUNKS}`)))
            text += artifactUpdate?.artifact.parts[0]?.text ?? "";
          return checked(text, whole, CHUNKS);
        }, 2),
        runner(async () => {
          let text = "";
          for await (const { payload } of theirs.sendMessageStream(sdkRequest(`stream ${CHUNKS}`)))
            if (payload?.$case === "artifactUpdate") text += payload.value.artifact?.parts[0]?.content?.value;
          return checked(text, whole, CHUNKS);
        }, 2),
        runner(async () => {
          let text = "";
          for await (const more of ours.stream(`stream ${CHUNKS}`).text()) text += more;
          return checked(text, whole, CHUNKS);
        }, 2),
      ]);
      return [
        cpuLine("Client: `sendMessage`", send, sdkSend),
        cpuLine("Client: `send`, which follows the task", follow, sdkSend),
        cpuLine("Client: a streamed event", event, sdkEvent),
        cpuLine("Client: a chunk of `stream().text()`, which folds it", folded, sdkEvent),
      ];
    }),
} satisfies Rows;
