// docs/requirements.md cites a test as [file] `name`, and says at its end where each file is.

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";

const PAGE = new URL("../../docs/requirements.md", import.meta.url);
const page = readFileSync(PAGE, "utf8");
const paths = new Map([...page.matchAll(/^\[(.+)]: (.+)$/gm)].map(([, label, path]) => [label, path]));
const rows = page.split("\n").filter((line) => /^\| [\dA]/.test(line));
const cited = rows.flatMap((row) => [...row.matchAll(/\[([^\]]+)](?!\()(?: `([^`]+)`)?/g)]);

test("every test that the page cites exists", () => {
  expect(new Set(cited.map(([, label]) => label))).toEqual(new Set(paths.keys()));
  const missing = cited.filter(
    ([, label, name]) => !readFileSync(new URL(paths.get(label), PAGE), "utf8").includes(`"${name}"`),
  );
  expect(missing.map(([citation]) => citation)).toEqual([]);
});

test("every requirement has a test or a reason", () => {
  expect(rows.length).toBeGreaterThan(100);
  expect(rows.filter((row) => !/] `|\*\*(Departs|In part|Yours|Not applicable)\.\*\* \S/.test(row))).toEqual(
    [],
  );
});
