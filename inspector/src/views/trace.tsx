import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { CopyButton } from "../controls/buttons.tsx";
import { Empty, StateBadge } from "../controls/notices.tsx";
import { Paged, ViewHeader } from "../controls/page.tsx";
import { count, moment, shortId } from "../format.ts";
import { useRepaint } from "../state/repaint.ts";
import { tracked } from "../state/tasks.ts";
import { exchanges, selected } from "../state/traffic.ts";
import { ExchangeDetail, ExchangeSummary } from "../trace/exchange.tsx";
import { Timeline } from "../trace/timeline.tsx";

function select(exchange: typeof selected.value): void {
  selected.value = exchange;
}

/** Every request that the inspector has made, and the task that the chosen one belongs to. */
export function TraceView(): JSX.Element {
  useRepaint();
  useEffect(() => () => select(undefined), []);
  const current = selected.value ?? exchanges.findLast(({ subject }) => subject) ?? exchanges.at(-1);
  const course = tracked.get(current?.subject?.taskId ?? "");
  return (
    <>
      <ViewHeader title="Trace">
        <small>{count(exchanges.length, "request")}</small>
      </ViewHeader>
      {current ? (
        <div class="trace">
          <nav class="calls" aria-label="Requests">
            <Paged items={exchanges.toReversed()}>
              {(exchange) => (
                <button
                  type="button"
                  key={exchange.key}
                  aria-current={exchange === current}
                  onClick={() => select(exchange)}
                >
                  <span class="call-summary">
                    <ExchangeSummary exchange={exchange} />
                  </span>
                  <small>
                    {[
                      moment(exchange.request.at),
                      exchange.subject?.taskId && `task ${shortId(exchange.subject.taskId)}`,
                      exchange.frames.length > 0 && count(exchange.frames.length, "frame"),
                    ]
                      .filter(Boolean)
                      .join(" · ")}
                  </small>
                </button>
              )}
            </Paged>
          </nav>
          <div class="scroller">
            {course && (
              <section class="course">
                <header>
                  <h2>Task</h2>
                  <span class="mono">{course.task.id}</span>
                  <CopyButton label="Copy the task's id" text={() => course.task.id} />
                  <StateBadge state={course.task.status.state} />
                </header>
                <Timeline tracked={course} />
              </section>
            )}
            <ExchangeDetail key={current.key} exchange={current} />
          </div>
        </div>
      ) : (
        <Empty icon="trace" title="No requests yet">
          <p>
            Start a <a href="#conversation">conversation</a>, and each request and frame appears here.
          </p>
        </Empty>
      )}
    </>
  );
}
