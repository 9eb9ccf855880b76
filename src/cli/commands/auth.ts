// Signs in to an agent's OAuth or OpenID Connect provider, and out again (CLI specification §12.2).

import { existsSync, rmSync } from "node:fs";
import { createAuthorizer } from "../../auth/client/authorizer.ts";
import type { DevicePrompt, OAuthClient, Tokens } from "../../auth/client/credentials.ts";
import { discover } from "../../client/discovery/discovery.ts";
import type { AgentCard } from "../../protocol/card-types.ts";
import { A2AError, messageOf } from "../../protocol/errors.ts";
import { parseHttpUrl } from "../../protocol/origins.ts";
import { awaitBrowser } from "../calling/browser-login.ts";
import { connectOptions } from "../calling/connect.ts";
import { secretsFor, whereTo } from "../calling/credentials.ts";
import { type Login, loginPath, saveLogin } from "../calling/logins.ts";
import { agentReference, type Reference } from "../calling/reference.ts";
import type { Invocation } from "../command.ts";
import { Hinted, usageError } from "../failure.ts";
import type { Flags } from "../flags.ts";
import { inFlags } from "../report.ts";
import { note, shellWord, tell } from "../terminal/text.ts";

type Provider = Pick<OAuthClient, "issuer" | "tokenUrl"> & {
  authorizationUrl?: string;
  deviceAuthorizationUrl?: string;
};

const FLOW_FIELDS = {
  "device-code": "deviceCode",
  browser: "authorizationCode",
  "client-credentials": "clientCredentials",
} as const;

/** The flow that `--flow` names, or else the one that fits the secret and the card. */
function flowOf(flags: Flags, card: AgentCard, hasSecret: boolean): Login["flow"] {
  const named = flags.text("flow");
  if (named === "device-code" || named === "browser" || named === "client-credentials") return named;
  if (hasSecret) return "client-credentials";
  const flows = Object.values(card.securitySchemes ?? {}).map((scheme) => scheme.oauth2SecurityScheme?.flows);
  const onlyBrowser = flows.some((one) => one?.authorizationCode) && !flows.some((one) => one?.deviceCode);
  return onlyBrowser ? "browser" : "device-code";
}

/** The provider that a card names for a flow. */
function providerOnCard(card: AgentCard, flow: Login["flow"]): Provider | undefined {
  const schemes = Object.values(card.securitySchemes ?? {});
  const endpoints = schemes
    .map((scheme) => scheme.oauth2SecurityScheme?.flows[FLOW_FIELDS[flow]])
    .find(Boolean);
  if (endpoints) {
    const { scopes: _scopes, refreshUrl: _refreshUrl, ...urls } = endpoints;
    return Object.fromEntries(Object.entries(urls).filter(([name]) => name.endsWith("Url")));
  }
  const metadata = schemes
    .map(
      (scheme) =>
        scheme.openIdConnectSecurityScheme?.openIdConnectUrl ??
        scheme.oauth2SecurityScheme?.oauth2MetadataUrl,
    )
    .find(Boolean);
  return metadata ? { issuer: metadata.replace(/\/\.well-known\/[\w-]+/, "") } : undefined;
}

/** A card could name a provider of its own to collect a client's secret, so a secret goes only where the user says. */
function providerOf(flags: Flags, card: AgentCard, flow: Login["flow"], hasSecret: boolean): Provider {
  const issuer = flags.text("issuer");
  const tokenUrl = flags.text("token-url");
  const onCard = providerOnCard(card, flow);
  if (issuer !== undefined) return { issuer, tokenUrl };
  if (tokenUrl !== undefined) return { ...onCard, issuer: undefined, tokenUrl };
  if (!onCard)
    throw usageError(
      `The card names no provider for the ${flow} flow`,
      "Name one with --issuer URL, or try another --flow",
    );
  if (!hasSecret) return onCard;
  const flag = onCard.tokenUrl
    ? `--token-url ${shellWord(onCard.tokenUrl)}`
    : `--issuer ${shellWord(onCard.issuer ?? "")}`;
  throw usageError(
    "A client's secret goes only to a provider that you name",
    `If you trust the card's, add ${flag}`,
  );
}

