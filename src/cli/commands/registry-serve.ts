import { apiKeysFromEnvironment } from "../../auth/server/api-key.ts";
import { serveRegistry } from "../../registry/serve.ts";
import { trustOf } from "../calling/trust.ts";
import type { Invocation } from "../command.ts";

/** `parley registry serve` */
export async function run({ flags, output }: Invocation): Promise<void> {
  const { url } = await serveRegistry({
    agents: flags.list("agent"),
    port: flags.port("port"),
    host: flags.text("host"),
    publicUrl: flags.text("public-url"),
    store: flags.text("store"),
    allow: flags.list("allow-host"),
    trust: trustOf(flags),
    auth: apiKeysFromEnvironment(process.env.PARLEY_API_KEYS),
    logger: flags.on("debug") ? "debug" : undefined,
  });
  output.field("Listening", url);
}
