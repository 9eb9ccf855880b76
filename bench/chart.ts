// Draws Parley's lead over the official JS SDK as an SVG.

import { leadOf, type Result, shownLead } from "./result.ts";

const [WIDTH, LABELS, ROW, TOP] = [900, 430, 22, 56];
const TICKS = [0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500];

const escaped = (text: string): string =>
  text.replaceAll("`", "").replaceAll("&", "&amp;").replaceAll("<", "&lt;");

/** A bar for each result that has the SDK's figure, on a scale of ratios. */
export function chart(results: readonly Result[]): string {
  const rows = results.filter(({ peer, peerName }) => peer !== undefined && !peerName);
  const [low, high] = [Math.log(0.4), Math.log(Math.max(10, ...rows.map(leadOf)) * 2)];
  const x = (ratio: number): number =>
    Math.round(LABELS + ((WIDTH - LABELS) * (Math.log(ratio) - low)) / (high - low));
  const height = TOP + rows.length * ROW + 12;
  const ticks = TICKS.filter((tick) => x(tick) < WIDTH - 20).map(
    (tick) =>
      `<path d="M${x(tick)} ${TOP - 6}V${height - 8}" stroke="${tick === 1 ? "#57606a" : "#e3e6ea"}"/><text x="${x(tick)}" y="${TOP - 12}" text-anchor="middle" fill="#57606a">${tick}x</text>`,
  );
  const bars = rows.map((row, index) => {
    const [y, lead] = [TOP + index * ROW, leadOf(row)];
    const [from, to] = [x(Math.min(lead, 1)), x(Math.max(lead, 1))];
    return `<text x="${LABELS - 10}" y="${y + 13}" text-anchor="end">${escaped(row.work)}</text><rect x="${from}" y="${y + 2}" width="${to - from}" height="14" fill="${lead < 1 ? "#cf5c36" : "#2f6fde"}"/><text x="${to + 6}" y="${y + 13}">${shownLead(row)}</text>`;
  });
  const title = "Parley's lead over the official JS SDK";
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" font-family="system-ui, sans-serif" font-size="12" fill="#1f2328">`,
    `<title>${title}</title><rect width="${WIDTH}" height="${height}" fill="#fff"/>`,
    `<text x="16" y="24" font-size="15" font-weight="600">${title}</text>`,
    ...ticks,
    ...bars,
    "</svg>\n",
  ].join("\n");
}
