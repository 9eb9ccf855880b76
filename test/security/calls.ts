// Drives the schemes without a server.

import { Authenticator } from "../../src/auth/server/authenticator.ts";
import { type Auth, alternativesOf } from "../../src/auth/server/declaration.ts";
import type { Incoming } from "../../src/protocol/incoming.ts";
import type { Logger } from "../../src/protocol/logger.ts";

/** What a call brings. */
export interface Sent {
  headers?: Record<string, string>;
  query?: Record<string, string>;
  certificate?: Uint8Array;
}

/** A logger that keeps its lines, errors with their stacks. */
function recordingLogger(): Logger & { lines: string[] } {
  const lines: string[] = [];
  const write = (fields: object, message: string) =>
    void lines.push(
      JSON.stringify({ message, ...fields }, (_, value) => (value instanceof Error ? value.stack : value)),
    );
  return { lines, debug: write, info: write, warn: write, error: write };
}

/** A call, and the headers set on its response. */
export function incomingOf({
  headers,
  query,
  certificate,
}: Sent): Incoming & { set: Record<string, string> } {
  const set: Record<string, string> = {};
  return {
    set,
    header: (name) => headers?.[name],
    query: (name) => query?.[name],
    remoteAddress: () => "127.0.0.1",
    peerCertificate: () => certificate,
    setHeader: (name, value) => Object.assign(set, { [name]: value }),
  };
}

/** A call with a bearer token. */
export const bearing = (token: string): Sent => ({ headers: { authorization: `Bearer ${token}` } });

/** `call` resolves with the caller and its tenants, or with the error's code, message and challenge. */
export function guardedBy(auth: Auth) {
  const logger = recordingLogger();
  const authenticator = new Authenticator(alternativesOf(auth), logger);
  async function call(sent: Sent = {}) {
    const incoming = incomingOf(sent);
    try {
      const { caller, owner, tenants } = await authenticator.identify(incoming);
      return { ...caller, owner, tenants };
    } catch (error) {
      return { code: error.code, message: error.message, challenge: incoming.set["www-authenticate"] };
    }
  }
  return { authenticator, call, log: logger.lines };
}
