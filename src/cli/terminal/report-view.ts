// A conformance report as text: what is broken, what was not checked, and then the verdict.

import { citation, exchangeLines } from "../../check/junit.ts";
import type { Finding, Report } from "../../check/report.ts";
import type { Output } from "./output.ts";
import { safeLine } from "./text.ts";

const MAX_LINE = 400;

/** Findings that say the same of several interfaces, as the first of them and all their subjects. */
function merged(findings: Finding[], keyOf: (finding: Finding) => unknown): [Finding, string][] {
  const groups = new Map<string, [Finding, ...Finding[]]>();
  for (const finding of findings) {
    const key = JSON.stringify(keyOf(finding));
    groups.set(key, [...(groups.get(key) ?? []), finding]);
  }
  return [...groups.values()].map((group) => [group[0], group.map(({ subject }) => subject).join(", ")]);
}

/** Each entry is one line, whatever an agent put in it. */
const lines = (entries: string[]): string => entries.map(safeLine).join("\n");

function showFailure(output: Output, finding: Finding, subjects: string): void {
  const { level, rule, title, detail, fix, exchange } = finding;
  output.field(`Broken ${level}`, detail);
  output.field("Rule", `${rule}, ${citation(finding)}: ${title}`);
  output.field("Where", subjects);
  output.field("Fix", fix);
  if (!exchange) output.gap();
  else {
    const cut = (line: string): string =>
      output.verbose || line.length <= MAX_LINE ? line : `${line.slice(0, MAX_LINE)}…`;
    output.block("Exchange", lines(exchangeLines(exchange, output.verbose).map(cut)));
  }
}

/** One entry for each reason, since one obstacle leaves many rules unchecked. */
function uncheckedLines(findings: Finding[]): string[] {
  const byRule = merged(findings, ({ rule, detail }) => [rule, detail]);
  const reasons = new Map<string, string[]>();
  for (const [{ rule, detail }, subjects] of byRule) {
    const reason = `${detail} (${subjects})`;
    reasons.set(reason, [...(reasons.get(reason) ?? []), rule]);
  }
  return [...reasons].flatMap(([reason, rules]) => [reason, `  ${rules.join(", ")}`]);
}

/** Prints a report. */
export function showReport(
  output: Output,
  { target, agent, findings, summary, requests, incomplete }: Report,
): void {
  const having = (status: Finding["status"]): Finding[] => findings.filter((one) => one.status === status);
  output.field("Agent", agent);
  output.field("Target", target);
  output.field("Checked", [...new Set(findings.map(({ subject }) => subject))].join(", "));
  output.gap();

  const failed = having("failed").sort((a, b) => a.level.localeCompare(b.level));
  for (const [finding, subjects] of merged(failed, (one) => [one.rule, citation(one), one.detail]))
    showFailure(output, finding, subjects);
  if (output.verbose && summary.passed > 0) {
    const passed = merged(having("passed"), ({ rule }) => rule);
    output.block(
      "Passed",
      lines(passed.map(([{ rule, title }, subjects]) => `${rule}: ${title} (${subjects})`)),
    );
  }
  if (summary.notChecked > 0) output.block("Not checked", lines(uncheckedLines(having("not-checked"))));

  const { mustsBroken, shouldsBroken, passed, notChecked } = summary;
  output.field(
    "Findings",
    `${mustsBroken} MUST and ${shouldsBroken} SHOULD broken, ${passed} passed, ${notChecked} not checked`,
  );
  output.field("Requests", requests || undefined);
  output.field("Result", mustsBroken > 0 ? "FAIL" : incomplete ? "INCOMPLETE" : "PASS");
}
