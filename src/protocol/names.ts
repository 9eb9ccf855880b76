// Names that both sides of a call must spell alike.

/** The version that this package speaks natively. Patch numbers never travel (§3.6). */
export const PROTOCOL_VERSION = "1.0";

/** The service parameter that carries the version, as an HTTP header or gRPC metadata key. */
export const VERSION_HEADER = "a2a-version";

/** The service parameter that lists extensions. */
export const EXTENSIONS_HEADER = "a2a-extensions";

/** Where an agent's card is, under the agent's URL (§8.2). */
export const CARD_PATH = "/.well-known/agent-card.json";

/** Where versions before 0.3 put the card. */
export const OLD_CARD_PATH = "/.well-known/agent.json";

/** The optional extension by which a card says that a repeated message runs once, so a send is safe to retry. */
export const REPEATS_EXTENSION = "urn:parley:repeats:v1";

/** The optional extension by which a card says that its agent is a registry of others. */
export const REGISTRY_EXTENSION = "urn:parley:registry:v1";

/** A version as `Major.Minor`, or `undefined` when the text is no version. */
export function majorMinor(version: string): string | undefined {
  const match = /^v?(\d+)(?:\.(\d+))?(?:[.+-].*)?$/.exec(version.trim());
  return match ? `${Number(match[1])}.${Number(match[2] ?? 0)}` : undefined;
}

/** The extension for the schemas of skills. Its `params` are `{ skills: { [skillId]: { input?, output? } } }`. It also marks the artifact that is a result. */
export const SKILL_SCHEMAS_EXTENSION = "urn:parley:skill-schemas:v1";
