import { serve } from "../../server/index.ts";
import type { Invocation } from "../command.ts";
import { loadAgentFile, serveOptions } from "../project/agent-file.ts";

/** `parley serve` */
export async function run({ args: [file = ""], flags, output }: Invocation): Promise<void> {
  const { agents, options } = await loadAgentFile(file);
  const { url } = await serve(agents, serveOptions(flags, options));
  output.field("Listening", url);
}
