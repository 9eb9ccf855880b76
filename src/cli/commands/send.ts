import { newId } from "../../protocol/ids.ts";
import { withAgent } from "../calling/connect.ts";
import { follow } from "../calling/follow.ts";
import { idOf, messageOptions, webhookOf } from "../calling/message-options.ts";
import { messageParts } from "../calling/message-parts.ts";
import type { Invocation } from "../command.ts";
import { usageError } from "../failure.ts";
import type { Flags } from "../flags.ts";
import { showMessage } from "../terminal/task-view.ts";
import { note } from "../terminal/text.ts";

/** `--async` may come from a setting, which `--wait` and `--stream` then override. */
function returnsAtOnce(flags: Flags): boolean {
  const typed = (name: string): boolean => flags.setting(name).source === "flag";
  const waiting = ["wait", "stream"].find(typed);
  if (waiting && typed("async"))
    throw usageError(`--async and --${waiting} contradict each other`, "Drop one of them");
  return !waiting && flags.on("async");
}

/** `parley send` */
export async function run(invocation: Invocation): Promise<void> {
  const { args, flags, output } = invocation;
  const live = flags.on("stream");
  const polls = !live && flags.text("poll-interval") !== undefined;
  const url = flags.text("webhook");
  const references = flags.list("reference");
  const options = {
    ...messageOptions(flags),
    messageId: idOf(flags, "message-id") ?? newId(),
    referenceTaskIds: references.length > 0 ? references : undefined,
    webhook: url === undefined ? undefined : webhookOf(flags, url),
    wait: returnsAtOnce(flags) ? (false as const) : polls ? ("poll" as const) : undefined,
  };
  const parts = await messageParts(args, flags.given);
  await withAgent(flags, async (agent, signal) => {
    if (live && !agent.card.capabilities.streaming) note("The agent does not stream, so it is polled");
    const { messageId, metadata } = options;
    if (output.verbose && !output.isJson)
      showMessage(output, "Sent", { messageId, role: "ROLE_USER", parts, metadata });
    await follow(invocation, {
      live,
      wrapped: true,
      agent,
      signal,
      start: (following) => agent.send(parts, { ...options, ...following }),
    });
  });
}
