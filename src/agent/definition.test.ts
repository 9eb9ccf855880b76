import { expect, test } from "vitest";
import { defineAgent } from "./definition.ts";
import { prepareAgent } from "./prepare.ts";

const run = () => "hi";
const echo = { name: "Echo", description: "Says it back", run };

test.each([
  [undefined, /An agent is an object/],
  [{ ...echo, name: undefined }, /name is required/],
  [{ ...echo, description: "" }, /description/],
  [{ ...echo, run: undefined }, /Give it run, reply or skills/],
  [{ ...echo, run: "hi" }, /run must be a function/],
  [{ ...echo, resumeable: true }, /resumeable.*resumable/],
  [{ ...echo, capabilities: { stream: true } }, /stream.*streaming/],
  [{ ...echo, skills: [{ id: "a" }] }, /skills must be an object by id/],
  [{ ...echo, skills: { book: {} } }, /skills\.book\.description is required/],
  [{ ...echo, run: undefined, skills: { book: { description: "Books" } } }, /skills\.book has no run/],
  [{ ...echo, skills: { book: { description: "Books", scopes: "book" } } }, /scopes must be a list/],
  [{ ...echo, skills: { book: { description: "Books", input: { type: "object" } } } }, /Standard Schema/],
  [{ ...echo, defaultOutputModes: ["json"] }, /"json" must be a media type/],
  [{ ...echo, memory: { seen: new Set() } }, /JSON cannot hold the Set/],
])("the mistake in definition %# is named", (definition, words) => {
  expect(() => defineAgent(definition)).toThrow(words);
});

test.each([
  ["Paris Hotel Finder!", "paris-hotel-finder"],
  ["Hôtel Zürich", "hôtel-zürich"],
  ["Ho\u0302tel Zu\u0308rich", "hôtel-zürich"],
  ["🚀", "🚀"],
])("the agent %j keeps its tasks under the id %j", (name, id) => {
  expect(prepareAgent({ ...echo, name }).id).toBe(id);
});
