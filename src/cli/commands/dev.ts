import { readApiKeys } from "../../auth/server/api-key.ts";
import { deferred } from "../../engine/deferred.ts";
import { DevServer, describeThrown } from "../../inspector/dev-server.ts";
import { messageOf } from "../../protocol/errors.ts";
import type { LogFields, Logger } from "../../protocol/logger.ts";
import { closeOnSignal } from "../../server/signals.ts";
import { credentialsOf } from "../calling/credentials.ts";
import { resolveReference } from "../calling/reference.ts";
import type { Invocation } from "../command.ts";
import { readText } from "../files.ts";
import type { Flags } from "../flags.ts";
import { serveOptions } from "../project/agent-file.ts";
import { Reloader } from "../project/reloader.ts";
import { type Style, safeText, tell } from "../terminal/text.ts";

/** A log for a person at a terminal, unless the file sets its own. */
function terminalLogger(flags: Flags): Logger {
  const entry =
    (label: string, style: Style) =>
    ({ err, ...fields }: LogFields, message: string): void => {
      const facts = Object.entries(fields).map(([name, value]) => ` ${name}=${JSON.stringify(value)}`);
      tell(label, flags.redact(message + facts.join("")), style);
      if (err !== undefined)
        console.error("%s", safeText(flags.redact(describeThrown(err))).replace(/^/gm, "  "));
    };
  const detail = flags.on("debug") ? entry("Log", "dim") : () => {};
  return { debug: detail, info: detail, warn: entry("Warning", "yellow"), error: entry("Error", "red") };
}

/** `parley dev`. A wrong flag or a missing file ends it. Whatever a save can mend is shown, and waited out. */
export async function run({ args: [file = ""], flags, output }: Invocation): Promise<void> {
  readText(file, "the agent file");
  const logger = terminalLogger(flags);
  const { port } = serveOptions(flags, {});
  // A save during the first load waits for the port.
  const started = deferred<void>();
  let reloads = started.promise;
  const reloader = new Reloader(file, () => {
    reloads = reloads.then(async () => {
      if (await serve(reloader.load())) tell("Reloaded", file, "green");
    });
  });

  const first = reloader.load();
  const ownPort = await first.then(
    ({ options }) => options.port,
    () => undefined,
  );
  const server = await DevServer.open(file, port ?? ownPort ?? 8080);
  const { url } = server.inspector;
  const [apiKey] = Object.values(readApiKeys(process.env.PARLEY_API_KEYS) ?? {}).flat();
  const credentials =
    (await credentialsOf(flags, resolveReference(url))) ?? (apiKey ? { apiKey } : undefined);

  async function serve(loading: typeof first): Promise<boolean> {
    try {
      const { agents, options } = await loading;
      await server.serve(agents, { logger, ...serveOptions(flags, options) }, credentials);
      return true;
    } catch (error) {
      // What a file throws as it runs says where only in its stack.
      const where =
        error instanceof Error && error.cause
          ? /^\s+at .*$/m.exec(describeThrown(error.cause))?.[0]
          : undefined;
      const text = flags.redact(where ? `${messageOf(error)}, ${where.trim()}` : messageOf(error));
      server.inspector.showLoadError(text);
      tell("Error", text, "red");
      return false;
    }
  }

  // Code that is being written leaves errors uncaught, and a restart would lose what the memory store holds.
  process.on("uncaughtException", (err) =>
    logger.error({ err }, "Nothing caught this, and it would stop `parley serve`"),
  );
  await serve(first);
  started.resolve();
  closeOnSignal(async () => {
    reloader.close();
    await server.close();
  });
  output.field("Listening", url);
  output.field("Inspector", `${url}/`);
}
