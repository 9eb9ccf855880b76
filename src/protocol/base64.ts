// Servers have Buffer, which is many times faster than the functions that browsers have.

/** Bytes as standard, padded base64. */
export function encodeBase64(bytes: Uint8Array): string {
  if (typeof Buffer === "function")
    return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength).toString("base64");
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

/** The bytes of standard base64, in a buffer of their own. */
export function decodeBase64(text: string): Uint8Array {
  if (typeof Buffer === "function") return new Uint8Array(Buffer.from(text, "base64"));
  return Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
}

/** Whether text is, as far as is quickly seen, base64 as `encodeBase64` writes it. A pattern takes five times as long. */
export function isPlainBase64(text: string): boolean {
  return typeof Buffer === "function" && Buffer.from(text, "base64").toString("base64") === text;
}
