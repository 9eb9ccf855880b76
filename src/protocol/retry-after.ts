/** A `Retry-After` value, in seconds or as a date, as milliseconds from now. */
export function retryAfterMs(header: unknown): number | undefined {
  if (typeof header !== "string") return undefined;
  const wait = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}
