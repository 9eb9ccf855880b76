// An agent that asks for what is missing, remembers the answers, and streams what it finds.
// Serve it with: npx parley serve examples/hotel-finder.ts

import { setTimeout as sleep } from "node:timers/promises";
import { defineAgent } from "parley-a2a";
import { CITIES, findHotels, type Offer } from "./hotels/catalogue.ts";
import { readWishes, type Wishes } from "./hotels/wishes.ts";

/** Stands for the time that a hotel takes to confirm its price, so that there is a stream to watch. */
const QUOTE_MS = 200;

async function* quotes(offers: Offer[], format: string, signal: AbortSignal) {
  for (const [index, offer] of offers.entries()) {
    await sleep(QUOTE_MS, undefined, { signal });
    const { name, area, rating, nights, total } = offer;
    yield format === "application/json"
      ? { data: offer, mediaType: format }
      : `${index + 1}. ${name}, ${area}: rated ${rating}, €${total} for ${nights} night${nights > 1 ? "s" : ""}\n`;
  }
}

export default defineAgent({
  name: "Hotel Finder",
  description: `Finds hotels in ${CITIES.join(", ")}`,
  defaultInputModes: ["text/plain"],
  defaultOutputModes: ["text/plain", "application/json"],
  memory: {} as Wishes,
  skills: {
    search: {
      name: "Search hotels",
      description: "Finds the best hotels that have room, by city, guests and dates",
      tags: ["hotels", "travel"],
      examples: [
        "Find three hotels in Paris for 2 adults, Dec 10-14.",
        "I need a hotel in Lisbon for four people",
      ],
    },
  },
  async run(task) {
    const {
      city,
      checkIn,
      checkOut,
      guests = 1,
      count = 3,
    } = Object.assign(task.memory, readWishes(task.text));
    if (!city) return task.ask(`Which city? I know ${CITIES.join(", ")}.`);
    if (!checkIn || !checkOut) return task.ask("Which dates? For example: 10 to 14 December.");
    const format = task.accepts("text/plain", "application/json");
    if (!format) return task.reject("I can answer only as text/plain or application/json.");

    await task.progress(`Searching ${city} from ${checkIn} to ${checkOut}`);
    const offers = findHotels({ city, guests, checkIn, checkOut }).slice(0, count);
    if (offers.length === 0)
      return task.complete(`No hotel in ${city} has room for ${guests} on those dates.`);
    await task.artifact({ name: "hotels" }, quotes(offers, format, task.signal));
  },
});
