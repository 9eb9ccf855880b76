// Turns traffic into what a report may show: masked first, and only then cut short.

import type { Traffic } from "../bindings/transport.ts";
import type { Wire } from "./report.ts";

const MASK = "****";
const MAX_TEXT = 2000;
const MAX_HEADERS = 40;
/** Of a long stream, this much of its start and of its end is kept. */
const KEPT_AT_EACH_END = 8;
/** Under this length a secret could be part of any word by chance. */
const DISTINCT_LENGTH = 8;

const escaped = (text: string): string => text.replace(/[^\w]/g, "\\$&");

/** Error messages quote only the start of a long value, so a secret's start is hidden too. */
function hide(text: string, secret: string): string {
  if (secret.length < DISTINCT_LENGTH)
    return text.replace(new RegExp(`(?<![\\w.-])${escaped(secret)}(?![\\w-])`, "g"), MASK);
  const start = secret.slice(0, DISTINCT_LENGTH);
  let shown = "";
  let from = 0;
  for (let at = text.indexOf(start); at >= 0; at = text.indexOf(start, from)) {
    let length = start.length;
    while (length < secret.length && text[at + length] === secret[length]) length++;
    shown += text.slice(from, at) + MASK;
    from = at + length;
  }
  return shown + text.slice(from);
}

/** Counts one check's requests, and keeps its credentials out of its report. */
export class Recorder {
  requests = 0;
  readonly #secrets = new Set<string>();
  readonly #secretHeaders = new Set(["authorization", "proxy-authorization", "cookie", "set-cookie"]);
  readonly #onExchange: ((exchange: Wire[]) => void) | undefined;

  constructor(onExchange?: (exchange: Wire[]) => void) {
    this.#onExchange = onExchange;
  }

  /** Hides these headers, and their values and the `others` wherever an agent repeats them. */
  conceal(headers: Readonly<Record<string, string>>, others: readonly string[]): void {
    const values = [...others];
    for (const [name, value] of Object.entries(headers)) {
      this.#secretHeaders.add(name.toLowerCase());
      const [, scheme, credential] = /^(Bearer|Basic) (.+)$/i.exec(value) ?? [];
      if (name === "cookie") values.push(...value.split("; ").map((pair) => pair.replace(/^[^=]*=/, "")));
      else values.push(credential ?? value);
      if (scheme?.toLowerCase() === "basic" && credential)
        values.push(
          Buffer.from(credential, "base64")
            .toString()
            .replace(/^[^:]*:/, ""),
        );
    }
    for (const value of values.filter(Boolean)) {
      for (const spelling of [value, encodeURIComponent(value), JSON.stringify(value).slice(1, -1)])
        this.#secrets.add(spelling);
    }
  }

  /** Text that may be shown. */
  show(text: string): string {
    // Each secret costs a pass over the text, so most of what would be cut goes first.
    const masked = [...this.#secrets].reduce(hide, text.slice(0, 16 * MAX_TEXT));
    return masked.length > MAX_TEXT ? `${masked.slice(0, MAX_TEXT)}…` : masked;
  }

  /** One call's traffic, as it may be shown. */
  record(traffic: readonly Traffic[]): Wire[] {
    this.requests += traffic.filter(({ type }) => type === "request").length;
    const omitted = traffic.length - 2 * KEPT_AT_EACH_END;
    const gap: Traffic = { type: "frame", body: `(${omitted} more events)` };
    const kept = omitted > 1 ? traffic.toSpliced(KEPT_AT_EACH_END, omitted, gap) : traffic;
    const exchange = kept.map(({ type, method, url, status, headers, body }) => ({
      type,
      ...(method && { method }),
      ...(url && { url: this.show(url) }),
      ...(status !== undefined && { status }),
      ...(headers && { headers: this.#headers(headers) }),
      ...(body && { body: this.show(body) }),
    }));
    this.#onExchange?.(exchange);
    return exchange;
  }

  #headers(headers: Readonly<Record<string, unknown>>): Record<string, string> {
    return Object.fromEntries(
      Object.entries(headers)
        .slice(0, MAX_HEADERS)
        .map(([name, value]) => [
          name,
          this.#secretHeaders.has(name.toLowerCase()) ? MASK : this.show(String(value)),
        ]),
    );
  }
}
