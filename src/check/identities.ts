// Who the check calls as: the caller, a stranger, and impostors. Only the first holds anything secret.

import { type Authorization, type Authorizer, createAuthorizer } from "../auth/client/authorizer.ts";
import type { TlsOptions } from "../bindings/transport.ts";
import type { Endpoint } from "../client/interfaces.ts";
import type { AgentCard, SecurityRequirement } from "../protocol/card-types.ts";
import { A2AError } from "../protocol/errors.ts";
import { failureOf } from "../protocol/fetch-bounded.ts";
import { WIRE_LIMITS } from "../protocol/limits.ts";
import type { Identity } from "./line.ts";
import type { CheckOptions } from "./options.ts";
import type { Recorder } from "./recorder.ts";

const MAX_IMPOSTORS = 3;

async function identity(
  { interface: entry, version, factory }: Endpoint,
  tls: TlsOptions | undefined,
  authorize: Identity["authorize"],
): Promise<Identity> {
  const target = { interface: entry, version, limits: WIRE_LIMITS, tls, fetch: undefined };
  return { authorize, target, transport: await factory(target) };
}

const withoutCertificate = ({ tls }: CheckOptions): TlsOptions | undefined =>
  tls && { ...tls, cert: undefined, key: undefined, passphrase: undefined };

/** A caller with no credential, header or certificate. */
export function strangerAt(endpoint: Endpoint, options: CheckOptions): Promise<Identity> {
  return identity(endpoint, withoutCertificate(options), async () => ({ headers: {} }));
}

/** The caller, with whatever the client would send to this interface. `first` is its first authorization. */
export function callerAt(
  endpoint: Endpoint,
  options: CheckOptions,
  authorizer: Authorizer,
  first: Authorization,
  recorder: Recorder,
): Promise<Identity> {
  const own = Object.entries(options.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value]);
  const tls = first.certificate ? { ...options.tls, ...first.certificate } : options.tls;
  return identity(endpoint, tls, async (signal) => {
    const { headers, query } = await Promise.resolve(authorizer.authorize(endpoint.target, signal)).catch(
      (error: unknown) => {
        // A provider that is away must not pass for an agent that is.
        throw new A2AError("UNAUTHENTICATED", `No credential could be had: ${failureOf(error)}`);
      },
    );
    recorder.conceal(headers, Object.values(query ?? {}));
    return { headers: { ...Object.fromEntries(own), ...headers }, query };
  });
}

/** For each way in, a caller whose secrets are made up. `tls` is the real caller's. */
export async function impostorsAt(
  endpoint: Endpoint,
  card: AgentCard,
  options: CheckOptions,
  tls: TlsOptions | undefined,
): Promise<Identity[]> {
  const { securitySchemes = {}, securityRequirements = [] } = card;
  const areCertificates = ({ schemes = {} }: SecurityRequirement): boolean[] =>
    Object.keys(schemes).map((name) => securitySchemes[name]?.mtlsSecurityScheme !== undefined);
  const certificateIsEnough = securityRequirements.some((one) => areCertificates(one).every(Boolean));
  const secret = `made-up-${crypto.randomUUID()}`;
  const basic = { username: "parley-check", password: secret };
  const credentials = { apiKey: secret, bearer: secret, basic, allowCleartext: true };

  const impostors = new Map<string, Promise<Identity>>();
  for (const requirement of securityRequirements) {
    if (impostors.size === MAX_IMPOSTORS) break;
    const security = { securitySchemes, securityRequirements: [requirement] };
    const authorizer = createAuthorizer({ credentials, url: endpoint.target.url, card: security });
    try {
      const { headers, query } = await authorizer.authorize(endpoint.target);
      // Without the real certificate, a refusal would say nothing of the secret beside it.
      const presents = areCertificates(requirement).includes(true) && !certificateIsEnough;
      const key = JSON.stringify([headers, query, presents]);
      const its = presents ? tls : withoutCertificate(options);
      if (!impostors.has(key))
        impostors.set(
          key,
          identity(endpoint, its, async () => ({ headers, query })),
        );
    } catch (error) {
      // No secret meets this requirement on this binding.
      if (!(error instanceof A2AError)) throw error;
    }
  }
  return Promise.all(impostors.values());
}
