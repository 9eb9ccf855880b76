import { randomUUID } from "node:crypto";
import { createReceiver } from "../../push/receiver.ts";
import { listen } from "../../server/listen.ts";
import type { Invocation } from "../command.ts";
import { Output } from "../terminal/output.ts";
import { eventPrinter } from "../terminal/task-view.ts";
import { shellWord, tell } from "../terminal/text.ts";

/** `parley webhook listen` */
export async function run({ flags }: Invocation): Promise<void> {
  const output = new Output(flags, true);
  const given = flags.text("webhook-token");
  const token = given ?? randomUUID();
  const host = flags.text("host") ?? "127.0.0.1";
  const receiver = createReceiver({
    token,
    onEvent(event) {
      if (output.isJson) return output.json(event);
      eventPrinter(output, true)(event);
      output.gap();
    },
  });
  const { port } = await listen(receiver.node, host, flags.port("port") ?? 0, undefined);
  const url = `http://${host.includes(":") ? `[${host}]` : host}:${port}/`;
  tell("Listening", url);
  tell(
    "Hint",
    `Add this to \`parley send\`: --webhook ${shellWord(url)} --webhook-token ${given ? '"<token>"' : token}`,
  );
}
