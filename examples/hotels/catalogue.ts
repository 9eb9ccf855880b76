// A small catalogue of made-up hotels.

import hotels from "./hotels.json" with { type: "json" };

/** What a guest is looking for. Dates are as in `2027-12-10`. */
export interface Search {
  city: string;
  guests: number;
  checkIn: string;
  checkOut: string;
}

/** A hotel that has room, with the price of the whole stay in euros. */
export interface Offer extends Omit<Search, "guests"> {
  name: string;
  area: string;
  rating: number;
  nights: number;
  total: number;
}

const DAY_MS = 86_400_000;

/** The cities that have hotels. */
export const CITIES: readonly string[] = [...new Set(hotels.map(({ city }) => city))];

/** A range may run over the new year. */
const isWithin = (day: string, [from = "", to = ""]: string[]): boolean =>
  from <= to ? day >= from && day <= to : day >= from || day <= to;

/** The hotels that have room on every night, best first. */
export function findHotels({ city, guests, checkIn, checkOut }: Search): Offer[] {
  const start = Date.parse(checkIn);
  const nights = (Date.parse(checkOut) - start) / DAY_MS;
  const days = Array.from({ length: Math.min(nights, 366) }, (_, night) =>
    new Date(start + night * DAY_MS).toISOString().slice(5, 10),
  );
  return hotels
    .filter((hotel) => hotel.city === city && hotel.maxGuests >= guests)
    .filter(({ soldOut }) => !days.some((day) => soldOut.some((range) => isWithin(day, range))))
    .sort((a, b) => b.rating - a.rating)
    .map(({ name, area, rating, pricePerNight }) => {
      return { name, city, area, rating, checkIn, checkOut, nights, total: nights * pricePerNight };
    });
}
