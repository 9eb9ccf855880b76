// A valid card of each version, to which tests add one fault.

export const CARD_URL = "https://agent.example/.well-known/agent-card.json";
export const ENDPOINT = {
  url: "https://agent.example/a2a",
  protocolBinding: "JSONRPC",
  protocolVersion: "1.0",
};
export const SKILL = { id: "find", name: "Find", description: "Finds hotels", tags: ["hotels"] };

const shared = {
  name: "Zürich hotels",
  description: "Finds hotels",
  version: "2.1.0",
  capabilities: {},
  defaultInputModes: ["text/plain"],
  defaultOutputModes: ["text/plain"],
  skills: [SKILL],
};

/** As JSON, so that a field given as `undefined` is gone. */
const made = (fields) => JSON.parse(JSON.stringify({ ...shared, ...fields }));

/** A card of 1.0, with some fields changed. */
export const modern = (fields = {}) => made({ supportedInterfaces: [ENDPOINT], ...fields });

/** A card of 0.3, with some fields changed. */
export const old = (fields = {}) => made({ protocolVersion: "0.3.0", url: ENDPOINT.url, ...fields });

/** A card of 1.0, with some fields of its interface changed. */
export const offering = (fields) => modern({ supportedInterfaces: [{ ...ENDPOINT, ...fields }] });
