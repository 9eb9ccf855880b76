// Turns valid input into nearly valid input. `PARLEY_FUZZ=SECONDS` runs each property for that long, on a new seed.

import fc from "fast-check";
import { expect, vi } from "vitest";

const seconds = Number(process.env.PARLEY_FUZZ ?? 0);
if (seconds) vi.setConfig({ testTimeout: (seconds + 60) * 1000 });
const PROTOTYPES = [Object.prototype, Array.prototype, Function.prototype, String.prototype, Object];
const inherited = () => PROTOTYPES.map((prototype) => Reflect.ownKeys(prototype).length);

/** Asserts a property, and that it left the built-in prototypes alone. */
export async function holds(input, property, numRuns = 200) {
  const before = inherited();
  await fc.assert(
    fc.asyncProperty(input, async (value) => void (await property(value))),
    seconds ? { numRuns: 1e9, interruptAfterTimeLimit: seconds * 1000 } : { seed: 12, numRuns },
  );
  expect(inherited()).toEqual(before);
}

/** What `read` gives, or `undefined` if it throws an error that `isOwn` accepts. */
export function valueOrRefusal(read, isOwn) {
  try {
    return read();
  } catch (error) {
    if (isOwn(error)) return undefined;
    throw error;
  }
}

const KEYS =
  `__proto__ constructor prototype toString valueOf toJSON length then kind type name url id data value file
  text raw parts content status state task message artifact task_id taskId config parent schemes list flows security
  data_part_compat pushNotificationConfig protocolVersion blocking`.split(/\s+/);
const TEXTS = [
  ...KEYS,
  ...[
    "",
    " ",
    "\0",
    "\n",
    "\ud800",
    "\ufeff",
    "é",
    "🙂",
    "%",
    "%00",
    "%2F",
    "%ff",
    "/",
    "//",
    "..",
    ":",
    "?",
    "#",
  ],
  ...[
    "&",
    "=",
    "*",
    ".",
    "@",
    "[",
    "]",
    '"',
    "\\",
    "-",
    "0",
    "-1",
    "1e3",
    "1.0",
    "0.3",
    "true",
    "99999999999999999999",
  ],
  ...[
    "tasks/",
    "user",
    "status-update",
    "artifact-update",
    "oauth2",
    "GRPC",
    "http://",
    "TASK_STATE_UNSPECIFIED",
  ],
  ...[
    "0000-01-01T00:00:00Z",
    "0001-01-01T00:00:00+01:00",
    "9999-12-31T23:59:59-01:00",
    "2027-02-30T24:00:00Z",
  ],
];

/** Text that has tripped parsers before. */
export const awkwardText = fc.constantFrom(...TEXTS);

const key = fc.constantFrom(...KEYS);
const { awkward } = fc.letrec((tie) => ({
  awkward: fc.oneof(
    { maxDepth: 2 },
    awkwardText,
    fc.constantFrom(null, true, false, 0, 1, -1, 0.5, 2 ** 31, 1e308),
    fc.array(tie("awkward"), { maxLength: 2 }),
    fc.array(fc.tuple(key, tie("awkward")), { maxLength: 2 }).map(Object.fromEntries),
  ),
}));

const place = fc.noBias(fc.nat(9999));
const edits = (...rest) => fc.array(fc.tuple(place, ...rest), { minLength: 1, maxLength: 3 });

/** Each object or list inside a value, with each of its keys. */
function slotsOf(holder) {
  if (typeof holder !== "object" || holder === null) return [];
  return Object.keys(holder).flatMap((name) => [[holder, name], ...slotsOf(holder[name])]);
}

const copy = (value) => JSON.parse(JSON.stringify(value ?? null));
const put = (holder, name, value) =>
  Object.defineProperty(holder, name, { value, enumerable: true, writable: true, configurable: true });

const JSON_EDITS = [
  (holder, name, value) => put(holder, name, value),
  (holder, name) => delete holder[name],
  (holder, name) => put(holder, name, [holder[name]]),
  (holder, name, value) =>
    typeof holder[name] === "string" && put(holder, name, holder[name] + JSON.stringify(value)),
  (holder, _name, value, other) => Array.isArray(holder) || put(holder, other, value),
  (holder, name, _value, other) => Array.isArray(holder) || put(holder, other, copy(holder[name])),
];

/** JSON values with a few fields replaced, dropped, wrapped, added or copied. */
export const mutatedJson = (valid) =>
  fc.tuple(valid, edits(fc.constantFrom(...JSON_EDITS), awkward, key)).map(([value, changes]) => {
    const root = [copy(value)];
    for (const [at, edit, given, other] of changes) {
      const slots = slotsOf(root);
      if (slots.length > 0) edit(...slots[at % slots.length], copy(given), other);
    }
    return copy(root[0]);
  });

/** Texts with a few stretches replaced. */
export const mutatedText = (valid) =>
  fc.tuple(valid, edits(fc.nat(3), awkwardText)).map(([text, changes]) =>
    changes.reduce((now, [where, cut, inserted]) => {
      const at = where % (now.length + 1);
      return now.slice(0, at) + inserted + now.slice(at + cut);
    }, text),
  );

/** Bytes with a few stretches replaced. */
export const mutatedBytes = (valid) =>
  fc.tuple(valid, edits(fc.nat(2), fc.uint8Array({ maxLength: 2 }))).map(([bytes, changes]) =>
    changes.reduce((now, [where, cut, inserted]) => {
      const at = where % (now.length + 1);
      return Buffer.concat([now.subarray(0, at), inserted, now.subarray(at + cut)]);
    }, bytes),
  );
