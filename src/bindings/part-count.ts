import { invalidParams } from "../protocol/errors.ts";

/** Refuses the parts of a sent message if they are a list that is longer than `limit`. */
export function checkPartCount(parts: unknown, limit: number): void {
  if (!Array.isArray(parts) || parts.length <= limit) return;
  throw invalidParams({
    field: "message.parts",
    description: `has ${parts.length} parts, and the limit is ${limit}`,
  });
}
