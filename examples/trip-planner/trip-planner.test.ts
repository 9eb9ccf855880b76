import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { connect } from "../../src/client/index.ts";
import { startParley } from "../../test/cli/run.ts";
import { startRegistry } from "../../test/registry/cards.ts";
import { gate, startServer, tempFolder } from "../../test/servers.ts";
import { serveFlightAgent } from "./flight.ts";
import { hotelAgent } from "./hotel.ts";

/** Stands for a hotel or an airline. It counts every booking, and confirms one when the test says so. */
function supplier(code) {
  const [asked, confirmed, bookings] = [gate(), gate(), []];
  const reserve = (what) => {
    bookings.push(what);
    asked.open();
    return confirmed.opened.then(() => code);
  };
  return { reserve, bookings, asked: asked.opened, confirm: confirmed.open };
}

async function setUp() {
  const [rooms, seats] = [supplier("H1"), supplier("F1")];
  const hotel = await startServer(hotelAgent(rooms.reserve));
  const flight = await serveFlightAgent(seats.reserve);
  onTestFinished(flight.close);
  const registry = await startRegistry();
  for (const { url } of [hotel, flight]) await registry.add(url);
  const cwd = tempFolder();
  // The example as it is, with a short lease, so that a restart need not wait ten seconds.
  const planner = JSON.stringify(fileURLToPath(new URL("planner.ts", import.meta.url)));
  writeFileSync(
    join(cwd, "agent.ts"),
    `export { default } from ${planner}; export const options = { leaseTimeout: "1s" };`,
  );
  async function startPlanner() {
    const { child, ended, until } = startParley(["serve", "agent.ts", "--port", "0"], {
      cwd,
      env: { PARLEY_REGISTRY: registry.url },
    });
    const agent = await connect(await until(/Listening: (\S+)/));
    return { agent, kill: () => child.kill("SIGKILL") && ended };
  }
  return { rooms, seats, startPlanner };
}

const TRIP = "A trip to Paris, Dec 10-14";

test("killed during each booking, the planner passes the question up and books each once", {
  timeout: 120_000,
}, async () => {
  const { rooms, seats, startPlanner } = await setUp();
  const first = await startPlanner();
  const { taskId } = await first.agent.send(TRIP, { wait: false });
  await rooms.asked;
  await first.kill();

  const second = await startPlanner();
  rooms.confirm();
  expect((await second.agent.task(taskId).result()).question).toBe("Window or aisle?");
  await second.agent.task(taskId).answer("Window, please", { wait: false });
  await seats.asked;
  await second.kill();

  const third = await startPlanner();
  seats.confirm();
  const { text } = await third.agent.task(taskId).result();
  expect(text).toMatch(/^Hotel: .+, booking H1\nFlight: window seat, booking F1$/);
  expect([rooms.bookings.length, seats.bookings]).toEqual([1, ["window"]]);
});

test("both agents work at once, and a kill during both bookings repeats neither", {
  timeout: 120_000,
}, async () => {
  const { rooms, seats, startPlanner } = await setUp();
  const first = await startPlanner();
  const { taskId } = await first.agent.send(`${TRIP}, aisle`, { wait: false });
  await Promise.all([rooms.asked, seats.asked]);
  await first.kill();
  rooms.confirm();
  seats.confirm();
  const { text } = await (await startPlanner()).agent.task(taskId).result();
  expect(text).toMatch(/H1\n.*F1$/);
  expect([rooms.bookings.length, seats.bookings]).toEqual([1, ["aisle"]]);
});
