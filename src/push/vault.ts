// Seals webhook secrets for the store, with AES-256-GCM.

import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";

const CIPHER = "aes-256-gcm";
const SEALED = "sealed1";
const MIN_KEY_LENGTH = 32;
const IV_BYTES = 12;
const TAG_BYTES = 16;

interface Key {
  /** Stored with what it seals, so that opening needs no guessing. */
  readonly id: string;
  readonly bytes: Buffer;
}

function deriveKey(given: unknown): Key {
  // A key that is read from a file ends in a line break on one machine, and not on the next.
  const text = typeof given === "string" ? given.trim() : "";
  if (text.length < MIN_KEY_LENGTH) {
    throw new TypeError(
      `push.key must be text of at least ${MIN_KEY_LENGTH} characters, or a list of such. Make one with: openssl rand -base64 32`,
    );
  }
  const derived = Buffer.from(hkdfSync("sha256", text, "", "parley webhook secrets", 38));
  return { id: derived.toString("base64url", 32), bytes: derived.subarray(0, 32) };
}

/** The operator's keys. Without any, secrets are stored as they are. */
export class Vault {
  readonly #keys: readonly Key[];

  constructor(keys: string | readonly string[] | undefined) {
    this.#keys =
      keys === undefined ? [] : (Array.isArray(keys) && keys.length > 0 ? keys : [keys]).map(deriveKey);
  }

  /** Seals JSON text. It opens only with the same `context`, so it cannot be moved to another row or URL. */
  seal(json: string, context: string): string {
    const [key] = this.#keys;
    if (!key) return json;
    const iv = randomBytes(IV_BYTES);
    const cipher = createCipheriv(CIPHER, key.bytes, iv).setAAD(Buffer.from(context));
    const box = Buffer.concat([iv, cipher.update(json), cipher.final(), cipher.getAuthTag()]);
    return `${SEALED}.${key.id}.${box.toString("base64url")}`;
  }

  /** Opens what `seal` gave, also before there was a key. Throws when the key is gone or the text was changed. */
  open(stored: string, context: string): string {
    const [mark, id, encoded = ""] = stored.split(".");
    if (mark !== SEALED) return stored;
    const key = this.#keys.find((key) => key.id === id);
    if (!key) throw new Error("its secrets were sealed with a key that push.key no longer lists");
    const box = Buffer.from(encoded, "base64url");
    const decipher = createDecipheriv(CIPHER, key.bytes, box.subarray(0, IV_BYTES), {
      authTagLength: TAG_BYTES,
    });
    decipher.setAAD(Buffer.from(context)).setAuthTag(box.subarray(-TAG_BYTES));
    return Buffer.concat([decipher.update(box.subarray(IV_BYTES, -TAG_BYTES)), decipher.final()]).toString();
  }
}
