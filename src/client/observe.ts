// Tells an observer of traffic, without the credentials in it.

import type { AttemptPlan } from "./attempt.ts";
import type { Observation } from "./options.ts";

/** Reports the traffic of one try. */
export type Reporter = (traffic: Pick<Observation, "type"> & Partial<Observation>) => void;

/** What stands in for a secret. */
export const MASK = "***";
const SECRET_HEADER = /auth(?!enticate)|cookie|key|token|secret|passw|credential|signature|session/i;
/** The secrets of a webhook config. In JSON these quotes cannot stand inside a string. A greedy match overflows on a long one. */
const SECRET_FIELD = /("(?:token|credentials)"\s*:\s*").*?(?<!\\)(?:\\\\)*"/gs;
/** A shorter secret would be found in innocent text. */
const MIN_SEARCHED_LENGTH = 8;

let calls = 0;

/** Makes the reporter for a try. It also hides the values of the headers in `unshown`. */
export function reporter(
  observe: (observation: Observation) => void,
  { operation, headers: sent, authorization }: AttemptPlan,
  unshown: readonly string[],
): Reporter {
  const call = ++calls;
  const start = performance.now();
  const isSecret = (name: string): boolean =>
    SECRET_HEADER.test(name) || Object.hasOwn(authorization.headers, name);
  // An agent may quote a credential back, as in an error.
  const secrets = Object.entries(sent)
    .flatMap(([name, value]) => (isSecret(name) ? value.replace(/^\w+ /, "") : []))
    .concat(Object.values(authorization.query ?? {}))
    .filter((secret) => secret.length >= MIN_SEARCHED_LENGTH);
  const mask = (text: string): string =>
    secrets.reduce((rest, secret) => rest.replaceAll(secret, MASK), text);
  return ({ headers, body, ...rest }) => {
    const seen: Observation = {
      ...rest,
      call,
      operation,
      time: Date.now(),
      elapsedMs: performance.now() - start,
    };
    if (headers)
      seen.headers = Object.fromEntries(
        Object.entries(headers).map(([name, value]) => [
          name,
          isSecret(name) || unshown.includes(name) ? MASK : mask(String(value)),
        ]),
      );
    if (body !== undefined) seen.body = mask(body).replace(SECRET_FIELD, `$1${MASK}"`);
    observe(seen);
  };
}
