import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { typeErrors } from "../type-errors.ts";
import { filesIn, PAGES, ROOT, samplesOf, tokensOf } from "./pages.ts";

test("every sample and example type-checks against the built package", { timeout: 180_000 }, async () => {
  // Inside the repository, the package's name resolves through its own `exports`.
  const folder = join(ROOT, "build/samples");
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const samples = PAGES.flatMap((page) =>
    samplesOf(page, "ts").map((text, index) => {
      const file = join(folder, `${page.replace(/\W/g, "-")}-${index + 1}.ts`);
      writeFileSync(file, text);
      return file;
    }),
  );
  const examples = filesIn("examples", /(?<!\.test)\.ts$/).map((file) => join(ROOT, file));
  expect(Math.min(samples.length, examples.length)).toBeGreaterThan(0);
  const options = { noUncheckedIndexedAccess: true, verbatimModuleSyntax: true, skipLibCheck: true };
  expect(await typeErrors(folder, [...samples, ...examples], options)).toBe("");
});

test.each(PAGES)("%s has no sample that escapes the checks by naming another language", (page) => {
  const unchecked = /^(typescript|tsx|m?js|javascript|bash|shell|console)\b|^(ts|sh)\s/;
  expect(tokensOf(page, "code").filter(({ lang = "" }) => unchecked.test(lang))).toEqual([]);
});
