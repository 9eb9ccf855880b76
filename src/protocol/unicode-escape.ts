/** One UTF-16 unit as JSON and JavaScript spell it out, such as `\u001b`. */
export const unicodeEscape = (unit: string): string =>
  `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
