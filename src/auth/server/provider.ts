// Requests to an identity provider, and the documents that it publishes.

import { setTimeout as delay } from "node:timers/promises";
import { quote } from "../../protocol/errors.ts";
import { failureOf, fetchBounded } from "../../protocol/fetch-bounded.ts";
import { isObject } from "../../protocol/json.ts";
import { parseHttpUrl } from "../../protocol/origins.ts";
import { isCleartext } from "../../protocol/trusted-origins.ts";

/** A token could not be checked, through no fault of its bearer. The message is for the operator. */
export class ProviderError extends Error {
  override readonly name = "ProviderError";
}

/** How a provider is reached. */
export interface ProviderOptions {
  /** The provider's URL, exactly as its tokens give it in `iss`. */
  issuer: string;
  /** Allows `http:` beyond loopback. Whoever can change that traffic can pass as anyone. */
  allowCleartext?: boolean;
  /** Stands in for the global `fetch`, for a proxy or a private CA. */
  fetch?: typeof fetch;
}

/** How long a document is relied on, and so how long a withdrawn key can still be. */
const MAX_AGE_MS = 5 * 60 * 1000;
/** The least time between two fetches of one document, whatever callers send. */
const SPACING_MS = 1000;

/** Why a URL cannot be a provider's, if it cannot. The reason reads on from the URL's name. */
export function urlProblem(url: unknown, { allowCleartext }: ProviderOptions): string | undefined {
  const parsed = parseHttpUrl(url);
  if (!parsed) return `must be a URL such as "https://login.example.com", not ${quote(url)}`;
  if (parsed.username || parsed.password) return "must not hold a user name or a password";
  if (allowCleartext || !isCleartext(parsed)) return undefined;
  return `must use https, not ${quote(url)}. On a network that you trust, set allowCleartext`;
}

/** A provider's answer. A body that is no JSON object reads as an empty one. */
export interface Answer {
  readonly status: number;
  readonly body: Record<string, unknown>;
}

/** Makes one request. Throws a `ProviderError` when there is no answer. */
export async function ask(url: string, options: ProviderOptions, init: RequestInit = {}): Promise<Answer> {
  const headers = { accept: "application/json", ...init.headers };
  const response = await fetchBounded(url, { ...init, headers }, options.fetch).catch((error: unknown) => {
    throw new ProviderError(`${url} could not be read: ${failureOf(error)}`);
  });
  const body: unknown = await response.json().catch(() => undefined);
  return { status: response.status, body: isObject(body) ? body : {} };
}

/** A document that a provider publishes, fetched when it is first needed and again when it is old. */
export class Published<Value> {
  readonly #load: (previous: Value | undefined) => Promise<Value>;
  #value: Value | undefined;
  #freshUntil = 0;
  #loading: Promise<Value> | undefined;
  #nextLoadAt = 0;

  constructor(load: (previous: Value | undefined) => Promise<Value>) {
    this.#load = load;
  }

  /** The document, unless it is too old to rely on. */
  get current(): Value | undefined {
    return Date.now() < this.#freshUntil ? this.#value : undefined;
  }

  async get(): Promise<Value> {
    return this.current ?? this.refresh();
  }

  /** Fetches the document again. Too soon after the last time it waits, where refusing would turn away a new key. */
  refresh(): Promise<Value> {
    this.#loading ??= this.#reload().finally(() => {
      this.#loading = undefined;
      this.#nextLoadAt = performance.now() + SPACING_MS;
    });
    return this.#loading;
  }

  async #reload(): Promise<Value> {
    const wait = this.#nextLoadAt - performance.now();
    if (wait > 0) await delay(wait);
    const value = await this.#load(this.#value);
    this.#value = value;
    this.#freshUntil = Date.now() + MAX_AGE_MS;
    return value;
  }
}

/** Where OpenID Connect Discovery puts an issuer's metadata. */
export function openIdConfigurationUrl(issuer: string): string {
  return `${issuer.replace(/\/$/, "")}/.well-known/openid-configuration`;
}

/** Where RFC 8414 puts it: the issuer's path comes last. */
function authorizationServerUrl(issuer: string): string {
  const { origin, pathname } = new URL(issuer);
  return `${origin}/.well-known/oauth-authorization-server${pathname.replace(/\/$/, "")}`;
}

async function discover(options: ProviderOptions): Promise<Record<string, unknown>> {
  const { issuer } = options;
  const misses: string[] = [];
  for (const url of [openIdConfigurationUrl(issuer), authorizationServerUrl(issuer)]) {
    const { status, body } = await ask(url, options);
    if (status === 200 && body.issuer === issuer) return body;
    if (status === 200 && typeof body.issuer === "string")
      throw new ProviderError(`${url} names the issuer ${quote(body.issuer)}, and not ${quote(issuer)}`);
    misses.push(`${url} answered ${status}`);
  }
  throw new ProviderError(`The issuer publishes no metadata: ${misses.join(", and ")}`);
}

/** Gives the URL under a key of the provider's metadata, such as `jwks_uri`. */
export type Endpoints = (key: string) => Promise<string>;

/** A provider's endpoints, by discovery. */
export function endpointsOf(options: ProviderOptions): Endpoints {
  const metadata = new Published(() => discover(options));
  return async (key) => {
    const url = (await metadata.get())[key];
    const problem = urlProblem(url, options);
    if (problem) throw new ProviderError(`In the metadata of ${options.issuer}, ${key} ${problem}`);
    return String(url);
  };
}
