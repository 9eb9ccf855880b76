// A hotel agent, on Parley.

import { defineAgent } from "parley-a2a";
import { CITIES, findHotels } from "../hotels/catalogue.ts";
import { readWishes, type Wishes } from "../hotels/wishes.ts";

/** `reserve` books a room at the hotel, and gives the booking's code. */
export const hotelAgent = (reserve: (hotel: string, idempotencyKey: string) => Promise<string>) =>
  defineAgent({
    name: "Hotel Desk",
    description: "Books hotel rooms",
    resumable: true,
    memory: {} as Wishes,
    skills: {
      book: { description: "Books a room at the best hotel that has one", tags: ["hotels", "travel"] },
    },
    async run(task) {
      const { city, checkIn, checkOut, guests = 1 } = Object.assign(task.memory, readWishes(task.text));
      if (!city) return task.ask(`Which city? I know ${CITIES.join(", ")}.`);
      if (!checkIn || !checkOut) return task.ask("Which dates? For example: 10 to 14 December.");
      const [offer] = findHotels({ city, guests, checkIn, checkOut });
      if (!offer) return task.reject(`No hotel in ${city} has room on those dates.`);
      await task.progress(`Booking ${offer.name}`);
      const code = await task.step("reserve", ({ idempotencyKey }) => reserve(offer.name, idempotencyKey));
      return `Hotel: ${offer.name}, booking ${code}`;
    },
  });