function showCode({ userCode, verificationUrl, verificationUrlComplete }: DevicePrompt): void {
  tell("Open", verificationUrlComplete ?? verificationUrl);
  tell("Code", userCode);
}

function parametersOf(flags: Flags): Record<string, string> {
  const pair = (text: string): string[] =>
    /^([^=]+)=(.*)$/.exec(text)?.slice(1) ??
    flags.refuse("param", "a name and a value, as audience=https://api");
  return Object.fromEntries(flags.list("param").map(pair));
}

/** Runs a client's flow with the scopes that the card requires, as the first call to the agent would. */
async function signIn(
  client: OAuthClient,
  card: AgentCard,
  flags: Flags,
  reference: Reference,
  signal?: AbortSignal,
): Promise<Tokens> {
  let tokens: Tokens | undefined;
  const store = {
    load: () => undefined,
    save(_key: string, saved: Tokens | undefined) {
      tokens = saved;
    },
  };
  const [url = ""] = reference.origins;
  try {
    const credentials = { oauth: { ...client, store }, ...whereTo(flags, reference) };
    await createAuthorizer({ credentials, url, card }).authorize({ url }, signal);
  } catch (error) {
    if (error instanceof TypeError)
      throw usageError(inFlags(messageOf(error)).replace(/^credentials\.oauth/, "The OAuth client"));
    throw error instanceof A2AError
      ? new Hinted(error, "Check the client's id and secret, the provider and --flow")
      : error;
  }
  if (tokens) return tokens;
  throw usageError(
    "The agent's card has no use for an OAuth token",
    "`parley card get` shows what it requires",
  );
}

/** `parley auth login` */
export async function login({ flags, output }: Invocation): Promise<void> {
  const reference = agentReference(flags);
  const clientId = flags.required("client-id");
  const clientSecret = secretsFor(reference, flags, "client-secret").at(-1);
  const options = await connectOptions(flags, reference);
  const { card } = await discover(reference.source, options);
  const flow = flowOf(flags, card, Boolean(clientSecret));
  if (flow === "client-credentials") flags.required("client-secret");
  const provider = providerOf(flags, card, flow, Boolean(clientSecret));
  const scopes = flags.list("scope").flatMap((scope) => scope.split(" "));
  // `providerOf` gives an issuer or a token URL, and the authorizer checks them.
  const client = {
    ...provider,
    clientId,
    clientSecret,
    scopes: scopes.length > 0 ? scopes : undefined,
    parameters: parametersOf(flags),
  } as OAuthClient;
  const where = parseHttpUrl(provider.tokenUrl ?? provider.issuer)?.origin;
  if (flow !== "client-credentials") note(`A token from ${where} will be given to ${reference.identity}`);
  const browser = flow === "browser" ? await awaitBrowser(flags) : undefined;
  const asking = { deviceCode: flow === "device-code" ? showCode : undefined, authorizationCode: browser };
  const tokens = await signIn({ ...client, ...asking }, card, flags, reference, options.signal).finally(() =>
    browser?.close(),
  );
  const path = await saveLogin({ agent: reference.identity, flow, client, tokens });
  output.result({ agent: reference.identity, flow, path }, () => {
    output.field("Agent", reference.identity);
    output.field("Flow", flow);
    output.field("Saved", path);
  });
}

/** `parley auth logout` */
export async function logout({ flags, output }: Invocation): Promise<void> {
  const { identity } = agentReference(flags);
  const path = await loginPath(identity);
  const removed = existsSync(path);
  rmSync(path, { force: true });
  output.result({ agent: identity, removed }, () => {
    output.field("Agent", identity);
    output.field("Login", removed ? "removed" : "none was saved");
  });
}
