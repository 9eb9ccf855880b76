// The eleven operations, by name.

import type { AgentCard } from "../protocol/card-types.ts";
import { A2AError } from "../protocol/errors.ts";
import type * as Wire from "../protocol/types.ts";
import type { Connection } from "./connection.ts";
import { admit } from "./discovery/discovery.ts";
import type { CallOptions } from "./options.ts";
import { isTransient } from "./waits.ts";

/** Cancels a task. One that is cancelled already counts as a success, whatever the agent makes of that. */
export async function cancel(
  connection: Connection,
  request: Wire.CancelTaskRequest,
  options?: CallOptions,
): Promise<Wire.Task> {
  try {
    return await connection.unary("CancelTask", request, options);
  } catch (error) {
    if (!(error instanceof A2AError) || isTransient(error)) throw error;
    return (await import("./refused-cancel.ts")).afterRefusedCancel(connection, request, options, error);
  }
}

/** Events one by one. An async generator would cost several promises for each. */
function eachOf(batches: AsyncGenerator<Wire.StreamResponse[]>): AsyncIterableIterator<Wire.StreamResponse> {
  let batch: Wire.StreamResponse[] = [];
  let index = 0;
  return {
    [Symbol.asyncIterator]() {
      return this;
    },
    async next() {
      for (;;) {
        const value = batch[index++];
        if (value) return { done: false, value };
        const next = await batches.next();
        if (next.done) return next;
        batch = next.value;
        index = 0;
      }
    },
    async return() {
      batch = [];
      await batches.return(undefined);
      return { done: true, value: undefined };
    },
  };
}

/** The operations of A2A, with the protocol's own requests and responses. None of them follows a task. */
export class Operations {
  readonly #connection: Connection;

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  /** Sends a message, and gives the agent's answer as it comes. */
  sendMessage(request: Wire.SendMessageRequest, options?: CallOptions): Promise<Wire.SendMessageResponse> {
    return this.#connection.unary("SendMessage", request, options);
  }

  /** Sends a message when the first event is asked for, and yields the events of that one stream. */
  sendStreamingMessage(
    request: Wire.SendMessageRequest,
    options?: CallOptions,
  ): AsyncIterableIterator<Wire.StreamResponse> {
    return eachOf(this.#connection.stream("SendStreamingMessage", request, options));
  }

  /** Reads a task. */
  getTask(request: Wire.GetTaskRequest, options?: CallOptions): Promise<Wire.Task> {
    return this.#connection.unary("GetTask", request, options);
  }

  /** Reads a page of tasks. */
  listTasks(request: Wire.ListTasksRequest = {}, options?: CallOptions): Promise<Wire.ListTasksResponse> {
    return this.#connection.unary("ListTasks", request, options);
  }

  /** Cancels a task. Cancelling a cancelled task gives it. */
  cancelTask(request: Wire.CancelTaskRequest, options?: CallOptions): Promise<Wire.Task> {
    return cancel(this.#connection, request, options);
  }

  /** Yields the events of one subscription to a task. */
  subscribeToTask(
    request: Wire.SubscribeToTaskRequest,
    options?: CallOptions,
  ): AsyncIterableIterator<Wire.StreamResponse> {
    return eachOf(this.#connection.stream("SubscribeToTask", request, options));
  }

  /** Gives a task a webhook. */
  createTaskPushNotificationConfig(
    request: Wire.TaskPushNotificationConfig,
    options?: CallOptions,
  ): Promise<Wire.TaskPushNotificationConfig> {
    return this.#connection.unary("CreateTaskPushNotificationConfig", request, options);
  }

  /** Reads one webhook of a task. */
  getTaskPushNotificationConfig(
    request: Wire.GetTaskPushNotificationConfigRequest,
    options?: CallOptions,
  ): Promise<Wire.TaskPushNotificationConfig> {
    return this.#connection.unary("GetTaskPushNotificationConfig", request, options);
  }

  /** Reads a page of a task's webhooks. */
  listTaskPushNotificationConfigs(
    request: Wire.ListTaskPushNotificationConfigsRequest,
    options?: CallOptions,
  ): Promise<Wire.ListTaskPushNotificationConfigsResponse> {
    return this.#connection.unary("ListTaskPushNotificationConfigs", request, options);
  }

  /** Removes a webhook. */
  async deleteTaskPushNotificationConfig(
    request: Wire.DeleteTaskPushNotificationConfigRequest,
    options?: CallOptions,
  ): Promise<void> {
    await this.#connection.unchecked("DeleteTaskPushNotificationConfig", request, options);
  }

  /** Reads the card for authenticated callers. `trust` applies to it as to the public one. */
  async getExtendedAgentCard(
    request: Wire.GetExtendedAgentCardRequest = {},
    options?: CallOptions,
  ): Promise<AgentCard> {
    const connection = this.#connection;
    const json = await connection.unchecked("GetExtendedAgentCard", request, options);
    const { card } = await admit(json, connection.endpoint.target.url, {
      ...connection.options,
      signal: options?.signal,
    });
    // §3.1.11: it takes the place of the public card. The interface and the credentials stay as they are.
    connection.card = card;
    return card;
  }
}
