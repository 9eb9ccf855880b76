// A certificate authority for one test run, by the `openssl` command.

import { execFileSync } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** A certificate and its private key, in PEM. */
interface KeyPair {
  cert: string;
  key: string;
}

function issue(subject: string, extensions: string[], issuer?: KeyPair): KeyPair {
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const key = privateKey.export({ type: "pkcs8", format: "pem" }).toString();
  const cwd = mkdtempSync(join(tmpdir(), "parley-certificates-"));
  try {
    const files = { key, config: "", "ca.cert": issuer?.cert ?? "", "ca.key": issuer?.key ?? "" };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
    const command = [
      ...[
        "req",
        "-x509",
        "-new",
        "-config",
        "config",
        "-key",
        "key",
        "-days",
        "2",
        "-utf8",
        "-subj",
        subject,
      ],
      ...extensions.flatMap((extension) => ["-addext", extension]),
      ...(issuer ? ["-CA", "ca.cert", "-CAkey", "ca.key"] : []),
    ];
    return { key, cert: execFileSync("openssl", command, { cwd, encoding: "utf8", stdio: "pipe" }) };
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

/** Makes a new authority. Make two to have certificates that a server does not trust. */
export function createAuthority(name = "Test CA") {
  const root = issue(`/CN=${name}`, ["basicConstraints=critical,CA:TRUE", "keyUsage=critical,keyCertSign"]);
  return {
    /** The authority's own certificate. */
    ca: root.cert,
    /** A certificate for `localhost`, `127.0.0.1` and `::1`. */
    server: (): KeyPair =>
      issue(
        "/CN=localhost",
        ["subjectAltName=DNS:localhost,IP:127.0.0.1,IP:::1", "extendedKeyUsage=serverAuth"],
        root,
      ),
    /** A client's certificate. `altName` is as OpenSSL spells it, such as `URI:spiffe://example.org/billing`. */
    client: (
      commonName: string,
      { organization, altName }: { organization?: string; altName?: string } = {},
    ) =>
      issue(
        `${organization ? `/O=${organization}` : ""}/CN=${commonName}`,
        ["extendedKeyUsage=clientAuth", ...(altName ? [`subjectAltName=${altName}`] : [])],
        root,
      ),
  };
}
