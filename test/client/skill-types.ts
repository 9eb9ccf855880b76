// Compiled by skills.test.ts, and never run.

import { expectTypeOf } from "vitest";
import { z } from "zod";
import { connect, type RemoteAgent } from "../../src/client/index.ts";
import { type AnyAgent, type Content, defineAgent } from "../../src/index.ts";
import { testAgent } from "../../src/integrations/testing.ts";

const stay = z.object({ hotelId: z.string(), nights: z.int().default(1) });
const booking = z.object({
  code: z.string(),
  status: z.enum(["held", "paid"]),
  paid: z.boolean().default(false),
});

const desk = defineAgent({
  name: "Desk",
  description: "Books",
  memory: { asked: false },
  skills: {
    book: {
      description: "Books",
      input: stay,
      output: booking,
      async run(task) {
        expectTypeOf(task.input).toEqualTypeOf<{ hotelId: string; nights: number }>();
        return task.memory.asked ? { data: { code: "c", status: "held" } } : task.ask("Sure?");
      },
    },
    count: {
      description: "Counts",
      output: z.number(),
      async *run() {
        yield "Counting";
        return ["Three", { data: 3 }];
      },
    },
    chat: { description: "Chats", run: ({ text }) => text },
  },
});
desk satisfies AnyAgent;

defineAgent({
  name: "Wrong",
  description: "Breaks its word",
  skills: {
    // @ts-expect-error: the code is a number
    book: { description: "Books", output: booking, run: (_) => ({ data: { code: 7, status: "held" } }) },
    // @ts-expect-error: text is no data
    count: { description: "Counts", output: z.number(), run: () => "3" },
  },
});

const agent = await connect<typeof desk>("localhost:8080");
agent satisfies RemoteAgent;
const result = await agent.skills.book({ hotelId: "h" });
expectTypeOf(result.data).toEqualTypeOf<z.output<typeof booking> | undefined>();
expectTypeOf((await result.answer("yes")).data).toEqualTypeOf<typeof result.data>();
expectTypeOf((await agent.skills.count("go")).data).toEqualTypeOf<number | undefined>();
expectTypeOf(agent.skills.chat).parameter(0).toEqualTypeOf<Content>();
expectTypeOf((await agent.skills.chat("hi")).data).toBeUnknown();
// @ts-expect-error: the id is a number
agent.skills.book({ hotelId: 7 });
// @ts-expect-error: there is no such skill
agent.skills.cancel({});

(await connect("localhost:8080")).skills.anything?.({ any: "input" });
(await connect("localhost:8080")).skills.anything?.();

const tester = await (await testAgent(desk)).as({ caller: "bob" });
expectTypeOf(tester.skills).toEqualTypeOf<typeof agent.skills>();
