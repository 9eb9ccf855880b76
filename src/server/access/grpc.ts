// TLS for the gRPC port. This file is loaded only when one is asked for.

import { ServerCredentials } from "@grpc/grpc-js";
import type { TlsOptions } from "../listen.ts";

class OptionalCertificates extends ServerCredentials {
  _equals(other: ServerCredentials): boolean {
    return this === other;
  }
}

/**
 * Asks each client for a certificate, and leaves the verdict to the schemes, as HTTPS does. `createSsl` would cut off
 * the callers of every other scheme. grpc-js shows a call only a certificate that it has verified.
 */
export function optionalCertificates({ key, cert, ca }: TlsOptions): ServerCredentials {
  return new OptionalCertificates({ requestCert: true, rejectUnauthorized: false }, { key, cert, ca });
}
