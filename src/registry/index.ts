export { connectRegistry, type Registry } from "./client.ts";
export type { RegistryEntry, RegistryPage, RegistrySearch } from "./entry.ts";
export { type RegistryOptions, type RegistryServer, serveRegistry } from "./serve.ts";
