// A report as JUnit XML, which CI systems show as test results.

import { unicodeEscape } from "../protocol/unicode-escape.ts";
import type { Finding, Report, Wire } from "./report.ts";

/** What XML 1.0 cannot hold even as a reference, and what drives a terminal or reorders text. */
const UNSAFE = /(?![\t\n])[\p{Cc}\p{Cs}\u2028\u2029\u202a-\u202e\u2066-\u2069\ufffe\uffff]/gu;

function text(value: string): string {
  return value
    .replace(UNSAFE, unicodeEscape)
    .replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

function attributes(values: Record<string, string | number>): string {
  return Object.entries(values)
    .map(([name, value]) => ` ${name}="${text(String(value).replace(/[\t\n]/g, " "))}"`)
    .join("");
}

/** An exchange as lines of text, as `curl -v` shows one. The headers of A2A itself are always there. */
export function exchangeLines(exchange: readonly Wire[], allHeaders: boolean): string[] {
  return exchange.flatMap(({ type, method, url, status, headers = {}, body }) => {
    const start = type === "request" ? [method, url].filter(Boolean).join(" ") : status?.toString();
    const fields = Object.entries(headers)
      .filter(([name]) => allHeaders || name.includes("a2a-"))
      .map(([name, value]) => `${name}: ${value}`);
    const lines = [start, ...fields, body].filter((line) => line !== undefined);
    return lines.map((line) => `${type === "request" ? ">" : "<"} ${line}`);
  });
}

/** Where a finding's rule is written. */
export function citation({ specification, section }: Finding): string {
  return specification === "1.0" ? `§${section}` : `§${section} of ${specification}`;
}

const isFailure = ({ status, level }: Finding): boolean => status === "failed" && level === "MUST";

/** JUnit has no warnings. A broken SHOULD must not fail a build and did not pass, so it counts as skipped. */
function testCase(finding: Finding, name: string): string {
  const { subject, level, status, detail = "", fix, exchange = [] } = finding;
  const start = `    <testcase${attributes({ classname: subject, name })}`;
  if (status === "passed") return `${start}/>`;
  const body = text(
    [`${level} ${citation(finding)}`, `Fix: ${fix}`, ...exchangeLines(exchange, true)].join("\n"),
  );
  const inner = isFailure(finding)
    ? `<failure${attributes({ type: level, message: detail })}>${body}</failure>`
    : status === "failed"
      ? `<skipped${attributes({ message: `Broken SHOULD: ${detail}` })}/><system-out>${body}</system-out>`
      : `<skipped${attributes({ message: `Not checked: ${detail}` })}/>`;
  return `${start}>${inner}</testcase>`;
}

function counts(findings: readonly Finding[]): Record<string, number> {
  const failures = findings.filter(isFailure).length;
  const skipped = findings.filter(({ status }) => status !== "passed").length - failures;
  return { tests: findings.length, failures, errors: 0, skipped };
}

function testSuite(subject: string, findings: readonly Finding[]): string[] {
  const cases = findings.map((finding, index) => {
    // CI systems merge cases of one name.
    const earlier = findings.slice(0, index).filter(({ rule }) => rule === finding.rule).length;
    return testCase(finding, `${finding.rule}: ${finding.title}${earlier > 0 ? ` (${earlier + 1})` : ""}`);
  });
  return [`  <testsuite${attributes({ name: subject, ...counts(findings) })}>`, ...cases, "  </testsuite>"];
}

/** A report as a JUnit document: a suite for the card and for each interface, and a case for each finding. */
export function toJUnit({ target, findings }: Report): string {
  const subjects = [...new Set(findings.map(({ subject }) => subject))];
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites${attributes({ name: `A2A conformance of ${target}`, ...counts(findings) })}>`,
    ...subjects.flatMap((name) =>
      testSuite(
        name,
        findings.filter(({ subject }) => subject === name),
      ),
    ),
    "</testsuites>\n",
  ].join("\n");
}
