import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Failure } from "../../../src/inspector/api.ts";
import { ENUMS } from "../../../src/protocol/fields.ts";
import { textOf } from "../../../src/protocol/parts.ts";
import { isTerminal } from "../../../src/protocol/states.ts";
import type { Task, TaskState } from "../../../src/protocol/types.ts";
import { Button } from "../controls/buttons.tsx";
import { ListEnd } from "../controls/list-end.tsx";
import { Empty, Loading, Problem, StateBadge } from "../controls/notices.tsx";
import { Page } from "../controls/page.tsx";
import { moment, shortId, stateName } from "../format.ts";
import { act, via } from "../state/backend.ts";
import { open } from "../state/conversation.ts";
import { useListing } from "../state/listing.ts";
import { seenTasks } from "../state/tasks.ts";
import { show } from "../state/view.ts";

const PAGE_SIZE = 25;
const STATES = ENUMS.TaskState.slice(1);

/** What a task was first asked. */
function titleOf({ id, history = [] }: Task): string {
  const first = history.find(({ role }) => role === "ROLE_USER");
  const skillId = first?.metadata?.skillId;
  return (
    textOf(first?.parts ?? [])
      .trim()
      .slice(0, 200) || (typeof skillId === "string" ? `Skill: ${skillId}` : `Task ${shortId(id)}`)
  );
}

/** The agent's tasks, to filter and open. */
export function TasksView(): JSX.Element {
  const [status, setStatus] = useState<TaskState>();
  const [contextId, setContextId] = useState("");
  const [failure, setFailure] = useState<Failure>();
  const listing = useListing<Task>(
    async (pageToken, signal) => {
      const { result, error } = await act(
        "list",
        { status, contextId: contextId || undefined, pageSize: PAGE_SIZE, pageToken },
        { signal },
      );
      return result ? { result: { ...result, items: result.tasks } } : { error };
    },
    [status, contextId, via.value],
  );
  async function openTask(id: string, follow = false): Promise<void> {
    const { result, error } = await act("get", { id }, { subject: { taskId: id } });
    setFailure(error);
    if (!result) return;
    open(result, follow);
    show("conversation");
  }
  const { list, error } = listing;
  const isFiltered = status !== undefined || contextId !== "";
  // An agent may have no list, or show an anonymous caller none.
  const matches = (task: Task): boolean =>
    (!status || task.status.state === status) && (!contextId || task.contextId === contextId);
  const seen = (list ? list.items.length === 0 && !isFiltered : error) ? seenTasks().filter(matches) : [];
  const tasks = list?.items.length ? list.items : seen;

  return (
    <Page
      title="Tasks"
      controls={
        <Button icon="refresh" disabled={listing.loading} onClick={listing.refresh}>
          Refresh
        </Button>
      }
    >
      <div class="filters">
        <select
          aria-label="State"
          value={status ?? ""}
          onChange={({ currentTarget }) => setStatus(STATES.find((state) => state === currentTarget.value))}
        >
          <option value="">Any state</option>
          {STATES.map((state) => (
            <option key={state} value={state}>
              {stateName(state)}
            </option>
          ))}
        </select>
        <input
          type="search"
          aria-label="Context id"
          placeholder="Filter by context id"
          value={contextId}
          onInput={({ currentTarget }) => setContextId(currentTarget.value.trim())}
        />
        <form
          onSubmit={(event) => {
            event.preventDefault();
            void openTask(String(new FormData(event.currentTarget).get("task")).trim());
          }}
        >
          <input name="task" aria-label="Task id" placeholder="Open a task by id" required />
          <Button type="submit">Open</Button>
        </form>
      </div>
      {failure && <Problem error={failure} />}
      {error && <Problem error={error} />}
      {seen.length > 0 && (
        <p class="muted">The agent listed no tasks. These are the ones that this page has seen.</p>
      )}
      {!list && !error && <Loading>Listing tasks</Loading>}
      {list && tasks.length === 0 && (
        <Empty icon="tasks" title={isFiltered ? "No task matches" : "No tasks yet"}>
          <p>
            {isFiltered ? (
              "Try another state or context."
            ) : (
              <>
                Start a <a href="#conversation">conversation</a>. An agent may list an anonymous caller's
                tasks only by their context id.
              </>
            )}
          </p>
        </Empty>
      )}
      {tasks.length > 0 && (
        <table class="panel tasks">
          <thead>
            <tr>
              <th>Task</th>
              <th>State</th>
              <th>Context</th>
              <th>Updated</th>
              <th>
                <span class="unseen">Actions</span>
              </th>
            </tr>
          </thead>
          <tbody>
            {tasks.map((task) => (
              <tr key={task.id}>
                <td>
                  <button type="button" class="task-title" onClick={() => openTask(task.id)}>
                    <span>{titleOf(task)}</span>
                    <small class="mono">{task.id}</small>
                  </button>
                </td>
                <td>
                  <StateBadge state={task.status.state} />
                </td>
                <td>
                  {task.contextId && (
                    <button
                      type="button"
                      class="tag mono"
                      title="Show only this context"
                      onClick={() => setContextId(task.contextId ?? "")}
                    >
                      {shortId(task.contextId)}
                    </button>
                  )}
                </td>
                <td>
                  <small>{task.status.timestamp && moment(task.status.timestamp)}</small>
                </td>
                <td>
                  {!isTerminal(task.status.state) && (
                    <Button look="quiet" icon="refresh" onClick={() => openTask(task.id, true)}>
                      Resubscribe
                    </Button>
                  )}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      <ListEnd listing={listing} noun="task" />
    </Page>
  );
}
