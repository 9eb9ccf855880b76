// Keeps an OAuth client's tokens. The flows that get them are loaded on first use, with oauth4webapi.

import { quote } from "../../protocol/errors.ts";
import { sortedJson } from "../../protocol/json.ts";
import { refuseUnknownKeys } from "../../protocol/option-names.ts";
import { parseHttpUrl } from "../../protocol/origins.ts";
import { isCleartext } from "../../protocol/trusted-origins.ts";
import type { CardScopes, OAuthSources } from "./choose.ts";
import type { OAuthClient, Tokens } from "./credentials.ts";
import type { SecretSource } from "./secrets.ts";

/** What an OAuth client is used with. */
export interface OAuthContext {
  /** The agent's origin. Saved tokens are kept apart by it, so that one agent never gets another's. */
  agent: string;
  allowCleartext: boolean;
  fetch?: typeof fetch;
}

const URLS = ["issuer", "tokenUrl", "authorizationUrl", "deviceAuthorizationUrl"];
const CLIENT = ["clientId", "clientSecret", "clientAuthentication", "scopes", "parameters"];
/** When a replacement is refused too, a third token will not help, and would cost a login for each request. */
const REPLACEMENT_PAUSE_MS = 10_000;

/** The provider's origin. Throws a `TypeError` for a client that could not work. */
function checkClient(client: OAuthClient, name: string, { allowCleartext }: OAuthContext): string {
  const fail = (problem: string): never => {
    throw new TypeError(`${name}${problem}`);
  };
  if (typeof client !== "object") fail(" must be an object, such as { issuer, clientId, clientSecret }");
  refuseUnknownKeys(client, [...URLS, ...CLIENT, "deviceCode", "authorizationCode", "store"], name);
  for (const [key, value] of Object.entries(client)) {
    if (!URLS.includes(key) || value === undefined) continue;
    const url = parseHttpUrl(value) ?? fail(`.${key} must be a URL, not ${quote(value)}`);
    if (url.username || url.password) fail(`.${key} must not hold a user name or a password`);
    if (isCleartext(url) && !allowCleartext) fail(`.${key} needs HTTPS, or credentials.allowCleartext`);
  }
  const { clientId, clientSecret, deviceCode, authorizationCode, scopes = [] } = client;
  if (!clientId) fail(" needs a clientId");
  if (!Array.isArray(scopes)) fail(`.scopes must be a list, not ${quote(scopes)}`);
  if (deviceCode && authorizationCode) fail(" takes deviceCode or authorizationCode, not both");
  if (!deviceCode && !authorizationCode && !clientSecret)
    fail(" needs a clientSecret, or deviceCode or authorizationCode to sign a user in");
  return (
    parseHttpUrl(client.tokenUrl ?? client.issuer)?.origin ??
    fail(" needs the provider's issuer or tokenUrl. A card is not trusted to say where a secret goes")
  );
}

const isFresh = ({ expiresAt }: Tokens): boolean => expiresAt === undefined || Date.now() < expiresAt;

/** A fetch of tokens that several requests wait for. It is abandoned when the last of them is. */
interface Flight {
  readonly token: Promise<string>;
  readonly controller: AbortController;
  waiting: number;
}

/** The tokens of one client for one set of scopes. */
class TokenSource implements SecretSource {
  readonly #client: OAuthClient;
  readonly #scopes: CardScopes;
  readonly #context: OAuthContext;
  readonly #key: string;
  #tokens: Tokens | undefined;
  #refused: string | undefined;
  #pausedUntil = 0;
  #flight: Flight | undefined;

  constructor(client: OAuthClient, scopes: CardScopes, context: OAuthContext, key: string) {
    this.#client = client;
    this.#scopes = scopes;
    this.#context = context;
    this.#key = key;
  }

  get(signal?: AbortSignal): string | Promise<string> {
    return this.#tokens && this.#isUsable(this.#tokens) ? this.#tokens.accessToken : this.#join(signal);
  }

  refused(token: string): boolean {
    if (token !== this.#tokens?.accessToken) return true;
    if (Date.now() < this.#pausedUntil) return false;
    this.#refused = token;
    return true;
  }

  #isUsable(tokens: Tokens): boolean {
    return tokens.accessToken !== this.#refused && isFresh(tokens);
  }

  #join(signal?: AbortSignal): Promise<string> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      if (!this.#flight) {
        const controller = new AbortController();
        this.#flight = { controller, token: this.#renew(controller.signal), waiting: 0 };
      }
      const flight = this.#flight;
      const leave = (): void => {
        reject(signal?.reason);
        if (--flight.waiting === 0) flight.controller.abort(signal?.reason);
      };
      flight.waiting++;
      signal?.addEventListener("abort", leave);
      flight.token
        .finally(() => {
          if (this.#flight === flight) this.#flight = undefined;
          signal?.removeEventListener("abort", leave);
        })
        .then(resolve, (error: unknown) =>
          // Whoever joined an abandoned flight as it wound down still needs a token.
          flight.controller.signal.aborted && !signal?.aborted ? resolve(this.get(signal)) : reject(error),
        );
    });
  }

  async #renew(signal: AbortSignal): Promise<string> {
    const { store } = this.#client;
    // Another process may have renewed them, and used up the refresh token that this one holds.
    const known = (await store?.load(this.#key)) ?? this.#tokens;
    if (known?.accessToken && this.#isUsable(known)) {
      this.#tokens = known;
      return known.accessToken;
    }
    const { discover } = await import("./provider.ts");
    const { logIn, refresh } = await import("./flows.ts");
    const provider = await discover(this.#client, this.#context, signal);
    let tokens = known?.refreshToken ? await refresh(provider, known.refreshToken) : undefined;
    if (known?.refreshToken && !tokens) {
      this.#tokens = undefined;
      await store?.save(this.#key, undefined);
    }
    tokens ??= await logIn(provider, this.#scopes, signal);
    if (this.#refused !== undefined) this.#pausedUntil = Date.now() + REPLACEMENT_PAUSE_MS;
    this.#refused = undefined;
    this.#tokens = tokens;
    await store?.save(this.#key, tokens);
    return tokens.accessToken;
  }
}

/** An OAuth client's tokens, for whichever scopes a card asks. */
export function oauthSources(client: OAuthClient, name: string, context: OAuthContext): OAuthSources {
  const origin = checkClient(client, name, context);
  const { issuer, tokenUrl = issuer, clientId, parameters } = client;
  const forUser = Boolean(client.deviceCode ?? client.authorizationCode);
  const sources = new Map<string, SecretSource>();
  return {
    origin,
    source(asked, openId) {
      const required = client.scopes ?? [...(openId && forUser ? ["openid"] : []), ...asked.required];
      const skills = client.scopes ? [] : asked.skills;
      const scopes = [...new Set([...required, ...skills])].sort();
      const key = sortedJson({
        agent: context.agent,
        provider: tokenUrl,
        clientId,
        forUser,
        scopes,
        parameters,
      });
      const source = sources.get(key) ?? new TokenSource(client, { required, skills }, context, key);
      sources.set(key, source);
      return source;
    },
  };
}
