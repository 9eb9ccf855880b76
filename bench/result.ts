/** A line of the table. */
export interface Result {
  readonly work: string;
  readonly unit: string;
  readonly parley: number;
  /** What Parley is held against. Without a name, it is the official JS SDK. */
  readonly peer?: number;
  readonly peerName?: string;
  /** Set for a rate. */
  readonly moreIsBetter?: boolean;
}

/** How many times better Parley's figure is than its peer's. */
export const leadOf = ({ parley, peer = Number.NaN, moreIsBetter }: Result): number =>
  moreIsBetter ? parley / peer : peer / parley;

const shown = (value: number, digits = 3): string =>
  value.toLocaleString("en", { maximumSignificantDigits: digits });

export const shownLead = (result: Result): string => `${shown(leadOf(result), 2)}x`;

/** A result as a row of a Markdown table. */
export function tableRow(result: Result): string {
  const { work, unit, parley, peer, peerName } = result;
  const beside =
    peer === undefined
      ? "|"
      : `${shown(peer)} ${unit}${peerName ? ` (${peerName})` : ""} | ${shownLead(result)}`;
  return `| ${work} | ${shown(parley)} ${unit} | ${beside} |`;
}
