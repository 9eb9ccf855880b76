// An Agent Card as text (CLI specification §10.1).

import type { Verification } from "../../card/verify/types.ts";
import type { AgentCard, SecurityRequirement, SecurityScheme } from "../../protocol/card-types.ts";
import type { Output } from "./output.ts";

/** What a scheme asks of a caller, in words. */
export function describeScheme(scheme: SecurityScheme): string {
  const { apiKeySecurityScheme: key, httpAuthSecurityScheme: http } = scheme;
  const { oauth2SecurityScheme: oauth, openIdConnectSecurityScheme: openId } = scheme;
  if (key) return `API key in the ${key.location} ${key.name}`;
  if (http) return `HTTP ${http.scheme}`;
  if (oauth) return `OAuth 2.0 (${Object.keys(oauth.flows).join(", ")})`;
  if (openId) return `OpenID Connect (${openId.openIdConnectUrl})`;
  return scheme.mtlsSecurityScheme ? "mutual TLS" : "of an unknown kind";
}

function describeRequirements(requirements: readonly SecurityRequirement[] = []): string {
  const one = ({ schemes = {} }: SecurityRequirement): string =>
    Object.entries(schemes)
      .map(([name, { list = [] }]) => (list.length > 0 ? `${name} (${list.join(" ")})` : name))
      .join(" and ") || "nothing";
  return requirements.map(one).join(", or ");
}

/** Verified, unverifiable or absent, with the key or the reason. */
export function describeSignature(verification: Verification): string {
  if (verification.status === "unsigned") return "absent";
  if (verification.status === "unverified") return `unverifiable (${verification.reason})`;
  return verification.keyId ? `verified (key ${verification.keyId})` : "verified";
}

const yesNo = (value: boolean | undefined): string => (value ? "yes" : "no");

/** A card's identity, capabilities, interfaces, security and skills. */
export function showCard(output: Output, card: AgentCard, verification: Verification): void {
  const { provider, capabilities } = card;
  output.field("Name", card.name);
  output.field("Description", card.description);
  output.field("Version", card.version);
  output.field("Provider", provider && `${provider.organization} (${provider.url})`);
  output.field("Documentation", card.documentationUrl);
  output.field("Signature", describeSignature(verification));
  for (const { protocolBinding, protocolVersion, url, tenant } of card.supportedInterfaces)
    output.field(
      "Interface",
      `${protocolBinding} ${protocolVersion} ${url}${tenant ? ` (tenant ${tenant})` : ""}`,
    );
  output.field("Streaming", yesNo(capabilities.streaming));
  output.field("Push notifications", yesNo(capabilities.pushNotifications));
  output.field("Extended card", yesNo(capabilities.extendedAgentCard));
  for (const { uri, required } of capabilities.extensions ?? [])
    output.field("Extension", `${uri}${required ? " (required)" : ""}`);
  output.field("Input modes", card.defaultInputModes.join(", "));
  output.field("Output modes", card.defaultOutputModes.join(", "));
  for (const [name, scheme] of Object.entries(card.securitySchemes ?? {}))
    output.field("Security scheme", `${name}: ${describeScheme(scheme)}`);
  output.field("Requires", describeRequirements(card.securityRequirements) || "no credentials");
  for (const skill of card.skills) {
    output.gap();
    output.field("Skill", skill.name === skill.id ? skill.id : `${skill.id} (${skill.name})`);
    output.field("Skill description", skill.description);
    output.field("Skill requires", describeRequirements(skill.securityRequirements));
    for (const example of skill.examples ?? []) output.field("Skill example", example);
    if (!output.verbose) continue;
    output.field("Skill tags", skill.tags.join(", "));
    output.field("Skill input modes", skill.inputModes?.join(", "));
    output.field("Skill output modes", skill.outputModes?.join(", "));
  }
}
