// One turn: a message, and what the agent made of it.

import type { JSX } from "preact";
import type { AgentCard } from "../../../src/protocol/card-types.ts";
import { isActive, isPaused, isTerminal } from "../../../src/protocol/states.ts";
import type { Artifact, Message, TaskStatus } from "../../../src/protocol/types.ts";
import { Parts } from "../content/parts.tsx";
import { Button } from "../controls/buttons.tsx";
import { Icon } from "../controls/icon.tsx";
import { Loading, Problem, STATE_TONES, StateBadge } from "../controls/notices.tsx";
import { Paged } from "../controls/page.tsx";
import { shortId } from "../format.ts";
import { cancel, resubscribe, type Turn } from "../state/conversation.ts";
import { useRepaint } from "../state/repaint.ts";
import { faults } from "../state/site.ts";

function Sent({ message }: { message: Message }): JSX.Element {
  const skillId = message.metadata?.skillId;
  return (
    <article class="sent" aria-label="You">
      {typeof skillId === "string" && <small>Skill: {skillId}</small>}
      <Parts parts={message.parts} verbatim />
    </article>
  );
}

function ArtifactView({ artifact: { name, description, parts } }: { artifact: Artifact }): JSX.Element {
  useRepaint();
  if (!name && !description) return <Parts parts={parts} />;
  return (
    <section class="artifact">
      <header>
        <Icon name="file" />
        <strong>{name}</strong>
        <span>{description}</span>
      </header>
      <Parts parts={parts} />
    </section>
  );
}

/** What the agent says about a status: progress, a question, a reason or a closing word. */
function StatusNote({
  status: { state, message },
  live,
}: {
  status: TaskStatus;
  live: boolean;
}): JSX.Element | null {
  const parts = message && message.role !== "ROLE_USER" && <Parts parts={message.parts} />;
  if (isActive(state)) return live ? <Loading>{parts || "Working"}</Loading> : null;
  const tone = STATE_TONES[state];
  if (!isPaused(state) && (tone !== "bad" || !parts)) return parts || null;
  const icon = tone === "bad" ? "error" : state === "TASK_STATE_AUTH_REQUIRED" ? "lock" : "question";
  return (
    <div class={`callout ${tone}`}>
      <Icon name={icon} />
      {parts || <p>The agent is waiting for you, and did not say for what.</p>}
    </div>
  );
}

/** A turn. The latest of each task has its controls. */
export function TurnView({ turn, card }: { turn: Turn; card: AgentCard }): JSX.Element {
  useRepaint();
  const { sent, status, taskId, tracked, error } = turn;
  const live = turn.following !== undefined;
  const isLast = turn === turn.conversation.turns.findLast((other) => other.taskId === taskId);
  const artifacts =
    tracked?.task.artifacts?.filter(({ artifactId }) => turn.artifactIds.has(artifactId)) ?? [];
  const isOpen = isLast && tracked !== undefined && !isTerminal(tracked.task.status.state);
  const isSilent =
    status?.state === "TASK_STATE_COMPLETED" &&
    !status.message &&
    turn.replies.length === 0 &&
    !tracked?.task.artifacts?.length;
  const fault = status?.state === "TASK_STATE_FAILED" && faults.value.get(taskId ?? "");
  return (
    <>
      {sent && <Sent message={sent} />}
      <article class="answer" aria-label="Agent">
        <header>
          <span class="avatar" aria-hidden="true">
            {[...card.name][0]}
          </span>
          <strong>{card.name}</strong>
          {status && <StateBadge state={status.state} />}
          {taskId && (
            <small class="mono" title={taskId}>
              task {shortId(taskId)}
            </small>
          )}
          <span class="answer-controls">
            {isOpen && !live && (
              <Button look="quiet" icon="refresh" onClick={() => resubscribe(turn)}>
                Resubscribe
              </Button>
            )}
            {isOpen && (
              <Button look="quiet" icon="stop" onClick={() => cancel(turn)}>
                Cancel
              </Button>
            )}
          </span>
        </header>
        <Paged items={turn.replies}>{({ parts }, index) => <Parts key={index} parts={parts} />}</Paged>
        <Paged items={artifacts}>
          {(artifact) => <ArtifactView key={artifact.artifactId} artifact={artifact} />}
        </Paged>
        {status ? (
          <StatusNote status={status} live={live} />
        ) : (
          live && turn.replies.length === 0 && <Loading>Sending</Loading>
        )}
        {isSilent && <p class="muted">The task ended with no message and no artifact.</p>}
        {fault && (
          <section class="artifact">
            <header>
              <Icon name="warning" />
              <strong>The agent's code threw</strong>
              <span>Callers are not shown this</span>
            </header>
            <pre class="code">{fault}</pre>
          </section>
        )}
        {error && <Problem error={error} />}
      </article>
    </>
  );
}
