import { afterAll, expect, test } from "vitest";
import { connect } from "../src/client/index.ts";
import { finish, mockModel, text, toolCall } from "../test/integrations/models.ts";
import { startServer } from "../test/servers.ts";
import { findHotels } from "./hotels/catalogue.ts";
import { hotelAdviser, hotelTools } from "./llm-agent.ts";

afterAll(() => hotelTools.close());

test("the model calls an MCP tool, and its answer streams to the caller", async () => {
  const search = { city: "Paris", guests: 2, checkIn: "2027-12-10", checkOut: "2027-12-14" };
  const model = mockModel([...text("Let me look."), ...toolCall("find_hotels", search)], ({ prompt }) => {
    const [best] = JSON.parse(prompt.at(-1).content[0].output.value[0].text);
    return [...text("Take ", best.name), finish()];
  });
  const agent = await connect((await startServer(hotelAdviser(model))).url);
  const progress = [];
  const result = await agent.send("A hotel in Paris for two, 10 to 14 December", {
    onEvent: ({ statusUpdate }) => progress.push(...(statusUpdate?.status.message?.parts ?? [])),
  });
  expect(result.text).toBe(`Let me look.\n\nTake ${findHotels(search)[0].name}`);
  expect(progress).toEqual([{ text: "Calling find_hotels" }]);
});
