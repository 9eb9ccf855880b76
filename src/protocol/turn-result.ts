import type { FileContent } from "./parts.ts";
import type { Message, Part, Task, TaskState } from "./types.ts";

/** What another agent's turn came to, for a client and for a task that delegates. */
export interface TurnResult<Data> {
  /** `TASK_STATE_COMPLETED` for a direct message. */
  readonly state: TaskState;
  /** The protocol's own task, unless the agent answered without one. */
  readonly task: Task | undefined;
  /** The direct message, or else the message of the task's status. */
  readonly message: Message | undefined;
  readonly taskId: string | undefined;
  readonly contextId: string | undefined;
  /** The parts of the task's artifacts, or without any, those of `message`. */
  readonly parts: Part[];
  /** The text in `parts`, one part to a line. */
  readonly text: string;
  /** A typed skill's result, or else the first data part. With `expect.schema`, what the schema made of it, and `undefined` at a pause. */
  readonly data: Data | undefined;
  readonly files: FileContent[];
  /** What the agent asks. It is set, and never empty, exactly when the task is paused. */
  readonly question: string | undefined;
}
