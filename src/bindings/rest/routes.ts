// Finds the operation of an HTTP+JSON path, by the routes of the operation table (§11.3).

import { PROTOCOL_VERSION } from "../../protocol/names.ts";
import { OPERATION_NAMES, OPERATIONS, type OperationName } from "../../protocol/operations.ts";
import { type ProtocolVersion, V03, V03_OPERATIONS } from "../../protocol/v03/names.ts";
import type { PathFields } from "../http/path-fields.ts";

/** One path of one version, and the operations at it. */
interface Route {
  readonly version: ProtocolVersion;
  readonly pattern: RegExp;
  /** The operation of each HTTP method. */
  readonly operations: ReadonlyMap<string, OperationName>;
}

/** A route, with the values that the path holds. */
export interface Match {
  readonly route: Route;
  readonly values: PathFields;
}

/** Clients join a base that ends in a slash to a path that starts with one, and some escape the colon. */
function patternOf(template: string): RegExp {
  const source = template
    .replaceAll(":", "(?::|%3[Aa])")
    .replaceAll("/", "/+")
    .replace(/\{(\w+)\}/g, "(?<$1>[^/]+)");
  return new RegExp(`^${source}/*$`);
}

function routesOf(version: ProtocolVersion, prefix = ""): Route[] {
  const templates = new Map<string, Map<string, OperationName>>();
  for (const name of OPERATION_NAMES) {
    const template = (version === V03 ? V03_OPERATIONS : OPERATIONS)[name]?.route;
    if (template === undefined) continue;
    const operations = templates.get(template) ?? new Map<string, OperationName>();
    templates.set(template, operations);
    for (const verb of OPERATIONS[name].verbs) operations.set(verb, name);
  }
  // `/tasks/{id}:subscribe` goes before `/tasks/{id}`, which would take the verb for part of the id.
  return [...templates]
    .sort(([a], [b]) => Number(b.includes(":")) - Number(a.includes(":")))
    .map(([template, operations]) => ({ version, pattern: patternOf(prefix + template), operations }));
}

const withTenants = (version: ProtocolVersion): Route[] => [
  ...routesOf(version),
  ...routesOf(version, "/{tenant}"),
];
const CURRENT = withTenants(PROTOCOL_VERSION);
const OLD = withTenants(V03);

// `/v1/tasks/x` is a route of 0.3, and in 1.0 that of a tenant `v1`. The version that the call names decides.
const CURRENT_FIRST = [...CURRENT, ...OLD];
const OLD_FIRST = [...OLD, ...CURRENT];

/** The route of a path below an agent's URL. One of another version than `named` matches too, to be refused. */
export function matchRoute(path: string, named: string | undefined): Match | undefined {
  for (const route of (named ?? V03) === V03 ? OLD_FIRST : CURRENT_FIRST) {
    const found = route.pattern.exec(path);
    if (found) return { route, values: found.groups };
  }
  return undefined;
}
