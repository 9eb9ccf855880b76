import { expect, test } from "vitest";
import { message, startServer, textOfTask } from "../test/servers.ts";
import agent from "./hotel-finder.ts";
import { readWishes } from "./hotels/wishes.ts";

test.each([
  ["Dec 10-14", "2027-12-10", "2027-12-14"],
  ["10 to 14 December", "2027-12-10", "2027-12-14"],
  ["from March 3rd until March 5th", "2028-03-03", "2028-03-05"],
  ["30 Dec – 2 Jan", "2027-12-30", "2028-01-02"],
  ["Dec 30 to Jan 2, 2030", "2029-12-30", "2030-01-02"],
  ["2027-12-10 to 2027-12-14", "2027-12-10", "2027-12-14"],
  ["Feb 30-31", undefined, undefined],
  ["Dec 14-10", undefined, undefined],
])("the dates in %j are %s and %s", (text, checkIn, checkOut) => {
  expect(readWishes(text, "2027-06-01")).toEqual({ checkIn, checkOut });
});

test("it leaves out hotels that are too small or sold out, and answers in JSON when asked to", async () => {
  const { call } = await startServer(agent);
  const { task } = await call("SendMessage", {
    message: message("Find three hotels in Paris for 2 adults, Dec 10-14."),
    configuration: { acceptedOutputModes: ["application/json"] },
  });
  expect(task.artifacts[0].parts.map(({ data }) => [data.name, data.total])).toEqual([
    ["Hôtel des Trois Lanternes", 848],
    ["Maison Quai Bleu", 592],
    ["Villa des Marronniers Roses", 756],
  ]);
});

test("it asks for missing dates, and remembers the rest", async () => {
  const { send } = await startServer(agent);
  const paused = await send("I need a hotel in Lisbon for four people");
  expect(paused.status.message.parts[0].text).toMatch(/^Which dates/);
  const done = await send("10 to 11 December", { taskId: paused.id });
  expect(textOfTask(done)).toBe("1. Miradouro das Andorinhas, Graça: rated 4.5, €97 for 1 night\n");
});
