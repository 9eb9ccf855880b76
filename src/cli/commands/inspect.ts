import { Inspector } from "../../inspector/inspector.ts";
import { closeOnSignal } from "../../server/signals.ts";
import { connectOptions } from "../calling/connect.ts";
import { agentReference } from "../calling/reference.ts";
import type { Invocation } from "../command.ts";

/** `parley inspect`. An agent that is down or refuses is the page's to show, so nothing is called yet. */
export async function run({ flags, output }: Invocation): Promise<void> {
  const reference = agentReference(flags);
  const { source, path } = reference;
  // The inspector lives until it is stopped, so `--timeout` bounds each request and not the command.
  const options = { ...(await connectOptions(flags, reference)), signal: undefined };
  const subject = path ?? reference.identity;
  const inspector = await Inspector.open(subject, flags.port("port") ?? 0);
  inspector.show(new Map([["", { source, options }]]));
  closeOnSignal(() => inspector.close());
  output.field("Agent", subject);
  output.field("Inspector", inspector.url);
}
