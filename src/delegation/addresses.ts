import type { Delegate } from "../agent/delegation.ts";
import type { Child } from "../engine/children.ts";

/** What finds an agent again in another process. */
export function addressOf(agent: Delegate): Child["agent"] {
  if (typeof agent === "string" || agent instanceof URL) return String(agent);
  return "card" in agent ? (agent.cardUrl ?? agent.card) : agent;
}

/** A later turn may pick another agent, as from a registry, but the child's task is at the first. */
export function isSameAgent({ agent }: Child, given: Delegate): boolean {
  const place = (address: Child["agent"]): string | undefined =>
    typeof address === "string" ? address : address.supportedInterfaces[0]?.url;
  return place(agent) === place(addressOf(given));
}
