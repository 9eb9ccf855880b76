// The work that every server does. A message's text says which: "ping" is answered directly, "ask" pauses,
// "stream N" sends N chunks at once, "stream N MS" one every MS, "wait MS" echoes after a wait, "return" gives
// the message's file back, and the rest is echoed.

/** One chunk of a stream. */
export const chunk = (index: number): string => `token ${index} `;

/** The numbers in a message's text. */
export const numbersOf = (text: string): number[] => text.split(" ").slice(1).map(Number);

/** The artifact of an echo. */
export const echo = (text: string): string => `You said: ${text}`;
