// A 1.0 card for 0.3 clients. The other direction is `readCard`'s.

import type { AgentCard, SecurityRequirement, SecurityScheme } from "../card-types.ts";
import { majorMinor } from "../names.ts";
import { V03 } from "./names.ts";

const mapValues = <From, To>(record: Record<string, From>, map: (value: From) => To): Record<string, To> =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value)]));

/** A scheme as OpenAPI spells it. */
function openApiScheme(scheme: SecurityScheme): object {
  if (scheme.apiKeySecurityScheme) {
    const { location, ...rest } = scheme.apiKeySecurityScheme;
    return { type: "apiKey", in: location, ...rest };
  }
  if (scheme.httpAuthSecurityScheme) return { type: "http", ...scheme.httpAuthSecurityScheme };
  if (scheme.oauth2SecurityScheme) return { type: "oauth2", ...scheme.oauth2SecurityScheme };
  if (scheme.openIdConnectSecurityScheme)
    return { type: "openIdConnect", ...scheme.openIdConnectSecurityScheme };
  return { type: "mutualTLS", ...scheme.mtlsSecurityScheme };
}

const openApiSecurity = (requirements: SecurityRequirement[] | undefined): object | undefined =>
  requirements && {
    security: requirements.map(({ schemes = {} }) => mapValues(schemes, ({ list = [] }) => list)),
  };

/** The top-level fields that 1.0 moved into `supportedInterfaces` and `capabilities`. */
function movedFields({ supportedInterfaces, capabilities }: AgentCard): object {
  const interfaces = supportedInterfaces
    .filter(({ protocolVersion }) => majorMinor(protocolVersion) === V03)
    .map(({ url, protocolBinding }) => ({ url, transport: protocolBinding }));
  return {
    protocolVersion: "0.3.0",
    url: interfaces[0]?.url,
    preferredTransport: interfaces[0]?.transport,
    additionalInterfaces: interfaces,
    ...(capabilities.extendedAgentCard && { supportsAuthenticatedExtendedCard: true }),
  };
}

/**
 * A card that clients of both versions can read: the 1.0 card, with the 0.3 fields beside its own. Signatures
 * are dropped, as they would not cover those fields: sign the result.
 */
export function mergedCard({ signatures: _, ...card }: AgentCard): AgentCard {
  const { securitySchemes, securityRequirements, skills } = card;
  return {
    ...card,
    ...movedFields(card),
    ...openApiSecurity(securityRequirements),
    ...(securitySchemes && {
      securitySchemes: mapValues(securitySchemes, (scheme) => ({ ...scheme, ...openApiScheme(scheme) })),
    }),
    skills: skills.map((skill) => ({ ...skill, ...openApiSecurity(skill.securityRequirements) })),
  };
}

/** A card as the proto of 0.3 has it, unsigned. */
export function protoCard(card: AgentCard): object {
  const { supportedInterfaces: _, signatures: __, securityRequirements, ...shared } = card;
  const { extendedAgentCard: ___, ...capabilities } = card.capabilities;
  return {
    ...shared,
    ...movedFields(card),
    capabilities,
    security: securityRequirements,
    skills: card.skills.map(({ securityRequirements, ...skill }) => ({
      ...skill,
      security: securityRequirements,
    })),
  };
}
