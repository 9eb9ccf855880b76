import { invalidParams, quote } from "../../protocol/errors.ts";
import { snakeCase } from "../../protocol/fields.ts";

/** The fields of a request that stand in its path, by name and still percent-encoded. */
export type PathFields = Readonly<Record<string, string>> | undefined;

/** Puts them in the request. The path has the last word, so that what a gateway allowed by path is what runs. */
export function addPathFields(fields: Record<string, unknown>, values: PathFields): void {
  for (const [name, encoded] of Object.entries(values ?? {})) {
    delete fields[snakeCase(name)];
    try {
      fields[name] = decodeURIComponent(encoded);
    } catch {
      throw invalidParams({
        field: name,
        description: `must be percent-encoded UTF-8, not ${quote(encoded)}`,
      });
    }
  }
}
