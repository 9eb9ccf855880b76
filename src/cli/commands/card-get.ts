import { discover } from "../../client/discovery/discovery.ts";
import type { AgentCard } from "../../protocol/card-types.ts";
import { A2AError } from "../../protocol/errors.ts";
import { connectOptions, explainRefusal, withAgent } from "../calling/connect.ts";
import { agentReference } from "../calling/reference.ts";
import type { Invocation } from "../command.ts";
import { Failure } from "../failure.ts";
import { showCard } from "../terminal/card-view.ts";
import { note, tell } from "../terminal/text.ts";

/** Lists a card's faults on standard error, and fails if any is more than a warning. */
async function validate(json: unknown, cardUrl: string | undefined): Promise<void> {
  const { lintCard } = await import("../../card/lint.ts");
  const findings = lintCard(json, cardUrl);
  const described = findings.map(
    ({ path, message, section }) => `${path || "The card"} ${message} (§${section})`,
  );
  const errors = described.filter((_text, index) => findings[index]?.level === "error");
  for (const [index, { level, fix }] of findings.entries())
    tell(
      level === "error" ? "Fault" : "Warning",
      `${described[index]}. ${fix}`,
      level === "error" ? "red" : "yellow",
    );
  if (errors.length === 0) return note("The card is valid");
  const message = `The card is not valid: ${errors[0]}${errors.length > 1 ? `, and ${errors.length - 1} more` : ""}`;
  throw new Failure("CARD_INVALID", message, { hint: "Each fault is listed with its fix on standard error" });
}

async function showExtended({ flags, output }: Invocation): Promise<void> {
  const card: AgentCard = await withAgent(flags, (agent, signal) => {
    if (agent.card.capabilities.extendedAgentCard) return agent.getExtendedAgentCard({}, { signal });
    throw new A2AError(
      "EXTENDED_AGENT_CARD_NOT_CONFIGURED",
      "The agent's card says that it has no extended card",
    );
  });
  if (flags.on("validate")) await validate(card, undefined);
  const { verifyCard } = await import("../../card/verify/verify.ts");
  // Under `--trust` the client has refused any card that is not verified.
  const verification =
    flags.list("trust").length > 0
      ? { status: "verified" as const, covered: { ...card } }
      : await verifyCard(card);
  output.result(card, () => showCard(output, card, verification));
}

/** `parley card get` */
export async function run(invocation: Invocation): Promise<void> {
  const { flags, output } = invocation;
  if (flags.on("extended")) return showExtended(invocation);
  const reference = agentReference(flags);
  const options = await connectOptions(flags, reference);
  const { card, json, cardUrl, problems, verification } = await discover(reference.source, options).catch(
    (error) => {
      throw explainRefusal(error, flags, options);
    },
  );
  if (flags.on("validate")) await validate(json, cardUrl);
  else if (problems.some(({ level }) => level === "error"))
    note("The card has faults, which --validate lists");
  // Of a verified card, only what its signature covers is shown.
  const published = verification.status === "verified" ? verification.covered : json;
  if (output.isJson && verification.status === "unverified")
    note(`The signature is unverifiable: ${verification.reason}`);
  output.result("supportedInterfaces" in published ? published : card, () =>
    showCard(output, card, verification),
  );
}
