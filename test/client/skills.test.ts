import { fileURLToPath } from "node:url";
import ts from "typescript";
import { expect, test } from "vitest";
import { z } from "zod";
import { skillSchemasOf } from "../../src/card/skill-schemas.ts";
import { connect } from "../../src/client/index.ts";
import { defineAgent } from "../../src/index.ts";
import { SKILL_SCHEMAS_EXTENSION } from "../../src/protocol/names.ts";
import { startServer } from "../servers.ts";

const input = z.object({ hotelId: z.string(), nights: z.int().default(1) });
const output = z.object({ code: z.string(), paid: z.boolean().default(false) });

async function desk(run, skill = {}, more = {}) {
  const book = { description: "Books", input, output, run, ...skill };
  const chat = { description: "Chats", run: ({ text }) => text };
  const { url, log } = await startServer({
    name: "Desk",
    description: "Books",
    ...more,
    skills: { book, chat },
  });
  return { agent: await connect(url), log };
}

test("the card says what a caller may send and what it gets", async () => {
  const schemas = skillSchemasOf((await desk(() => {})).agent.card);
  expect([...schemas.keys()]).toEqual(["book"]);
  expect(schemas.get("book")).toMatchObject({
    input: { type: "object", required: ["hotelId"] },
    output: { required: ["code", "paid"] },
  });
});

test("an input that JSON Schema cannot wholly describe is still published, and such an output is refused", async () => {
  const opaque = { "~standard": { version: 1, vendor: "other", validate: (value) => ({ value }) } };
  const published = async (input) =>
    skillSchemasOf((await desk(() => {}, { input })).agent.card).get("book").input;
  expect(await published(opaque)).toEqual({});
  expect(await published(z.object({ at: z.coerce.date() }))).toMatchObject({ properties: { at: {} } });
  const skills = { when: { description: "When", output: z.date(), run() {} } };
  expect(() => defineAgent({ name: "A", description: "B", skills })).toThrow(
    /when\.output must describe JSON/,
  );
});

test("schemas that the author declares are merged with the derived ones, in one extension", async () => {
  const skills = { chat: { input: { type: "string" } } };
  const capabilities = { extensions: [{ uri: SKILL_SCHEMAS_EXTENSION, params: { skills } }] };
  const { card } = (await desk(() => {}, {}, { capabilities })).agent;
  expect(card.capabilities.extensions.filter(({ uri }) => uri === SKILL_SCHEMAS_EXTENSION)).toMatchObject([
    { params: { skills: { ...skills, book: { input: { type: "object" } } } } },
  ]);
});

test("a call gives what the schema makes of the result, after a pause and other data", async () => {
  const { agent } = await desk(async (task) => {
    if (task.text === "yes")
      return ["Booked", { data: { code: `${task.input.hotelId}/${task.input.nights}`, cost: 9 } }];
    await task.artifact({ name: "offer" }, { data: { price: 10 } });
    return task.ask("Sure?");
  });
  const paused = await agent.skills.book({ hotelId: "h7" });
  expect([paused.question, paused.data]).toEqual(["Sure?", undefined]);
  const done = await paused.answer("yes");
  expect(done.data).toEqual({ code: "h7/1", paid: false });
  expect(JSON.stringify(done.task.artifacts)).not.toContain("cost");
  expect((await agent.skills.chat("hi")).text).toBe("hi");
});

test.each([
  ["wrong data", () => ({ data: { code: 7 } }), /data\.code is not valid/],
  ["text", () => "booked", /return \{ data \}/],
  ["nothing", () => {}, /return \{ data \}/],
  ["task.complete()", (task) => task.complete("booked"), /return \{ data \}/],
  ["two data parts", () => [{ data: { code: "a" } }, { data: 7 }], /one data part/],
])("returning %s fails the task unseen, and the log says why", async (_, run, why) => {
  const { agent, log } = await desk(run);
  const error = await agent.skills.book({ hotelId: "h" }).catch((error) => error);
  expect([error.code, error.task.artifacts]).toEqual(["TASK_FAILED", undefined]);
  expect(log.find(({ level }) => level === "error").err.message).toMatch(why);
});

test("bad input, a refusal and an unknown skill each throw their cause", async () => {
  const { agent } = await desk((task) => task.reject("Sold out"));
  await expect(agent.skills.book({ hotelId: 7 })).rejects.toThrow(/data\.hotelId is not valid/);
  await expect(agent.skills.book({ hotelId: "h" })).rejects.toThrow(/rejected: Sold out/);
  await expect(agent.skills.cancel({})).rejects.toThrow('no skill "cancel", only "book", "chat"');
  expect(Object.keys(await agent.skills)).toEqual(["book", "chat"]);
});

test.each([
  [{ data: { rooms: [{ floor: 1.5 }] } }, /data\.rooms\.0\.floor: the card promises integer/],
  [{ data: {} }, /data\.rooms: the card promises it/],
  ["booked", /promises object, and this is string/],
])("the client refuses %j from an agent that does not keep to its own card", async (result, why) => {
  const promised = z.toJSONSchema(z.object({ rooms: z.array(z.object({ floor: z.int() })) }));
  const extensions = [{ uri: SKILL_SCHEMAS_EXTENSION, params: { skills: { book: { output: promised } } } }];
  const { agent } = await desk(() => result, { output: undefined }, { capabilities: { extensions } });
  await expect(agent.skills.book({ hotelId: "h" })).rejects.toThrow(why);
});

test("skills are typed both ways", { timeout: 120_000 }, () => {
  const file = fileURLToPath(new URL("skill-types.ts", import.meta.url));
  const options = { strict: true, noEmit: true, allowImportingTsExtensions: true, skipLibCheck: true };
  const program = ts.createProgram([file], { ...options, module: ts.ModuleKind.NodeNext, types: ["node"] });
  const faults = program.getSemanticDiagnostics(program.getSourceFile(file));
  expect(ts.formatDiagnostics(faults, ts.createCompilerHost(options))).toBe("");
});
