// Valid messages of every type, derived from the field table, in the one spelling that Parley sends.

import fc from "fast-check";
import { ENUMS, FIELDS, fieldsOf } from "../src/protocol/fields.ts";

const text = (minLength = 0) => fc.string({ unit: "binary", minLength, maxLength: 50 });
const key = fc.oneof(
  text(),
  fc.constantFrom("__proto__", "constructor", "snake_case", "kind", "value", "data"),
);
const record = (value, minLength = 0) =>
  fc.array(fc.tuple(key, value), { minLength, maxLength: 3 }).map(Object.fromEntries);

const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constant(null),
    fc.boolean(),
    text(),
    fc.double({ noNaN: true, noDefaultInfinity: true }).map((number) => number + 0),
    fc.array(tie("value"), { maxLength: 3 }),
    record(tie("value")),
  ),
}));

const timestamp = fc
  .tuple(
    fc.date({ min: new Date("0001-01-01"), max: new Date("9999-12-31"), noInvalidDate: true }),
    fc.constantFrom("Z", "120Z", "000007Z"),
  )
  .map(([date, finer]) => date.toISOString().replace("Z", finer));

function single({ type, range = [-(2 ** 31), 2 ** 31 - 1] }, mayBeDefault) {
  if (type in FIELDS) return arbitrary(type);
  if (type in ENUMS) return fc.constantFrom(...ENUMS[type].slice(1));
  return {
    string: text(mayBeDefault ? 0 : 1),
    id: text(1),
    bool: mayBeDefault ? fc.boolean() : fc.constant(true),
    int32: fc.integer({ min: range[0], max: range[1] }).filter((number) => mayBeDefault || number !== 0),
    bytes: fc.uint8Array({ maxLength: 200 }).map((bytes) => Buffer.from(bytes).toString("base64")),
    Timestamp: timestamp,
    Struct: record(value),
    Value: value,
  }[type];
}

function field(row) {
  if (row.shape === "list") return fc.array(single(row, true), { minLength: 1, maxLength: 2 });
  if (row.shape === "map") return record(single(row, true), 1);
  return single(row, row.presence === "optional" || row.presence === "oneof");
}

/** The messages of a type. */
export function arbitrary(type) {
  const rows = fieldsOf(type);
  const having = (...presences) => rows.filter(([, row]) => presences.includes(row.presence));
  const plain = fc.record(
    Object.fromEntries(having("required", "optional", "implicit").map(([name, row]) => [name, field(row)])),
    { requiredKeys: having("required").map(([name]) => name) },
  );
  const choices = having("oneof").map(([name, row]) => field(row).map((chosen) => ({ [name]: chosen })));
  return fc
    .tuple(plain, choices.length > 0 ? fc.oneof(...choices) : fc.constant({}))
    .map(([fields, choice]) => ({ ...fields, ...choice }));
}
