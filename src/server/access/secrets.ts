import { textsOf } from "../../auth/server/identity.ts";
import { isObject } from "../../protocol/json.ts";
import type { ServerOptions } from "../options.ts";

/** The secrets among a server's options, beside those of its schemes. */
export function secretsOf({ store, push }: ServerOptions): string[] {
  const password = typeof store === "string" && URL.canParse(store) ? new URL(store).password : "";
  // With its neighbours, since a password such as "postgres" is also a word.
  return [...(password ? [`:${password}@`] : []), ...textsOf(isObject(push) && push.key)];
}
