// Derives a card from an agent and from how it is served.

import type { Agent } from "../agent/prepare.ts";
import type { AgentCard, AgentExtension, AgentInterface } from "../protocol/card-types.ts";
import { REPEATS_EXTENSION } from "../protocol/names.ts";
import { type ProtocolVersion, V03 } from "../protocol/v03/names.ts";
import { withSkillSchemas } from "./skill-schemas.ts";

/** How an agent is served, as far as its card says. */
export interface Serving {
  /** The agent's own URL, which is the base of both HTTP bindings. */
  readonly url: string;
  /** `host:port`, and the `tenant` that picks this agent there. */
  readonly grpc: { readonly address: string; readonly tenant: string | undefined } | undefined;
  readonly versions: readonly ProtocolVersion[];
  readonly tenant: string | undefined;
  readonly push: boolean;
  readonly repeats: boolean;
}

const REPEATS: AgentExtension = {
  uri: REPEATS_EXTENSION,
  description: "A message that is sent again within 24 hours reaches the same task and runs once.",
};

function interfacesOf({ url, grpc, versions, tenant }: Serving): AgentInterface[] {
  return versions.flatMap((protocolVersion): AgentInterface[] => {
    const offer = (protocolBinding: string, at: string, named?: string): AgentInterface => ({
      url: at,
      protocolBinding,
      ...(named && { tenant: named }),
      protocolVersion,
    });
    // 0.3 has no `tenant` field, so there a tenant is part of the URL, and gRPC cannot name one.
    const isOld = protocolVersion === V03;
    const [base, named] =
      isOld && tenant ? [`${url}/${encodeURIComponent(tenant)}`, undefined] : [url, tenant];
    const overGrpc = grpc && !(isOld && grpc.tenant) ? [offer("GRPC", grpc.address, grpc.tenant)] : [];
    return [offer("JSONRPC", base, named), offer("HTTP+JSON", base, named), ...overGrpc];
  });
}

/** The 1.0 card, unsigned and without its security. */
export function buildCard({ card, skills }: Agent, serving: Serving): AgentCard {
  const { name, description, capabilities, ...rest } = card;
  const extensions = [...withSkillSchemas(card, skills.values()), ...(serving.repeats ? [REPEATS] : [])];
  return {
    name,
    description,
    supportedInterfaces: interfacesOf(serving),
    ...rest,
    capabilities: {
      ...capabilities,
      streaming: capabilities.streaming ?? true,
      pushNotifications: serving.push && capabilities.pushNotifications !== false,
      ...(extensions.length > 0 && { extensions }),
    },
  };
}
