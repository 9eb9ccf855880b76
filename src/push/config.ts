// A caller's config: what is refused, what is stored, and what is shown again.

import { hash } from "node:crypto";
import type { TraceHeaders } from "../engine/telemetry.ts";
import { invalidParams, type Violation } from "../protocol/errors.ts";
import { newId } from "../protocol/ids.ts";
import { parseOwn } from "../protocol/json.ts";
import type { TaskPushNotificationConfig } from "../protocol/types.ts";
import type { ProtocolVersion } from "../protocol/v03/names.ts";
import type { ListedWebhook, StoredWebhook } from "../store/webhook-contract.ts";
import type { AddressGuard } from "./address-guard.ts";
import { TOKEN_HEADERS } from "./headers.ts";
import type { Vault } from "./vault.ts";

/** What the store keeps of a config, apart from its secrets. */
export interface Target {
  readonly url: string;
  readonly scheme?: string;
  /** The version that the config was made over, which its deliveries speak. */
  readonly version: ProtocolVersion;
  /** Begins the id of each delivery. A config that replaces this one has another. */
  readonly stream: string;
  /** See `secretsMark`. */
  readonly mark: string;
  readonly trace?: TraceHeaders;
}

type Secrets = { readonly token?: string; readonly credentials?: string };

const MAX_URL_LENGTH = 4096;
const MAX_SECRET_LENGTH = 8192;
const MAX_SCHEME_LENGTH = 64;

// No message quotes a secret, or more of a URL than its host: a path is often a secret too.
function urlFault(text: string, guard: AddressGuard): string | undefined {
  if (text.length > MAX_URL_LENGTH) return `must be at most ${MAX_URL_LENGTH} characters`;
  if (/\p{Cc}/u.test(text.trim()) || !URL.canParse(text)) return "must be a whole http:// or https:// URL";
  const url = new URL(text);
  if (url.username || url.password) return "must hold no user name or password. Put them in authentication";
  const refusal = guard.refusal(url);
  if (refusal?.reason === "not-public") {
    return `${refusal.message}. The agent's operator can permit it with push.allow or --allow-webhook`;
  }
  return refusal?.reason === "scheme" ? refusal.message : undefined;
}

function secretFault(secret: string | undefined): string | undefined {
  if (secret === undefined) return undefined;
  if (secret.length > MAX_SECRET_LENGTH) return `must be at most ${MAX_SECRET_LENGTH} characters`;
  return /^[ -~]*$/.test(secret) && secret === secret.trim()
    ? undefined
    : "must fit an HTTP header: printable ASCII, with no line break and no space at either end";
}

function schemeFault(scheme: string | undefined): string | undefined {
  return scheme === undefined || (scheme.length <= MAX_SCHEME_LENGTH && /^[\w!#$%&'*+.^`|~-]+$/.test(scheme))
    ? undefined
    : 'must be the name of an HTTP authentication scheme, such as "Bearer"';
}

/** Throws `INVALID_PARAMS` for a config that could never be delivered to. `path` is put before each field. */
export function checkConfig(config: TaskPushNotificationConfig, guard: AddressGuard, path = ""): void {
  const faults = {
    url: urlFault(config.url, guard),
    token: secretFault(config.token),
    "authentication.scheme": schemeFault(config.authentication?.scheme),
    "authentication.credentials": secretFault(config.authentication?.credentials),
  };
  const violations = Object.entries(faults).flatMap(([field, description]): Violation[] =>
    description ? [{ field: path + field, description }] : [],
  );
  if (violations.length > 0) throw invalidParams(...violations);
}

/** The id of a send's config. One that has none, and comes again with each turn, must not pile up. */
export function inlineId(
  config: TaskPushNotificationConfig,
  version: ProtocolVersion,
  taskId: string,
): string {
  // In 0.3 a task's one unnamed config has the task's id.
  return config.id ?? (version === "1.0" ? hash("sha256", taskId + config.url).slice(0, 32) : taskId);
}

function secretsJson({ token, authentication }: TaskPushNotificationConfig): string {
  return JSON.stringify({ token, credentials: authentication?.credentials } satisfies Secrets);
}

/** 16 bits of a hash: enough to notice that a repeated message has a new token, and too few to find one by. */
function secretsMark(config: TaskPushNotificationConfig, stream: string): string {
  return hash("sha256", stream + secretsJson(config)).slice(0, 4);
}

/** The two texts that the store keeps of a checked config. */
export function storeConfig(
  config: TaskPushNotificationConfig,
  { taskId, version, trace }: { taskId: string } & Pick<Target, "version" | "trace">,
  vault: Vault,
): Pick<StoredWebhook, "config" | "secrets"> {
  const stream = newId();
  const mark = secretsMark(config, stream);
  const target: Target = {
    url: config.url,
    scheme: config.authentication?.scheme,
    version,
    stream,
    mark,
    trace,
  };
  const text = JSON.stringify(target);
  const secrets = secretsJson(config);
  return { config: text, secrets: secrets === "{}" ? "" : vault.seal(secrets, taskId + text) };
}

/** Whether a stored webhook was made from a config like this one. */
export function isLike(stored: ListedWebhook, config: TaskPushNotificationConfig): boolean {
  const { url, stream, mark } = parseOwn<Target>(stored.config);
  return url === config.url && mark === secretsMark(config, stream);
}

/** A stored webhook as its caller may see it: without the token and the credentials. */
export function showConfig(
  { id, config }: Pick<ListedWebhook, "id" | "config">,
  { tenant, taskId }: { tenant?: string; taskId: string },
): TaskPushNotificationConfig {
  const { url, scheme } = parseOwn<Target>(config);
  return { ...(tenant && { tenant }), id, taskId, url, ...(scheme && { authentication: { scheme } }) };
}

/** The headers that every delivery to a webhook has. Throws when its secrets cannot be opened. */
export function headersOf(webhook: StoredWebhook, target: Target, vault: Vault): Record<string, string> {
  const { secrets, taskId, config } = webhook;
  const { token, credentials } =
    secrets === "" ? {} : parseOwn<Secrets>(vault.open(secrets, taskId + config));
  // Plain JSON parsers skip the specification's `application/a2a+json`.
  const headers: Record<string, string> = { ...target.trace, "content-type": "application/json" };
  headers["user-agent"] = "parley-a2a";
  if (credentials) headers.authorization = `${target.scheme} ${credentials}`;
  if (token) for (const name of TOKEN_HEADERS) headers[name] = token;
  return headers;
}
