// Serves the hotel agent, the flight agent, and a registry that lists both.

import { setTimeout as sleep } from "node:timers/promises";
import { serveRegistry } from "parley-a2a/registry";
import { serve } from "parley-a2a/server";
import { serveFlightAgent } from "./flight.ts";
import { hotelAgent } from "./hotel.ts";

/** Long enough to kill the planner in the middle of it. */
const BOOKING_MS = 5000;
let bookings = 0;

async function reserve(what: string): Promise<string> {
  const code = `B${++bookings}`;
  console.log(`Booking ${code}: ${what}`);
  return sleep(BOOKING_MS, code);
}

const hotel = await serve(hotelAgent(reserve), { port: 0, store: "memory", logger: "warn" });
const flight = await serveFlightAgent(reserve);
const port = Number(process.env.PORT ?? 9000);
const registry = await serveRegistry({
  port,
  store: "memory",
  logger: "warn",
  agents: [hotel.url, flight.url],
});
console.log(`Registry: ${registry.url}`);
