// Beside the conversation: what the protocol is doing for its latest task.

import type { JSX } from "preact";
import { Empty, StateBadge } from "../controls/notices.tsx";
import { count } from "../format.ts";
import { lastTurn } from "../state/conversation.ts";
import { useRepaint } from "../state/repaint.ts";
import { type Exchange, exchanges, selected } from "../state/traffic.ts";
import { show } from "../state/view.ts";
import { ExchangeSummary, RunSummary } from "./exchange.tsx";
import { frameRuns } from "./frames.ts";
import { Timeline } from "./timeline.tsx";

const MAX_EXCHANGES = 30;
const MAX_RUNS = 12;

function inspect(exchange: Exchange): void {
  selected.value = exchange;
  show("trace");
}

/** The latest task's timeline and traffic. */
export function Activity(): JSX.Element {
  useRepaint();
  const turn = lastTurn();
  const calls = turn
    ? exchanges.filter(({ subject }) => subject === turn || (turn.taskId && subject?.taskId === turn.taskId))
    : [];
  return (
    <aside class="activity" aria-label="Protocol activity">
      <header class="view-header">
        <h2>On the wire</h2>
        {turn?.tracked && <StateBadge state={turn.tracked.task.status.state} />}
      </header>
      {!turn && (
        <Empty icon="trace" title="Nothing yet">
          <p>The task's states, requests and frames appear here as they happen.</p>
        </Empty>
      )}
      {turn?.tracked && <Timeline tracked={turn.tracked} />}
      <div class="scroller" hidden={!turn}>
        {calls.length > MAX_EXCHANGES && (
          <p class="more">{count(calls.length - MAX_EXCHANGES, "earlier request")} in the trace</p>
        )}
        {calls.slice(-MAX_EXCHANGES).map((exchange) => (
          <button
            type="button"
            class="activity-call"
            key={exchange.key}
            title="Open in the trace"
            onClick={() => inspect(exchange)}
          >
            <span class="call-summary">
              <ExchangeSummary exchange={exchange} />
            </span>
            {frameRuns(exchange)
              .slice(-MAX_RUNS)
              .map((run, index) => (
                <span class="activity-frame" key={index}>
                  <RunSummary run={run} since={exchange.request.at} />
                </span>
              ))}
          </button>
        ))}
      </div>
    </aside>
  );
}
