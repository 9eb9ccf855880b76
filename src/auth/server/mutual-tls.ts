// Client certificates (§4.5.6). TLS has checked the chain; this says whose the certificate is.

import { hash, X509Certificate } from "node:crypto";
import { BoundedMap } from "./bounded-map.ts";
import type { Eventually } from "./eventually.ts";
import type { VerifierResult } from "./identity.ts";
import { described, type Scheme, type SchemeOptions, schemeBasics, verdictOf } from "./scheme.ts";

/** Without `verify`, anyone with a certificate from the server's `tls.ca` may call. */
export interface MutualTlsOptions extends SchemeOptions {
  verify?: (certificate: X509Certificate) => Eventually<VerifierResult>;
}

const MAX_CERTIFICATES = 1000;

const oneLine = (distinguishedName: string): string => distinguishedName.replaceAll("\n", ", ");

/** A subject without a common name may be the same for a whole fleet, as it is under SPIFFE. */
function holderOf({ subject = "", subjectAltName }: X509Certificate): string {
  const spiffeId = subjectAltName?.split(", ").find((name) => name.startsWith("URI:spiffe://"));
  if (spiffeId) return spiffeId.slice("URI:".length);
  return /^CN=/m.test(subject)
    ? oneLine(subject)
    : [oneLine(subject), subjectAltName].filter(Boolean).join(", ");
}

/** A certificate's SHA-256 thumbprint, as RFC 8705 spells it. */
export function thumbprintOf(der: Uint8Array): string {
  return hash("sha256", der, "base64url");
}

/** Callers prove who they are with a client certificate. Its SPIFFE id, or else its subject, is their id. */
export function mutualTls(options: MutualTlsOptions = {}): Scheme {
  const basics = schemeBasics("mutualTls", options, ["verify"]);
  const {
    verify = (certificate) => ({
      id: holderOf(certificate),
      issuer: `${basics.name}: ${oneLine(certificate.issuer)}`,
    }),
  } = options;
  const parsed = new BoundedMap<X509Certificate>(MAX_CERTIFICATES);
  const refusal = { refused: "The client certificate is not accepted" };
  return {
    ...basics,
    credential: "certificate",
    ambient: true,
    needsAuthority: true,
    challenge: 'MutualTLS realm="a2a"',
    wanted: "a client certificate that this server trusts",
    describe: () => ({ [basics.name]: { mtlsSecurityScheme: described(options) } }),
    grants: () => options.verify !== undefined,
    secrets: () => [],
    verify(incoming) {
      const der = incoming.peerCertificate();
      if (!der) return undefined;
      const thumbprint = thumbprintOf(der);
      const certificate = parsed.get(thumbprint) ?? new X509Certificate(der);
      parsed.set(thumbprint, certificate);
      // A connection can outlive the certificate that opened it.
      if (Date.parse(certificate.validTo) < Date.now())
        return { refused: "The client certificate has expired" };
      return verdictOf(verify(certificate), basics.name, refusal);
    },
  };
}
