import { expect, test } from "vitest";
import { SKILL_SCHEMAS_EXTENSION } from "../protocol/names.ts";
import { skillSchemasOf } from "./skill-schemas.ts";

const read = (params) =>
  skillSchemasOf({
    capabilities: { extensions: [{ uri: SKILL_SCHEMAS_EXTENSION, params }] },
    skills: [{ id: "book" }, { id: "find" }, { id: "constructor" }],
  });

test("only well-formed schemas of the card's own skills are read", () => {
  const input = { type: "object" };
  const skills = { book: { input, output: "text" }, find: [input], other: { input } };
  expect([...read({ skills })]).toEqual([["book", { input }]]);
  for (const params of [undefined, {}, { skills: 3 }]) expect(read(params).size).toBe(0);
});
