import { type CheckOptions, checkAgent, checkCard, type Report, toJUnit } from "../../check/index.ts";
import { exchangeLines } from "../../check/junit.ts";
import { VERSION_HEADER } from "../../protocol/names.ts";
import { connectOptions, explainRefusal } from "../calling/connect.ts";
import { whereTo } from "../calling/credentials.ts";
import { messageParts } from "../calling/message-parts.ts";
import { agentReference, pathIn, type Reference, resolveReference } from "../calling/reference.ts";
import { trustOf } from "../calling/trust.ts";
import type { Invocation } from "../command.ts";
import { EXIT_STATUS, usageError } from "../failure.ts";
import { readBytes } from "../files.ts";
import type { Flags } from "../flags.ts";
import { inFlags } from "../report.ts";
import { showReport } from "../terminal/report-view.ts";
import { note, paint, safeLine, warn } from "../terminal/text.ts";

const INTERRUPTED = 130;

const showExchange: CheckOptions["onExchange"] = (exchange) => {
  for (const line of exchangeLines(exchange, true)) process.stderr.write(`${paint("dim", safeLine(line))}\n`);
};

async function checkLive(flags: Flags, reference: Reference, signal: AbortSignal): Promise<Report> {
  const options = await connectOptions(flags, reference);
  const { credentials, trust, tls, version, binding, extensions, timeout } = options;
  // Flags give headers as an object, with a value for each.
  const headers = options.headers as CheckOptions["headers"];
  if (headers?.[VERSION_HEADER]) flags.refuse("a2a-version", "1.0 or 0.3");
  const hasParts = ["text", "data", "file"].some((name) => flags.list(name).length > 0);
  const cardOnly = flags.on("card-only");
  if (process.stderr.isTTY && !cardOnly) note("Checking. The agent will work on a few real messages");
  return checkAgent(String(reference.source), {
    credentials: credentials ?? whereTo(flags, reference),
    trust,
    tls,
    version,
    binding,
    extensions,
    headers,
    timeout,
    cardOnly,
    signal,
    parts: hasParts ? await messageParts([], flags.given) : undefined,
    onExchange: flags.on("debug") ? showExchange : undefined,
  }).catch((error: unknown) => {
    throw explainRefusal(error, flags, options);
  });
}

/** The library's advice names its options. */
function withFlags(report: Report): Report {
  const { incomplete, findings } = report;
  return {
    ...report,
    incomplete: incomplete && { ...incomplete, message: inFlags(incomplete.message) },
    findings: findings.map((finding) => ({ ...finding, detail: finding.detail && inFlags(finding.detail) })),
  };
}

function statusOf({ summary, incomplete }: Report): number {
  if (summary.mustsBroken > 0) return 1;
  if (incomplete?.reason === "timeout") return EXIT_STATUS.TIMEOUT;
  if (incomplete?.reason === "unavailable") return EXIT_STATUS.UNREACHABLE;
  return incomplete?.reason === "credentials-refused" ? EXIT_STATUS.AUTH_FAILED : 0;
}

/** `parley check` */
export async function run({ args: [named], flags, output }: Invocation): Promise<number> {
  if (named !== undefined && flags.setting("agent-card").source === "flag")
    throw usageError("The agent is named twice", "To choose the message, use --text");
  const path = pathIn((named ?? flags.text("agent-card") ?? "").trim());
  const stop = new AbortController();
  const interrupt = (): void => {
    note("Stopping, and canceling the check's tasks. Press Ctrl-C again to leave them");
    stop.abort();
  };
  process.once("SIGINT", interrupt);
  const checking =
    path === undefined
      ? checkLive(flags, named === undefined ? agentReference(flags) : resolveReference(named), stop.signal)
      : checkCard(readBytes(path, "the card", "CARD_NOT_FOUND"), { name: path, trust: trustOf(flags) });
  const report = withFlags(await checking.finally(() => process.off("SIGINT", interrupt)));

  if (flags.text("output") === "junit") process.stdout.write(toJUnit(report));
  else output.result(report, () => showReport(output, report));
  if (report.incomplete) warn(`The check is incomplete. ${report.incomplete.message}`);
  for (const left of report.leftRunning) warn(left);
  return stop.signal.aborted ? INTERRUPTED : statusOf(report);
}
