// The HTTP port of `serve`.

import { constants } from "node:crypto";
import { once } from "node:events";
import { createServer, type RequestListener, type Server } from "node:http";
import type { ServerOptions as HttpsOptions } from "node:https";
import { messageOf } from "../protocol/errors.ts";
import { isObject } from "../protocol/json.ts";
import { isLoopback } from "./addresses.ts";

/** Keys and certificates, in PEM. */
export interface TlsOptions {
  key: string | Buffer;
  cert: string | Buffer;
  /** The authority that signs clients' certificates. With it, each client is asked for one. */
  ca?: string | Buffer;
}

/** An HTTP port that is open. */
export interface Listener {
  readonly port: number;
  close(): Promise<void>;
}

const TIMEOUTS = {
  headersTimeout: 20_000,
  connectionsCheckingInterval: 5000,
  // Longer than the 60 s for which load balancers keep a connection, or they send on one that is being closed.
  keepAliveTimeout: 75_000,
};

/** Node's default of 511 drops connections when thousands of streams open at once. */
const BACKLOG = 4096;

/** How long responses that are still being written may take once the port is closed. */
const LAST_RESPONSES_MS = 2000;

const REASONS: Readonly<Record<string, string>> = {
  EADDRINUSE: "the port is taken. Stop what is using it, or choose another",
  EACCES: "this user may not use that port. Choose one from 1024 up",
  EADDRNOTAVAIL: "this machine has no such address",
  ENOTFOUND: "that host name is unknown",
};

/** HSTS (§13.4). A browser applies it to every port of a host, so on loopback it would break other programs. */
function withHsts(handler: RequestListener): RequestListener {
  return (request, response) => {
    if (!isLoopback(request.headers.host ?? ""))
      response.setHeader("strict-transport-security", "max-age=31536000");
    handler(request, response);
  };
}

async function createHttps({ key, cert, ca }: TlsOptions, handler: RequestListener): Promise<Server> {
  if (!key || !cert) throw new TypeError("tls needs a key and a cert, as PEM text");
  // A client without a certificate still reads the card, and gets 401 from the scheme that wants one.
  const options: HttpsOptions = {
    ...TIMEOUTS,
    key,
    cert,
    ca,
    requestCert: ca !== undefined,
    rejectUnauthorized: false,
    // A second handshake could put another certificate in the place of the one that was verified.
    secureOptions: constants.SSL_OP_NO_RENEGOTIATION,
  };
  const https = await import("node:https");
  try {
    return https.createServer(options, withHsts(handler));
  } catch (cause) {
    throw new TypeError(
      `tls must hold a key and its certificate as PEM text, not their paths (${messageOf(cause)})`,
      { cause },
    );
  }
}

/** Opens a port. Rejects with one line that says why it cannot. */
export async function listen(
  handler: RequestListener,
  host: string,
  port: number,
  tls: TlsOptions | undefined,
): Promise<Listener> {
  const server = tls ? await createHttps(tls, handler) : createServer(TIMEOUTS, handler);
  try {
    await once(server.listen({ host, port, backlog: BACKLOG }), "listening");
  } catch (cause) {
    const reason = REASONS[String(isObject(cause) && cause.code)] ?? String(cause);
    throw new Error(`Cannot listen on ${host}:${port}: ${reason}`, { cause });
  }
  const address = server.address();
  return {
    port: isObject(address) ? Number(address.port) : port,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      // A connection whose response ends after this would be kept alive.
      const sweep = setInterval(() => server.closeIdleConnections(), 20);
      const cut = setTimeout(() => server.closeAllConnections(), LAST_RESPONSES_MS);
      await closed;
      clearInterval(sweep);
      clearTimeout(cut);
    },
  };
}
