import { quote } from "./errors.ts";

/** Throws a `TypeError` for a key that is not among `known`, since a misspelt option would be ignored in silence. */
export function refuseUnknownKeys(options: object, known: readonly string[], where: string): void {
  if (typeof options !== "object" || options === null)
    throw new TypeError(`${where} needs an object of options, not ${quote(options)}`);
  const unknown = Object.keys(options).find((key) => !known.includes(key));
  if (unknown === undefined) return;
  const letters = (name: string): string => [...name.toLowerCase().replace(/[^a-z]|s$/g, "")].sort().join("");
  const meant = known.find((key) => letters(key) === letters(unknown));
  const advice = meant ? `Did you mean "${meant}"?` : `It takes ${known.join(", ")}`;
  throw new TypeError(`${where} has no ${quote(unknown)}. ${advice}`);
}
