// The options of a server, and their defaults.

import { LIMITS, type Limits, type Settings } from "../engine/runtime.ts";
import { type Duration, toMilliseconds } from "../protocol/duration.ts";
import { quote } from "../protocol/errors.ts";
import type { Logger } from "../protocol/logger.ts";
import { PROTOCOL_VERSION } from "../protocol/names.ts";
import { refuseUnknownKeys } from "../protocol/option-names.ts";
import { type ProtocolVersion, V03 } from "../protocol/v03/names.ts";
import type { PushOptions } from "../push/push.ts";
import { ACCESS_KEYS, type AccessOptions } from "./access/options.ts";
import type { AddressOptions } from "./addresses.ts";
import { CARD_KEYS, type CardOptions } from "./cards-options.ts";
import { isLogLevel, jsonLogger, type LogLevel } from "./logger.ts";
import type { StoreOption } from "./open-store.ts";

/** What `serve` and `createServer` both take. */
export interface ServerOptions extends AccessOptions, AddressOptions, CardOptions {
  /** `"memory"`, the path of a SQLite file, a `postgres://` URL, or a store. */
  store?: StoreOption;
  /** How webhooks are delivered. `false` turns them off. */
  push?: PushOptions | boolean;
  /** The versions of the protocol to speak. The default is both. */
  versions?: readonly ProtocolVersion[];
  /** `false` runs a message that is sent twice two times. */
  repeats?: boolean;
  limits?: Partial<Limits>;
  /** Deletes tasks this long after they end. By default they are kept. */
  retention?: Duration;
  /** Fails a turn that runs for longer. The default is 24 hours, and `Infinity` is none. */
  turnTimeout?: Duration;
  /** How long running turns may go on once the server is told to stop. The default is 25 s. */
  shutdownGrace?: Duration;
  /** How long a node must be silent before others take its turns. The default is 10 s. */
  leaseTimeout?: Duration;
  /** A logger such as pino's, or the level of the built-in one. `false` is silent. */
  logger?: Logger | LogLevel | false;
  /** For hosts that freeze a process after its response: it is given each turn that is still running. */
  waitUntil?: (work: Promise<unknown>) => void;
}

/** The keys of `ServerOptions`. */
export const SERVER_KEYS: readonly string[] = [
  "store",
  "push",
  "versions",
  "repeats",
  "limits",
  "retention",
  "turnTimeout",
  "shutdownGrace",
  "leaseTimeout",
  "logger",
  "waitUntil",
  "publicUrl",
  "basePath",
  "trustProxy",
  ...ACCESS_KEYS,
  ...CARD_KEYS,
];

/** The options, checked and with their defaults. */
export interface ServerSettings extends Omit<Settings, "store" | "agents" | "telemetry"> {
  readonly versions: readonly ProtocolVersion[];
  readonly shutdownGraceMs: number;
}

const VERSIONS: readonly ProtocolVersion[] = [PROTOCOL_VERSION, V03];
const MIN_LEASE_MS = 100;

function readVersions(versions: readonly ProtocolVersion[]): ProtocolVersion[] {
  const known =
    Array.isArray(versions) && versions.length > 0 && versions.every((version) => VERSIONS.includes(version));
  if (!known) throw new TypeError('versions must be a list of "1.0", "0.3" or both');
  return VERSIONS.filter((version) => versions.includes(version));
}

function readLimits(given: Partial<Limits>): Limits {
  refuseUnknownKeys(given, Object.keys(LIMITS), "limits");
  const set = Object.entries(given).filter(([, value]) => value !== undefined);
  for (const [name, value] of set) {
    const least = name === "queuedTurns" ? 0 : 1;
    if (!Number.isInteger(value) || value < least) {
      throw new TypeError(`limits.${name} must be a whole number from ${least}, not ${quote(value)}`);
    }
  }
  return { ...LIMITS, ...Object.fromEntries(set) };
}

function readLogger(logger: ServerOptions["logger"] = "info"): Logger {
  if (logger === false) return jsonLogger("silent");
  if (isLogLevel(logger)) return jsonLogger(logger);
  if (
    [logger?.debug, logger?.info, logger?.warn, logger?.error].every((method) => typeof method === "function")
  )
    return logger;
  throw new TypeError(
    'logger must be false, a level such as "warn", or an object with debug, info, warn and error',
  );
}

/** Elsewhere 0 often means "off". Here it would delete every task, or fail every turn. */
function readPeriod(duration: Duration, option: string): number {
  const milliseconds = toMilliseconds(duration, option);
  if (milliseconds > 0) return milliseconds;
  throw new TypeError(`${option} must be more than 0. To turn it off, give Infinity`);
}

/** Throws a `TypeError` that names the option which is wrong. */
export function readOptions(options: ServerOptions): ServerSettings {
  const {
    versions = VERSIONS,
    limits = {},
    retention,
    turnTimeout = "24h",
    shutdownGrace = "25s",
    leaseTimeout = "10s",
    repeats = true,
    waitUntil,
  } = options;
  if (typeof repeats !== "boolean")
    throw new TypeError(`repeats must be true or false, not ${quote(repeats)}`);
  if (waitUntil !== undefined && typeof waitUntil !== "function")
    throw new TypeError(`waitUntil must be a function, not ${quote(waitUntil)}`);
  const leaseTimeoutMs = toMilliseconds(leaseTimeout, "leaseTimeout");
  if (!(leaseTimeoutMs >= MIN_LEASE_MS && leaseTimeoutMs <= 3_600_000)) {
    throw new TypeError(
      `leaseTimeout must be from ${MIN_LEASE_MS} ms to an hour, not ${quote(leaseTimeout)}`,
    );
  }
  return {
    versions: readVersions(versions),
    limits: readLimits(limits),
    logger: readLogger(options.logger),
    repeats,
    retentionMs:
      retention === undefined || retention === Infinity ? undefined : readPeriod(retention, "retention"),
    turnTimeoutMs: readPeriod(turnTimeout, "turnTimeout"),
    shutdownGraceMs: toMilliseconds(shutdownGrace, "shutdownGrace"),
    leaseTimeoutMs,
    waitUntil,
  };
}
