// Reads the address of a gRPC interface. It loads nothing of gRPC, so a client can ask before it chooses one.

import { isLoopback, parseHttpUrl } from "../../protocol/origins.ts";

/**
 * A gRPC address as an origin: `https:` for TLS and `http:` for plaintext. A bare `host:port` is plaintext on
 * loopback and TLS elsewhere. Anything but a host and port, such as a Unix socket, gives `undefined`.
 */
export function grpcOrigin(address: string): string | undefined {
  const [, scheme = "", rest = ""] = /^(?:(https?|grpcs?):\/\/|dns:(?:\/\/\/)?)?(.*)$/is.exec(address) ?? [];
  const secure = /^\/|:\/|^unix:/i.test(rest) ? undefined : parseHttpUrl(`https://${rest}`);
  if (!secure) return undefined;
  // Authors write `grpc://` for either kind, so it says no more than a bare address does.
  const isPlain = /^(grpc)?$/i.test(scheme) ? isLoopback(secure.hostname) : /^http$/i.test(scheme);
  return isPlain ? new URL(`http://${rest}`).origin : secure.origin;
}
