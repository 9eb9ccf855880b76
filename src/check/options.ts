// What a caller can set on a check.

import type { ConnectOptions } from "../client/options.ts";
import type { Duration } from "../protocol/duration.ts";
import type { Part } from "../protocol/types.ts";
import type { Wire } from "./report.ts";

/** The options of `checkAgent`. Those that `connect` has too mean the same here. */
export interface CheckOptions
  extends Pick<ConnectOptions, "credentials" | "trust" | "tls" | "version" | "binding" | "extensions"> {
  /** Headers for the caller's own requests. They are treated as credentials. */
  headers?: Readonly<Record<string, string>>;
  /** The content of each valid message. The default is a short greeting. */
  parts?: readonly Part[];
  /** Checks the card and how it is served, and calls no interface. */
  cardOnly?: boolean;
  /** The time for the whole check, of which one message may take a quarter. The default is 2 minutes. */
  timeout?: Duration;
  /** Told of each call's traffic when the call ends, masked as in a finding. */
  onExchange?: (exchange: Wire[]) => void;
  /** Stops the check, which still cancels its tasks and gives what it has found. */
  signal?: AbortSignal;
}

/** The names in `CheckOptions`. */
export const CHECK_OPTIONS = [
  "credentials",
  "trust",
  "tls",
  "version",
  "binding",
  "extensions",
  "headers",
  "parts",
  "cardOnly",
  "timeout",
  "onExchange",
  "signal",
] satisfies (keyof CheckOptions)[];
