// A task's webhooks.

import type { RemoteAgent } from "../../client/agent.ts";
import { A2AError } from "../../protocol/errors.ts";
import type { TaskPushNotificationConfig } from "../../protocol/types.ts";
import { withAgent } from "../calling/connect.ts";
import { taskIdOf, webhookOf } from "../calling/message-options.ts";
import type { Invocation } from "../command.ts";
import type { Output } from "../terminal/output.ts";

function call<Result>(
  { flags }: Invocation,
  work: (agent: RemoteAgent, options: { signal?: AbortSignal }) => Promise<Result>,
): Promise<Result> {
  return withAgent(flags, (agent, signal) => {
    if (agent.card.capabilities.pushNotifications) return work(agent, { signal });
    throw new A2AError(
      "PUSH_NOTIFICATION_NOT_SUPPORTED",
      "The agent's card says that it sends no push notifications",
    );
  });
}

function show(output: Output, { taskId, id, url, token, authentication }: TaskPushNotificationConfig): void {
  output.field("Task ID", taskId);
  output.field("Config ID", id);
  output.field("URL", url);
  output.field("Token", token && "***");
  output.field("Authentication", authentication?.scheme);
}

const named = (invocation: Invocation): { taskId: string; id: string } => ({
  taskId: taskIdOf(invocation),
  id: invocation.args[1] ?? "",
});

/** `parley task push-config create` */
export async function create(invocation: Invocation): Promise<void> {
  const { args, flags, output } = invocation;
  const request = { ...webhookOf(flags, args[1] ?? ""), taskId: taskIdOf(invocation), id: flags.text("id") };
  const config = await call(invocation, (agent, options) =>
    agent.createTaskPushNotificationConfig(request, options),
  );
  output.result(config, () => show(output, config));
}

/** `parley task push-config get` */
export async function get(invocation: Invocation): Promise<void> {
  const { output } = invocation;
  const request = named(invocation);
  const config = await call(invocation, (agent, options) =>
    agent.getTaskPushNotificationConfig(request, options),
  );
  output.result(config, () => show(output, config));
}

/** `parley task push-config list` */
export async function list(invocation: Invocation): Promise<void> {
  const { flags, output } = invocation;
  const request = { taskId: taskIdOf(invocation), pageToken: flags.text("page-token") };
  const page = await call(invocation, (agent, options) =>
    agent.listTaskPushNotificationConfigs(request, options),
  );
  const { configs = [] } = page;
  output.result({ ...page, configs }, () => {
    for (const config of configs) {
      show(output, config);
      output.gap();
    }
    output.field("Count", configs.length);
    output.field("Next page token", page.nextPageToken);
  });
}

/** `parley task push-config delete` */
export async function remove(invocation: Invocation): Promise<void> {
  const { output } = invocation;
  const request = named(invocation);
  await call(invocation, (agent, options) => agent.deleteTaskPushNotificationConfig(request, options));
  output.result({}, () => {
    output.field("Task ID", request.taskId);
    output.field("Deleted", request.id);
  });
}
