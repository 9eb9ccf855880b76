import { messageOf } from "../../protocol/errors.ts";
import { isTerminal } from "../../protocol/states.ts";
import { AddressGuard } from "../../push/address-guard.ts";
import { GuardedHttp } from "../../push/guarded-http.ts";
import { withAgent } from "../calling/connect.ts";
import { taskIdOf } from "../calling/message-options.ts";
import { savePart } from "../calling/save-artifacts.ts";
import type { Invocation } from "../command.ts";
import { usageError } from "../failure.ts";
import { createFolder } from "../files.ts";
import type { Flags } from "../flags.ts";
import { showIdentity, stateName } from "../terminal/task-view.ts";
import { note, tell, warn } from "../terminal/text.ts";

const FILE_TIMEOUT_MS = 5 * 60_000;

function guardOf(flags: Flags): AddressGuard {
  try {
    return new AddressGuard({ allow: flags.list("allow-host") });
  } catch (error) {
    throw usageError(messageOf(error).replace(/^allow/, "--allow-host"));
  }
}

/** `parley task download` */
export async function run(invocation: Invocation): Promise<void> {
  const { flags, output } = invocation;
  const id = taskIdOf(invocation);
  const folder = flags.required("dir");
  const wanted = flags.text("artifact");
  const fetching = {
    http: new GuardedHttp(guardOf(flags)),
    maxBytes: (flags.integer("max-size", 1, 2047) ?? 0) * 2 ** 20,
    timeoutMs: flags.duration("timeout") ?? FILE_TIMEOUT_MS,
  };
  const task = await withAgent(flags, (agent, signal) => agent.getTask({ id, historyLength: 0 }, { signal }));
  const artifacts = (task.artifacts ?? []).filter(
    ({ artifactId, name }) => wanted === undefined || wanted === artifactId || wanted === name,
  );
  if (wanted !== undefined && artifacts.length === 0)
    throw usageError(
      `The task has no artifact ${JSON.stringify(wanted)}`,
      "`parley task get` lists its artifacts",
    );
  if (artifacts.length === 0) note("The task has no artifacts");
  else if (!isTerminal(task.status.state))
    warn(`The task is ${stateName(task.status.state)}, so more may follow`);
  if (!output.isJson) showIdentity(output, task);
  const files: { artifactId: string; path: string; bytes: number }[] = [];
  const failures: unknown[] = [];
  for (const artifact of artifacts) {
    createFolder(folder);
    for (const part of artifact.parts) {
      // One file that cannot be had does not keep the others from being saved.
      await savePart(folder, artifact, part, fetching).then(
        (saved) => {
          files.push({ artifactId: artifact.artifactId, ...saved });
          if (!output.isJson) output.field("Saved", saved.path);
        },
        (error) => failures.push(error),
      );
    }
  }
  fetching.http.close();
  if (failures.length > 0) {
    if (output.isJson) for (const { path } of files) tell("Saved", path);
    for (const failure of failures.slice(1)) warn(messageOf(failure));
    throw failures[0];
  }
  if (output.isJson) output.json({ task: { ...task, artifacts: undefined }, files });
}
