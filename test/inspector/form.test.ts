import { expect, test } from "vitest";
import { formData, formFields } from "../../inspector/src/conversation/schema.ts";

test("a form looks through references and nullable types, as Pydantic writes them", () => {
  const fields = formFields({
    $defs: { Guest: { type: "object", properties: { age: { type: "integer" } } } },
    properties: {
      guest: { anyOf: [{ $ref: "#/$defs/Guest" }, { type: "null" }] },
      day: { type: ["string", "null"], format: "date" },
      floor: { enum: [1, "1"], default: 1 },
      tags: { type: "array" },
    },
    required: ["floor", "tags"],
  });
  expect(fields.map(({ kind, required }) => [kind, required])).toEqual([
    ["group", false],
    ["date", false],
    ["choice", false],
    ["json", true],
  ]);
  const typed = new Map([
    ['["guest","age"]', "0"],
    ['["floor"]', '"1"'],
    ['["tags"]', '["a"]'],
  ]);
  expect(formData(fields, typed)).toEqual({ guest: { age: 0 }, floor: "1", tags: ["a"] });
  expect(formData(fields, new Map())).toEqual({});
  expect(() => formData(fields, new Map([['["tags"]', "a, b"]]))).toThrow("tags must be JSON");
});

test("a schema that refers to itself, or is malformed, gives a form of bounded size", () => {
  const properties = Object.fromEntries(
    Array.from({ length: 50 }, (_, index) => [`p${index}`, { $ref: "#" }]),
  );
  const count = (fields) => fields.reduce((sum, field) => sum + 1 + count(field.fields), 0);
  expect(count(formFields({ properties }))).toBeLessThanOrEqual(200);
  expect(formFields({ type: "string" })).toEqual([]);
  expect(
    formFields({ properties: { a: null, b: { $ref: "#/no/where", title: 7 } }, required: 1 }).map(
      ({ label, kind }) => [label, kind],
    ),
  ).toEqual([
    ["a", "json"],
    ["b", "json"],
  ]);
});
