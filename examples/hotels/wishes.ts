// Reads what a guest wants from plain English. A real agent would ask a model.

import { CITIES, type Search } from "./catalogue.ts";

/** As much of a search as has been said, and how many hotels to show. */
export type Wishes = Partial<Search & { count: number }>;

const NUMBERS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

const MONTH = `(${MONTHS.join("|")})[a-z]*\\.?`;
const DAY = "(\\d{1,2})(?:st|nd|rd|th)?";
const YEAR = "(?:,? (\\d{4}))?";
const TO = " ?(?:-|–|to|until) ?";
const MONTH_FIRST = new RegExp(`\\b${MONTH} ${DAY}${YEAR}${TO}(?:${MONTH} )?${DAY}${YEAR}\\b`);
const DAY_FIRST = new RegExp(`\\b${DAY}(?: ${MONTH})?${YEAR}${TO}${DAY} ${MONTH}${YEAR}`);
const ISO = new RegExp(`(\\d{4})-(\\d\\d)-(\\d\\d)${TO}(\\d{4})-(\\d\\d)-(\\d\\d)`);

function numberBefore(nouns: string, text: string): number | undefined {
  const word = new RegExp(`\\b(\\d+|${NUMBERS.join("|")}) (?:${nouns})`).exec(text)?.[1];
  return word === undefined ? undefined : NUMBERS.indexOf(word) + 1 || Number(word);
}

/** The year, month and day of arrival, then of departure, as far as they are given. */
function dateParts(text: string): (string | undefined)[] | undefined {
  const a = MONTH_FIRST.exec(text);
  if (a) return [a[3], a[1], a[2], a[6], a[4] ?? a[1], a[5]];
  const b = DAY_FIRST.exec(text);
  return b ? [b[3], b[2] ?? b[5], b[1], b[6], b[5], b[4]] : ISO.exec(text)?.slice(1);
}

function readDates(text: string, today: string): Wishes {
  const [inYear, inMonth = "", inDay = "", outYear, outMonth = "", outDay = ""] = dateParts(text) ?? [];
  const dayOfYear = (month: string, day: string): string =>
    `${String(MONTHS.indexOf(month) + 1 || month).padStart(2, "0")}-${day.padStart(2, "0")}`;
  const [arrival, departure] = [dayOfYear(inMonth, inDay), dayOfYear(outMonth, outDay)];
  const newYear = departure.slice(0, 2) < arrival.slice(0, 2) ? 1 : 0;
  const nextTime = Number(today.slice(0, 4)) + (arrival < today.slice(5) ? 1 : 0);
  const year = Number(inYear ?? (outYear ? Number(outYear) - newYear : nextTime));
  const [checkIn, checkOut] = [`${year}-${arrival}`, `${outYear ?? year + newYear}-${departure}`];
  const exists = (date: string): boolean => new Date(date).toJSON()?.startsWith(date) === true;
  return exists(checkIn) && exists(checkOut) && checkIn < checkOut ? { checkIn, checkOut } : {};
}

/** The wishes in a message. A date without a year is the next such date. */
export function readWishes(message: string, today = new Date().toISOString().slice(0, 10)): Wishes {
  const text = message.toLowerCase().replace(/\s+/g, " ");
  const wishes: Wishes = {
    city: CITIES.find((city) => new RegExp(`\\b${city}\\b`, "i").test(text)),
    guests: numberBefore("adult|guest|people|person", text),
    count: numberBefore("hotel", text),
    ...readDates(text, today),
  };
  return Object.fromEntries(Object.entries(wishes).filter(([, value]) => value !== undefined));
}
