// Gathers what the probes saw of one subject. A rule that no probe spoke of is not checked, never passed.

import type { ProtocolVersion } from "../protocol/v03/names.ts";
import type { Finding, Wire } from "./report.ts";
import type { Rule, RuleId } from "./rules.ts";

/** Whatever holds the traffic behind a verdict. */
export interface Evidence {
  readonly wire: readonly Wire[];
}

/** What a failure knows better than its rule. */
type Particulars = Partial<Pick<Finding, "fix" | "section">>;

type Failure = Particulars & Pick<Finding, "detail" | "exchange">;

/** The most failures that are kept of one rule. */
const MAX_FAILURES = 50;

/** The verdicts on the card, or on one interface. A failure outweighs a doubt, and a doubt outweighs a pass. */
export class Verdicts {
  readonly #subject: string;
  readonly #version: ProtocolVersion;
  readonly #rules: Map<string, Rule>;
  readonly #passed = new Set<string>();
  readonly #doubts = new Map<string, string>();
  readonly #failures = new Map<string, Failure[]>();

  constructor(subject: string, rules: Record<string, Rule>, version: ProtocolVersion, binding = "") {
    this.#subject = subject;
    this.#version = version;
    this.#rules = new Map(
      Object.entries(rules).filter(
        ([, { v03, bindings }]) => (version === "1.0" || v03) && (bindings?.includes(binding) ?? true),
      ),
    );
  }

  /** Whether the subject is held to a rule. */
  applies(rule: RuleId): boolean {
    return this.#rules.has(rule);
  }

  /** Leaves out a rule about something that the card does not declare. */
  waive(...rules: RuleId[]): void {
    for (const rule of rules) this.#rules.delete(rule);
  }

  pass(rule: RuleId): void {
    this.#passed.add(rule);
  }

  skip(rules: RuleId | RuleId[], reason: string): void {
    for (const rule of [rules].flat()) if (!this.#doubts.has(rule)) this.#doubts.set(rule, reason);
  }

  fail(rule: RuleId, detail: string, evidence: Evidence[] = [], particulars?: Particulars): void {
    const failures = this.#failures.get(rule) ?? [];
    if (failures.length === MAX_FAILURES || failures.some((failure) => failure.detail === detail)) return;
    const exchange = evidence.flatMap(({ wire }) => wire);
    failures.push({ detail, ...particulars, ...(exchange.length > 0 && { exchange }) });
    this.#failures.set(rule, failures);
  }

  /** Passes the rule, unless there is a `fault`. */
  judge(rule: RuleId, fault: string | false | undefined, ...evidence: Evidence[]): void {
    if (fault) this.fail(rule, fault, evidence);
    else this.pass(rule);
  }

  /** `otherwise` says why the rules that nothing spoke of were not checked. */
  findings(otherwise: string): Finding[] {
    return [...this.#rules].flatMap(([rule, { title, level, section, v03, fix }]): Finding[] => {
      const specification = this.#version;
      const cited = specification === "0.3" && v03 ? v03 : section;
      const about = { rule, title, level, specification, section: cited, subject: this.#subject };
      const failures = this.#failures.get(rule);
      if (failures) return failures.map((failure) => ({ ...about, status: "failed", fix, ...failure }));
      const detail = this.#doubts.get(rule) ?? (this.#passed.has(rule) ? undefined : otherwise);
      return [detail ? { ...about, status: "not-checked", detail } : { ...about, status: "passed" }];
    });
  }
}
