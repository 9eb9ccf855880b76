import type { CallOptions } from "../../client/options.ts";
import { A2AError } from "../../protocol/errors.ts";
import { connectRegistry, type Registry } from "../../registry/client.ts";
import { MAX_PAGE_SIZE, type RegistryEntry } from "../../registry/entry.ts";
import { connectOptions, explainRefusal } from "../calling/connect.ts";
import { resolveReference } from "../calling/reference.ts";
import type { Invocation } from "../command.ts";
import { Hinted, usageError } from "../failure.ts";
import type { Flags } from "../flags.ts";
import type { Output } from "../terminal/output.ts";
import { warn } from "../terminal/text.ts";

async function withRegistry<Result>(
  flags: Flags,
  work: (registry: Registry, call: CallOptions) => Promise<Result>,
): Promise<Result> {
  const reference = resolveReference(flags.required("registry"));
  if (!(reference.source instanceof URL)) throw usageError("--registry takes a host or a URL, not a file");
  const options = await connectOptions(flags, reference);
  try {
    return await work(await connectRegistry(reference.source, options), { signal: options.signal });
  } catch (error) {
    // The usual hints for these speak of tasks, which a registry's user never sees.
    if (error instanceof A2AError && error.code === "UNSUPPORTED_OPERATION")
      throw new Hinted(error, "Check --registry, and see `parley registry serve --help`");
    if (error instanceof A2AError && error.code === "TASK_REJECTED")
      throw new Hinted(
        error,
        "Check the agent's URL. A private host needs `parley registry serve --allow-host`",
      );
    throw explainRefusal(error, flags, options);
  }
}

function show(output: Output, entry: RegistryEntry): void {
  output.field("Name", entry.name);
  output.field("Card", entry.cardUrl);
  output.field("Description", entry.description);
  output.field("Skills", entry.skills.map(({ id }) => id).join(", "));
  output.field("Tags", entry.tags.join(", "));
  output.field("Reachable", entry.reachable ? "yes" : "no");
  output.field("Signature", entry.signature);
  for (const { level, path, message } of entry.problems)
    if (output.verbose || level === "error") output.field("Problem", `${path} ${message}`.trim());
}

/** `parley registry search` */
export async function search({ args, flags, output }: Invocation): Promise<void> {
  const wanted = {
    query: args.join(" "),
    tag: flags.text("tag"),
    skill: flags.text("skill"),
    mediaType: flags.text("media-type"),
    pageSize: flags.integer("page-size", 1, MAX_PAGE_SIZE),
    pageToken: flags.text("page-token"),
  };
  const page = await withRegistry(flags, (registry, call) => registry.search(wanted, call));
  output.result(page, () => {
    for (const entry of page.agents) {
      show(output, entry);
      output.gap();
    }
    output.field("Total", page.totalSize);
    output.field("Next page token", page.nextPageToken);
  });
}

/** `parley registry add` */
export async function add({ args: [url = ""], flags, output }: Invocation): Promise<void> {
  const entry = await withRegistry(flags, (registry, call) => registry.add(url, call));
  output.result(entry, () => show(output, entry));
  if (!entry.reachable)
    warn("The agent is listed, but its card could not be read. The registry will keep trying");
}

/** `parley registry remove` */
export async function remove({ args: [url = ""], flags, output }: Invocation): Promise<void> {
  const removed = await withRegistry(flags, (registry, call) => registry.remove(url, call));
  output.result({ removed }, () => output.field("Removed", removed ? "yes" : "no, it was not listed"));
}
