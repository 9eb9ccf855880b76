import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { testAgent } from "../../src/integrations/testing.ts";

async function start(definition) {
  const agent = await testAgent({ name: "Test", description: "A test", ...definition });
  onTestFinished(() => agent.close());
  return agent;
}

test("task.data is the first data part, as a result's is", async () => {
  const agent = await start({ run: (task) => (task.data === undefined ? "none" : { data: task.data }) });
  expect((await agent.send(["text", { data: { a: 1 } }, { data: 2 }])).data).toEqual({ a: 1 });
  expect((await agent.send("text")).text).toBe("none");
});

test("a skill whose fields are all optional needs no data, and any other says that it does", async () => {
  const run = (task) => (task.text === "yes" ? { data: task.input } : task.ask("Sure?"));
  const agent = await start({
    skills: {
      lenient: { description: "Has a default", input: z.object({ nights: z.number().default(1) }), run },
      strict: { description: "Has none", input: z.object({ nights: z.number() }), run },
    },
  });
  const asked = await agent.send("A room", { skill: "lenient" });
  expect((await asked.answer("yes")).data).toEqual({ nights: 1 });
  await expect(agent.send("A room", { skill: "strict" })).rejects.toThrow(
    'input of the skill "strict", as data',
  );
});

test("a File is refused with the way to send it", async () => {
  const agent = await start({ run: (task) => task.files });
  const file = new File(["text"], "a.txt");
  await expect(agent.send(file)).rejects.toThrow("await file.bytes()");
  expect((await agent.send({ bytes: await file.bytes() })).files).toEqual([{ bytes: await file.bytes() }]);
});
