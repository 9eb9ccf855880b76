export { type ApiKeyOptions, apiKey } from "../auth/server/api-key.ts";
export { type CustomSchemeOptions, customScheme } from "../auth/server/custom.ts";
export { type Auth, allOf } from "../auth/server/declaration.ts";
export { type BasicOptions, type BearerOptions, basic, bearer } from "../auth/server/http.ts";
export type { Verified } from "../auth/server/identity.ts";
export { type MutualTlsOptions, mutualTls } from "../auth/server/mutual-tls.ts";
export {
  type OAuth2Options,
  type OpenIdConnectOptions,
  oauth2,
  openIdConnect,
} from "../auth/server/oauth.ts";
export type { Scheme } from "../auth/server/scheme.ts";
export { type CardFinding, lintCard } from "../card/lint.ts";
export { generateSigningKey, publicKeys, type SigningKey, type SigningKeys, signCard } from "../card/sign.ts";
export type { Limits } from "../engine/runtime.ts";
export type { LogFields, Logger } from "../protocol/logger.ts";
export type { PushOptions } from "../push/push.ts";
export type { Store } from "../store/contract.ts";
export { type MemoryStoreOptions, memoryStore } from "../store/memory.ts";
export type { PostgresPool, PostgresStoreOptions } from "../store/postgres/address.ts";
export { postgresStore } from "../store/postgres/store.ts";
export { sqliteStore } from "../store/sqlite/store.ts";
export type { Attempt, Visible, Visitor } from "./access/options.ts";
export type { Agents } from "./agents.ts";
export type { ResumeOptions } from "./assembly.ts";
export type { CardChanges, ExtendedCardRequest } from "./cards-options.ts";
export { type App, type CreateServerOptions, createServer } from "./create-server.ts";
export type { TlsOptions } from "./listen.ts";
export type { ServerOptions } from "./options.ts";
export { type ServeOptions, type Server, serve } from "./serve.ts";
