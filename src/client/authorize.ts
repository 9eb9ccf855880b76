// Loads the handling of credentials for the callers who have some. It is a sixth of the client.

import type { Authorization, Authorizer, AuthorizerOptions } from "../auth/client/authorizer.ts";

/** What a request without credentials gets. */
export const ANONYMOUS: Authorization = { headers: {}, refused: () => false };

/** The authorizer for a caller's credentials, if it has any. */
export async function authorizerFor(options: AuthorizerOptions): Promise<Authorizer | undefined> {
  if (options.credentials === undefined) return undefined;
  return (await import("../auth/client/authorizer.ts")).createAuthorizer(options);
}
