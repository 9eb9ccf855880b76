// Prints Parley's cost beside the official JS SDK's. Usage: npm run bench -- [NAME...] [--chart FILE]

import { writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { chart } from "./chart.ts";
import type { Result, Rows } from "./measure.ts";
import { tableRow } from "./result.ts";

const { values, positionals } = parseArgs({ allowPositionals: true, options: { chart: { type: "string" } } });
const files = [
  "unary",
  "bindings",
  "frameworks",
  "streams",
  "client",
  "security",
  "webhooks",
  "postgres",
  "large",
  "scale",
  "registry",
  "tools",
  "peer",
  "database",
  "soak",
];
const modules: { default: Rows }[] = await Promise.all(files.map((file) => import(`./rows/${file}.js`)));
const rows: Rows = Object.assign({}, ...modules.map((module) => module.default));

const unknown = positionals.find((name) => !Object.hasOwn(rows, name));
if (unknown) {
  console.error(`There is no row ${unknown}. Choose from: ${Object.keys(rows).join(", ")}`);
  process.exit(2);
}

console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0]?.model}.`);
console.log(
  "Unless a row says otherwise: CPU time of the server, Parley on SQLite, the SDK in memory, 32 connections.\n",
);
console.log("| Work | Parley | JS SDK, or as named | Parley's lead |\n| --- | ---: | ---: | ---: |");
const results: Result[] = [];
for (const name of positionals.length > 0
  ? positionals
  : Object.keys(rows).filter((name) => name !== "soak" && name !== "database")) {
  for (const result of (await rows[name]?.()) ?? []) {
    results.push(result);
    console.log(tableRow(result));
  }
}
if (values.chart) writeFileSync(values.chart, chart(results));
