// The conformance check: of a live agent, and of a card by itself.

import { credentialIn } from "../card/lint-credentials.ts";
import { parseCard } from "../card/parse.ts";
import type { Trust } from "../card/verify/types.ts";
import { admit, urlOfSource } from "../client/discovery/discovery.ts";
import { MAX_TIMER_MS, toMilliseconds } from "../protocol/duration.ts";
import { refuseUnknownKeys } from "../protocol/option-names.ts";
import { judgeCaching, judgeContent, judgeSignatures } from "./card.ts";
import { checkInterfaces, type InterfacesReport } from "./interfaces.ts";
import { OUT_OF_TIME } from "./line.ts";
import { CHECK_OPTIONS, type CheckOptions } from "./options.ts";
import { Recorder } from "./recorder.ts";
import type { Finding, Report } from "./report.ts";
import { CARD_RULES } from "./rules.ts";
import { fetchCard, unlessRefused } from "./served-card.ts";
import { Verdicts } from "./verdicts.ts";

export { toJUnit } from "./junit.ts";
export type { CheckOptions } from "./options.ts";
export type { Finding, Level, Report, Status, Wire } from "./report.ts";

const MAX_ANSWER_MS = 10_000;
const UNREADABLE = "The card cannot be read";

async function judgeCard(source: unknown, trust?: Trust, url?: string, signal?: AbortSignal) {
  const verdicts = new Verdicts("card", CARD_RULES, "1.0");
  const json = await unlessRefused(() => parseCard(source));
  judgeContent(verdicts, source, json, url);
  if (json) await judgeSignatures(verdicts, json, trust, { url, signal });
  return { verdicts, name: typeof json?.name === "string" ? json.name : undefined };
}

function reportOf(
  target: string,
  name: string | undefined,
  found: InterfacesReport,
  recorder: Recorder,
): Report {
  const show = (text: string): string => recorder.show(text);
  const findings = found.findings.map(
    (one): Finding => ({
      ...one,
      subject: show(one.subject),
      ...(one.detail && { detail: show(one.detail) }),
    }),
  );
  const count = (status: Finding["status"], level?: Finding["level"]): number =>
    findings.filter((one) => one.status === status && one.level === (level ?? one.level)).length;
  const { incomplete } = found;
  return {
    target,
    ...(name && !credentialIn(name) && { agent: show(name) }),
    summary: {
      mustsBroken: count("failed", "MUST"),
      shouldsBroken: count("failed", "SHOULD"),
      passed: count("passed"),
      notChecked: count("not-checked"),
    },
    ...(incomplete && { incomplete: { ...incomplete, message: show(incomplete.message) } }),
    requests: recorder.requests,
    leftRunning: found.leftRunning.map(show),
    findings,
  };
}

/** Lints a card, given as JSON, text or bytes. It calls no agent. `name` is what the report calls the card. */
export async function checkCard(
  source: unknown,
  { name: target = "card", trust }: { name?: string; trust?: Trust } = {},
): Promise<Report> {
  const { verdicts, name } = await judgeCard(source, trust);
  verdicts.skip(["card-max-age", "card-etag"], "The card was not fetched from an agent");
  return reportOf(target, name, { findings: verdicts.findings(UNREADABLE), leftRunning: [] }, new Recorder());
}

/**
 * Checks the live agent at a URL. It sends real messages, which the agent will work on. What the agent does wrong
 * is in the report: it throws only as `connect` does, for wrong options or when there is no card.
 */
export async function checkAgent(url: string | URL, options: CheckOptions = {}): Promise<Report> {
  refuseUnknownKeys(options, CHECK_OPTIONS, "checkAgent");
  const named = urlOfSource(url);
  if (!named) throw new TypeError("checkAgent takes an agent's URL. For a card by itself, use checkCard");
  const totalMs = Math.min(toMilliseconds(options.timeout ?? "2m", "timeout"), MAX_TIMER_MS);
  const workMs = Math.ceil(totalMs / 4);
  options.signal?.throwIfAborted();
  const deadline = new AbortController();
  const { signal } = deadline;
  const stop = (): void => deadline.abort(OUT_OF_TIME);
  const timer = setTimeout(stop, totalMs);
  options.signal?.addEventListener("abort", stop);
  try {
    const recorder = new Recorder(options.onExchange);
    recorder.conceal(options.headers ?? {}, [...named.searchParams.values()]);
    const served = await fetchCard(named, options, recorder, signal);
    const { trust, cardOnly } = options;
    const { verdicts, name } = await judgeCard(served.source, trust, served.url, signal);
    await judgeCaching(verdicts, served, served.revalidate);

    let found: InterfacesReport = { findings: [], leftRunning: [] };
    if (served.discovery && !cardOnly) {
      // As in the client, a credential goes only where a trusted card says.
      const trusted = await unlessRefused(() => admit(served.source, served.url, { trust, signal }));
      const clock = { signal, workMs, answerMs: Math.min(workMs, MAX_ANSWER_MS) };
      const forbidden = trusted ? undefined : "The card is not trusted";
      found = await checkInterfaces(
        trusted ?? served.discovery,
        named,
        { options, recorder, clock },
        forbidden,
      );
    }
    const findings = [...verdicts.findings(UNREADABLE), ...found.findings];
    return reportOf(named.origin + named.pathname, name, { ...found, findings }, recorder);
  } finally {
    clearTimeout(timer);
    options.signal?.removeEventListener("abort", stop);
  }
}
