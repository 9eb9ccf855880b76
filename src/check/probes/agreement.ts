// Whether an agent's interfaces are one agent (§5.1).

import { isTerminal } from "../../protocol/states.ts";
import type { Task } from "../../protocol/types.ts";
import { artifactTexts, hindered, type Seen, type Session, succeeded } from "../session.ts";

function difference(one: Task, other: Task): string | undefined {
  if (one.status.state !== other.status.state) return "state";
  if (one.contextId !== other.contextId) return "contextId";
  const [texts, otherTexts] = [artifactTexts(one), artifactTexts(other)];
  const isSame =
    texts.size === otherTexts.size && [...texts].every(([id, text]) => otherTexts.get(id) === text);
  return isSame ? undefined : "artifacts";
}

const finishedOf = ({ tasks }: Session): Seen | undefined =>
  tasks.find(({ task, stored }) => stored && isTerminal(task.status.state));

/** Reads, through `session`, a finished task that another interface made. */
export async function probeAgreement(session: Session, all: readonly Session[]): Promise<void> {
  const { verdicts } = session;
  const others = all.filter((other) => other !== session && finishedOf(other));
  const isPeer = (other: Session): boolean =>
    other.version === session.version && other.tenant === session.tenant;
  const other = others.find(isPeer) ?? others[0];
  const seen = other && finishedOf(other);
  if (!other || !seen) return verdicts.skip("interfaces-agree", "No other interface has a finished task");
  const outcome = await session.line.unary("GetTask", { id: seen.task.id });
  const made = `A task of ${other.binding} ${other.version}`;
  if (hindered(session, "interfaces-agree", outcome)) return;
  if (outcome.error?.code === "TASK_NOT_FOUND") {
    // Another version or tenant may be another deployment.
    if (isPeer(other)) verdicts.fail("interfaces-agree", `${made} is not found here`, [seen, outcome]);
    else
      verdicts.skip(
        "interfaces-agree",
        `${made} is not found here, which another version or tenant need not`,
      );
  } else if (succeeded(session, "interfaces-agree", outcome) && outcome.value) {
    const field = difference(seen.task, outcome.value);
    verdicts.judge("interfaces-agree", field && `${made} differs here in its ${field}`, seen, outcome);
  }
}
