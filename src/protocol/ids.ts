const HEX = Array.from("0123456789abcdef", (digit) => digit.charCodeAt(0));
const RANDOM_DIGITS = 19;
const IDS_PER_FILL = 256;

const random = new Uint8Array(RANDOM_DIGITS * IDS_PER_FILL);
const codes = Array.from("00000000-0000-7000-8000-000000000000", (character) => character.charCodeAt(0));
const TIME_AT = [12, 11, 10, 9, 7, 6, 5, 4, 3, 2, 1, 0];
const RANDOM_AT = [15, 16, 17, 20, 21, 22, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35];
let used = random.length;
let stamped = 0;

const digit = (value: number): number => HEX[value & 15] ?? 0;

/** A UUIDv7: the time in milliseconds, so that ids sort by age, then 74 bits from a secure random source. */
export function newId(): string {
  if (used === random.length) {
    crypto.getRandomValues(random);
    used = 0;
  }
  const now = Date.now();
  if (now !== stamped) {
    stamped = now;
    for (const [place, at] of TIME_AT.entries()) codes[at] = digit(Math.floor(now / 16 ** place) % 16);
  }
  for (const at of RANDOM_AT) codes[at] = digit(random[used++] ?? 0);
  codes[19] = digit(8 | ((random[used++] ?? 0) & 3));
  // One flat string: an id joined from pieces would be a rope that its first use must flatten.
  return String.fromCharCode(...codes);
}

/** Whether an id is a UUID, with or without its hyphens. */
export function isUuid(id: string): boolean {
  return /^[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}$/i.test(id);
}
