import type { AgentCard as SdkCard } from "@a2a-js/sdk";
import type { AgentDefinition } from "../../agent/definition.ts";
import { essence } from "../../protocol/media-types.ts";
import { sdk } from "./sdk.ts";

/** The SDK's samples list modes such as `"task-status"`, which are no media types. */
function mediaTypes(modes: readonly string[] | undefined): string[] | undefined {
  const types = modes?.filter((mode) => essence(mode).includes("/"));
  return types?.length ? types : undefined;
}

/** What an SDK card says of the agent itself. Interfaces, security and signatures follow from how it is served. */
export function describedBy(given: SdkCard): AgentDefinition {
  const card = sdk.AgentCard.fromJSON(given);
  const { name, description, version, provider, documentationUrl, iconUrl, capabilities } = card;
  return {
    name,
    description,
    version: version || undefined,
    provider: provider?.organization ? provider : undefined,
    documentationUrl,
    iconUrl,
    defaultInputModes: mediaTypes(card.defaultInputModes),
    defaultOutputModes: mediaTypes(card.defaultOutputModes),
    capabilities: {
      streaming: capabilities?.streaming === true,
      pushNotifications: capabilities?.pushNotifications === true,
      extensions: capabilities?.extensions,
    },
    skills: Object.fromEntries(
      card.skills.map(({ id, name, description, tags, examples, inputModes, outputModes }) => [
        id,
        {
          name: name || undefined,
          description: description || name,
          tags: tags.length > 0 ? tags : undefined,
          examples,
          inputModes: mediaTypes(inputModes),
          outputModes: mediaTypes(outputModes),
        },
      ]),
    ),
  };
}
