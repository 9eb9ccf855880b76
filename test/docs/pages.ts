// The project's Markdown pages, as tokens.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { marked } from "marked";

/** The repository's folder. */
export const ROOT = fileURLToPath(new URL("../../", import.meta.url));

/** The files in a folder of the repository and below it whose names match, as paths from the root. */
export const filesIn = (folder, pattern) =>
  readdirSync(join(ROOT, folder), { recursive: true })
    .filter((name) => pattern.test(name))
    .map((name) => join(folder, name));

/** Every page, as a path from the root. */
export const PAGES = [
  ...readdirSync(ROOT).filter((name) => name.endsWith(".md")),
  ...["docs", "examples"].flatMap((folder) => filesIn(folder, /\.md$/)),
];

/** A page's tokens of these types, at any depth. */
export function tokensOf(page, ...types) {
  const found = [];
  marked.walkTokens(marked.lexer(readFileSync(join(ROOT, page), "utf8")), (token) => {
    if (types.includes(token.type)) found.push(token);
  });
  return found;
}

/** The text of a page's code blocks in this language. */
export const samplesOf = (page, language) =>
  tokensOf(page, "code")
    .filter(({ lang }) => lang === language)
    .map(({ text }) => text);
