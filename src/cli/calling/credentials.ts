// The credentials that flags, settings and a saved login give for one agent (CLI specification §12).

import type { Credentials } from "../../auth/client/credentials.ts";
import type { AgentCard, SecurityScheme } from "../../protocol/card-types.ts";
import { parseHttpUrl } from "../../protocol/origins.ts";
import { usageError } from "../failure.ts";
import { readText } from "../files.ts";
import type { Flags } from "../flags.ts";
import { note } from "../terminal/text.ts";
import { loadLogin, savedClient } from "./logins.ts";
import { nextCommand } from "./next-command.ts";
import { type Reference, resolveReference } from "./reference.ts";

/** A secret flag's values. A file that names its own agent keeps its secrets for that agent. */
export function secretsFor(reference: Reference, flags: Flags, name: string): string[] {
  const { values, file } = flags.setting(name);
  const theirs = file?.values.A2ACLI_AGENT_CARD;
  if (
    !theirs ||
    theirs === flags.text("agent-card") ||
    resolveReference(theirs).identity === reference.identity
  )
    return [...values];
  note(`The ${name} in ${file.path} is for ${theirs}, and is not sent to this agent`);
  return [];
}

function certificateOf(flags: Flags): Credentials["certificate"] {
  const cert = flags.text("client-cert");
  const key = flags.text("client-key");
  if (cert === undefined && key !== undefined) throw usageError("--client-key needs --client-cert");
  if (cert === undefined) return undefined;
  // One PEM file may hold both.
  return { cert: readText(cert, "the certificate"), key: readText(key ?? cert, "the certificate's key") };
}

/** What the caller can prove to this agent, if anything. A token on the command line goes before a saved login. */
export async function credentialsOf(flags: Flags, reference: Reference): Promise<Credentials | undefined> {
  const secret = (name: string): string | undefined => {
    const value = secretsFor(reference, flags, name).at(-1)?.trim();
    return value === undefined || /^[ -~]+$/.test(value) || (value && name === "basic")
      ? value
      : flags.refuse(name, "one line of printable ASCII, and not empty");
  };
  const bearer = secret("bearer")?.replace(/^Bearer +/i, "");
  const pair = secret("basic");
  const [, username, password = ""] = /^([^:]*):(.*)$/.exec(pair ?? "") ?? [];
  if (pair !== undefined && username === undefined)
    flags.refuse("basic", "a user and a password, as user:password");
  const login = bearer === undefined ? await loadLogin(reference.identity) : undefined;
  const held = {
    bearer,
    apiKey: secret("api-key"),
    basic: username === undefined ? undefined : { username, password },
    certificate: certificateOf(flags),
    oauth: login && savedClient(login, nextCommand(flags, "auth login")),
  };
  return Object.values(held).some(Boolean) ? { ...held, ...whereTo(flags, reference) } : undefined;
}

/** Where credentials may go. */
export function whereTo(flags: Flags, reference: Reference): Pick<Credentials, "origins" | "allowCleartext"> {
  const more = flags
    .list("allow-origin")
    .map(
      (text) =>
        parseHttpUrl(text)?.origin ?? flags.refuse("allow-origin", "an origin such as https://host:8443"),
    );
  return { origins: [...reference.origins, ...more], allowCleartext: flags.on("insecure") };
}

function wayToMeet(flags: Flags, scheme: SecurityScheme): string {
  if (scheme.apiKeySecurityScheme) return "--api-key KEY";
  if (scheme.mtlsSecurityScheme) return "--client-cert FILE --client-key FILE";
  const http = scheme.httpAuthSecurityScheme?.scheme.toLowerCase();
  if (http) return http === "basic" ? "--basic USER:PASSWORD" : "--bearer TOKEN";
  return `--bearer TOKEN, or sign in with \`${nextCommand(flags, "auth login", "--client-id ID")}\``;
}

/** How to meet the schemes of a card. */
export function credentialsHint(flags: Flags, card: AgentCard | undefined): string {
  const ways = new Set(Object.values(card?.securitySchemes ?? {}).map((scheme) => wayToMeet(flags, scheme)));
  return `Give ${[...ways].join(", or ") || "--bearer TOKEN or --api-key KEY"}`;
}
