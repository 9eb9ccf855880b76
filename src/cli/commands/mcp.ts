import { serveMcp } from "../../integrations/mcp/serve.ts";
import { closeOnSignal } from "../../server/signals.ts";
import { connectAgent } from "../calling/connect.ts";
import type { Command, Run } from "../command.ts";
import { usageError } from "../failure.ts";
import { Flags } from "../flags.ts";
import { tell } from "../terminal/text.ts";

/** Each agent's flags. A secret belongs to the `-a` before it, so that no agent is sent another's. */
function flagsByAgent(command: Command, flags: Flags): Flags[] {
  const { given, declared } = flags;
  const starts = given.flatMap(({ name }, index) => (name === "agent-card" ? [index] : []));
  if (starts.length === 0 && flags.list("agent-card").length > 1)
    flags.refuse("agent-card", "one agent (repeat -a for several)");
  if (starts.length < 2) return [flags];
  const secrets = declared.filter(({ secret }) => secret).map(({ name }) => name);
  const own = ["agent-card", "allow-origin", ...secrets];
  const between = (start = 0, end = given.length): Flags =>
    new Flags(
      command,
      given.filter(({ name }, index) => !own.includes(name) || (index >= start && index < end)),
    );
  const ownerless = between(0, starts[0]);
  const stray = ["allow-origin", ...secrets].find((name) => {
    const { source, file } = ownerless.setting(name);
    // A file that names an agent keeps its secrets for that agent.
    return source !== "default" && !file?.values.A2ACLI_AGENT_CARD;
  });
  if (stray === undefined) return starts.map((start, count) => between(start, starts[count + 1]));
  throw usageError(
    `It is not clear which of the agents --${stray} is for`,
    "Put it after that agent's -a, and take it out of the environment and of .env files",
  );
}

/** `parley mcp`, given its declaration. Standard output belongs to the protocol. */
export const mcpOf =
  (command: Command): Run =>
  async ({ flags }) => {
    const port = flags.port("port");
    const agents = await Promise.all(flagsByAgent(command, flags).map(connectAgent));
    const { url, tools, close } = await serveMcp(agents, { port });
    closeOnSignal(close);
    tell("Tools", tools.join(", "));
    tell("Listening", url ?? "standard input");
  };
