import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { PAGES, ROOT, tokensOf } from "./pages.ts";

/** The anchors that GitHub gives a page's headings. */
function anchorsOf(page) {
  const slugs = tokensOf(page, "heading").map(({ text }) =>
    text
      .replace(/\]\(.*?\)/g, "")
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-"),
  );
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((other) => other === slug).length;
    return earlier ? `${slug}-${earlier}` : slug;
  });
}

function linksOf(page) {
  return tokensOf(page, "link", "image")
    .filter(({ href }) => !URL.canParse(href))
    .map(({ href }) => {
      const [path, anchor] = href.split("#");
      return { href, anchor, target: path ? join(dirname(page), path) : page };
    });
}

const resolves = ({ target, anchor }) =>
  existsSync(join(ROOT, target)) && (anchor === undefined || anchorsOf(target).includes(anchor));

test.each(PAGES)("every relative link and anchor of %s resolves", (page) => {
  const broken = linksOf(page).filter((link) => !resolves(link));
  expect(broken.map(({ href }) => href)).toEqual([]);
});

test("the README links to every page of the docs", () => {
  const linked = linksOf("README.md").map(({ target }) => target);
  expect(PAGES.filter((page) => page.startsWith("docs") && !linked.includes(page))).toEqual([]);
});
