import { type Duration, MAX_TIMER_MS, toMilliseconds } from "../protocol/duration.ts";
import { quote } from "../protocol/errors.ts";
import { refuseUnknownKeys } from "../protocol/option-names.ts";
import { AddressGuard, type AddressRules } from "./address-guard.ts";
import { Vault } from "./vault.ts";

/** How a server delivers webhooks. */
export interface PushOptions extends AddressRules {
  /**
   * Encrypts tokens and credentials in the store: at least 32 random characters. Of a list, the first key seals
   * and each can open, so put a new key first.
   */
  key?: string | readonly string[];
  /** How long one try may take. The default is 15 seconds. */
  timeout?: Duration;
  /** The longest wait before the first retry. Each later one is half as long again. The default is 1 second. */
  retryDelay?: Duration;
  /** How long one delivery may keep failing before its webhook is stopped. The default is 24 hours. */
  giveUpAfter?: Duration;
  /** The configs that one task may have. The default is 32. */
  maxPerTask?: number;
  /** The deliveries that one node has under way at once. The default is 2,048. */
  concurrency?: number;
}

/** The options, checked and with every default filled in. */
export interface PushSettings {
  readonly guard: AddressGuard;
  readonly vault: Vault;
  readonly timeoutMs: number;
  readonly retryDelayMs: number;
  readonly giveUpAfterMs: number;
  readonly maxPerTask: number;
  readonly concurrency: number;
}

const NAMES = [
  "allow",
  "only",
  "resolve",
  "key",
  "timeout",
  "retryDelay",
  "giveUpAfter",
  "maxPerTask",
  "concurrency",
] satisfies (keyof PushOptions)[];

function count(value: number, option: string): number {
  if (Number.isInteger(value) && value >= 1) return value;
  throw new TypeError(`${option} must be a whole number from 1, not ${quote(value)}`);
}

function delay(duration: Duration, option: string): number {
  const milliseconds = toMilliseconds(duration, option);
  if (milliseconds >= 1 && milliseconds <= MAX_TIMER_MS) return milliseconds;
  throw new TypeError(`${option} must be between 1 millisecond and 24 days, not ${quote(duration)}`);
}

/** Throws a `TypeError` that names an invalid option. */
export function pushSettings(options: PushOptions): PushSettings {
  refuseUnknownKeys(options, NAMES, "push");
  const {
    timeout = "15s",
    retryDelay = "1s",
    giveUpAfter = "24h",
    maxPerTask = 32,
    concurrency = 2048,
  } = options;
  return {
    guard: new AddressGuard(options, "push."),
    vault: new Vault(options.key),
    timeoutMs: delay(timeout, "push.timeout"),
    retryDelayMs: delay(retryDelay, "push.retryDelay"),
    giveUpAfterMs: toMilliseconds(giveUpAfter, "push.giveUpAfter"),
    maxPerTask: count(maxPerTask, "push.maxPerTask"),
    concurrency: count(concurrency, "push.concurrency"),
  };
}
