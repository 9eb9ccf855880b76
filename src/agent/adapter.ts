import type { Logger } from "../protocol/logger.ts";

/** The key of a definition's adapter. It is registered, so that two copies of the package agree on it. */
export const ADAPTER = Symbol.for("parley-a2a.adapter");

/**
 * Marks an agent whose `run` stands for code that was written for another runtime. Such code decides only during
 * its turn whether the caller gets a task or a direct message.
 */
export interface Adapter {
  /** Is told of a cancel that no turn's signal can tell, since the task was paused. It never rejects. */
  canceledAtPause(taskId: string, logger: Logger): Promise<void>;
}
