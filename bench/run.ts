// Prints Parley's cost beside the official JS SDK's. Usage: npm run bench -- [NAME...] [--json FILE]

import { readdirSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import type { Result, Rows } from "./measure.ts";

const { values, positionals } = parseArgs({ allowPositionals: true, options: { json: { type: "string" } } });
const files = readdirSync(join(import.meta.dirname, "rows")).sort();
const modules: { default: Rows }[] = await Promise.all(files.map((file) => import(`./rows/${file}`)));
const rows: Rows = Object.assign({}, ...modules.map((module) => module.default));

const unknown = positionals.find((name) => !Object.hasOwn(rows, name));
if (unknown) {
  console.error(`There is no row ${unknown}. Choose from: ${Object.keys(rows).join(", ")}`);
  process.exit(2);
}

const shown = (value: number): string => value.toLocaleString("en", { maximumSignificantDigits: 3 });

function line({ work, unit, parley, peer, peerName, moreIsBetter }: Result): string {
  if (peer === undefined) return `| ${work} | ${shown(parley)} ${unit} | | |`;
  const ratio = (moreIsBetter ? parley / peer : peer / parley).toLocaleString("en", {
    maximumSignificantDigits: 2,
  });
  return `| ${work} | ${shown(parley)} ${unit} | ${shown(peer)} ${unit}${peerName ? ` (${peerName})` : ""} | ${ratio}x |`;
}

console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0]?.model}.`);
console.log(
  "Unless a row says otherwise: CPU time of the server, Parley on SQLite, the SDK in memory, 32 connections.\n",
);
console.log("| Work | Parley | JS SDK | Parley's lead |\n| --- | ---: | ---: | ---: |");
const results: Result[] = [];
for (const name of positionals.length > 0
  ? positionals
  : Object.keys(rows).filter((name) => name !== "soak")) {
  for (const result of (await rows[name]?.()) ?? []) {
    results.push(result);
    console.log(line(result));
  }
}
if (values.json) writeFileSync(values.json, JSON.stringify(results));
