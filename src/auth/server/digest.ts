import { hash, randomBytes } from "node:crypto";

const SALT = randomBytes(16).toString("hex");

/**
 * What a credential is looked up by. Nobody outside this process can predict it, so the time that a look-up takes
 * says nothing about how close a guess was, and a cache holds nothing that could be replayed.
 */
export function digestOf(credential: string): string {
  return hash("sha256", SALT + credential, "base64");
}
