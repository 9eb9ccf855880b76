// The value of each flag: from the command line, the environment, a file or its default, in that order.

import { MAX_TIMER_MS } from "../protocol/duration.ts";
import { quote } from "../protocol/errors.ts";
import { DEBUG_FLAGS } from "./catalog/shared-flags.ts";
import type { Command, Flag } from "./command.ts";
import { type ConfigFile, configFiles } from "./config-files.ts";
import { usageError } from "./failure.ts";

/** A flag as it stood on the command line. A switch has the value `"true"`. */
export interface Given {
  readonly name: string;
  readonly value: string;
}

/** What a flag is set to, and by what. */
interface Setting {
  readonly values: readonly string[];
  readonly source: "flag" | "environment" | "file" | "default";
  readonly file?: ConfigFile;
}

const UNIT_MS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** A shorter secret would be found in innocent text. */
const MIN_REDACTED_LENGTH = 8;

/** All the flags that a command takes. */
export const flagsOf = (command: Command): Flag[] => [...command.flags, ...DEBUG_FLAGS];

/** One run's flags, by their long names. A flag that the command does not take reads as unset. */
export class Flags {
  /** The flags on the command line, in their order. */
  readonly given: readonly Given[];
  readonly declared: readonly Flag[];
  /** The `.env` files that apply, the strongest first. */
  readonly files: readonly ConfigFile[];

  constructor(command: Command, given: readonly Given[]) {
    this.given = given;
    this.declared = flagsOf(command);
    const readsFiles = command.flags.some(({ env }) => env?.startsWith("A2ACLI_"));
    this.files = readsFiles ? configFiles(given.findLast(({ name }) => name === "config")?.value) : [];
    for (const { name, choices } of this.declared) if (choices) this.text(name);
  }

  /** Where a flag's value comes from. */
  setting(name: string): Setting {
    const flag = this.#flag(name);
    const values = this.given.filter((given) => given.name === name).map(({ value }) => value);
    if (values.length > 0) return { values, source: "flag" };
    const { env = "", repeats, fallback } = flag ?? {};
    // A comma separates a variable's values, unless it is inside a header's value.
    const separator = name === "svc-param" ? /,(?=\s*[\w-]+:(?!\/\/))/ : ",";
    const split = (text: string): string[] =>
      (repeats ? text.split(separator) : [text]).map((one) => one.trim());
    const inEnvironment = process.env[env];
    if (inEnvironment) return { values: split(inEnvironment), source: "environment" };
    const file = this.files.find((candidate) => candidate.values[env]);
    if (file) return { values: split(file.values[env] ?? ""), source: "file", file };
    return { values: fallback === undefined ? [] : [fallback], source: "default" };
  }

  /** Every value of a flag that repeats. */
  list(name: string): string[] {
    return [...this.setting(name).values];
  }

  /** A flag's value. Of several, the last counts. */
  text(name: string): string | undefined {
    const text = this.setting(name).values.at(-1);
    const choices = this.#flag(name)?.choices;
    if (text === undefined || !choices) return text;
    const chosen = choices.find((choice) => choice.toLowerCase() === text.toLowerCase());
    return chosen ?? this.refuse(name, `one of ${choices.join(", ")}`);
  }

  /** The value of a flag that the command cannot do without. */
  required(name: string): string {
    const text = this.text(name);
    if (text) return text;
    throw usageError(`--${name} is missing: ${this.#flag(name)?.help}`);
  }

  /** Whether a switch is on. */
  on(name: string): boolean {
    const text = this.text(name) ?? "false";
    if (/^(true|1|yes|on)$/i.test(text)) return true;
    return /^(false|0|no|off)$/i.test(text) ? false : this.refuse(name, "true or false");
  }

  /** A whole number. */
  integer(name: string, least = 0, most = 2 ** 31 - 1): number | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    const number = /^\d+$/.test(text) ? Number(text) : Number.NaN;
    return number >= least && number <= most
      ? number
      : this.refuse(name, `a whole number from ${least} to ${most}`);
  }

  /** A port, where 0 picks a free one. */
  port(name: string): number | undefined {
    return this.integer(name, 0, 65_535);
  }

  /** A duration such as `500ms` or `1m30s`, in milliseconds. A bare number is seconds. */
  duration(name: string): number | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    let total = 0;
    const rest = text.replace(/(\d*\.?\d+) ?(ms|s|m|h|d|$)/g, (_term, amount: string, unit: string) => {
      total += Number(amount) * (UNIT_MS[unit] ?? 1000);
      return "";
    });
    return rest === "" && total >= 1 && total <= MAX_TIMER_MS
      ? Math.round(total)
      : this.refuse(name, "a duration from 1ms to 24d, such as 500ms, 30s or 1m30s");
  }

  /** Text without the value of any secret flag, in case an agent or a library quotes one. */
  redact(text: string): string {
    const secrets = this.declared
      .filter(({ secret }) => secret)
      .flatMap(({ name }) => this.list(name).map((value) => value.replace(/^[\w-]+:\s*(\w+ )?/, "")))
      .filter((secret) => secret.length >= MIN_REDACTED_LENGTH);
    return secrets.reduce((rest, secret) => rest.replaceAll(secret, "***"), text);
  }

  /** Throws the error for a value that is not what it must be, and names where that value was set. */
  refuse(name: string, wanted: string): never {
    const { values, source, file } = this.setting(name);
    const { env, secret } = this.#flag(name) ?? {};
    const where = source === "flag" ? `--${name}` : `${env}${file ? ` in ${file.path}` : ""}`;
    throw usageError(`${where} must be ${wanted}${secret ? "" : `, not ${quote(values.join(","))}`}`);
  }

  #flag(name: string): Flag | undefined {
    return this.declared.find((flag) => flag.name === name);
  }
}
