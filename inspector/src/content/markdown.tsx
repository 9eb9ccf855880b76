// An agent's text as Markdown. HTML in it is shown as text, and what marked makes is still sanitised.

import DOMPurify from "dompurify";
import { Lexer, Marked } from "marked";
import { type ComponentChildren, createElement, type JSX } from "preact";
import { useRef } from "preact/hooks";
import { Image, Link } from "./remote.tsx";
import { Verbatim } from "./verbatim.tsx";

/** Some inputs cost marked quadratic time, so longer text is shown as it is. */
const MAX_TEXT = 300_000;
const MAX_BLOCK = 20_000;
const MAX_EMPHASIS_MARKS = 2000;

/** Each block is sanitised on its own, so thousands that arrive together would hold up the page. */
const MAX_BLOCKS = 1000;

const isCostly = (source: string): boolean =>
  source.length > MAX_BLOCK || source.split(/[*_]+/).length > MAX_EMPHASIS_MARKS;

const escapeHtml = (text: string): string =>
  text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);

const marked = new Marked({
  breaks: true,
  tokenizer: { html: () => undefined, tag: () => undefined },
  renderer: { html: ({ text }) => escapeHtml(text), checkbox: ({ checked }) => (checked ? "☑ " : "☐ ") },
});

const ALLOWED_TAGS =
  "a blockquote br code del em h1 h2 h3 h4 h5 h6 hr img li ol p pre strong table tbody td th thead tr ul".split(
    " ",
  );
const ALLOWED_ATTR = ["href", "src", "alt", "start", "align"];

function toChildren(node: Node): ComponentChildren {
  if (!(node instanceof Element)) return node.textContent;
  const children = [...node.childNodes].map(toChildren);
  if (node.localName === "a") return <Link href={node.getAttribute("href")}>{children}</Link>;
  if (node.localName === "img") {
    const src = node.getAttribute("src") ?? "";
    return <Image key={src} src={src} alt={node.getAttribute("alt") ?? ""} />;
  }
  return createElement(
    node.localName,
    Object.fromEntries([...node.attributes].map(({ name, value }) => [name, value])),
    children,
  );
}

const plain = (text: string): JSX.Element => (
  <p>
    <Verbatim text={text} />
  </p>
);

function renderBlock(source: string): ComponentChildren {
  const html = marked.parse(source, { async: false });
  const clean = DOMPurify.sanitize(html, { ALLOWED_TAGS, ALLOWED_ATTR, RETURN_DOM_FRAGMENT: true });
  return [...(clean?.childNodes ?? [])].map(toChildren);
}

/** Each block's source, and what it shows. A block that `known` has is not parsed again. */
function renderBlocks(
  text: string,
  known: ReadonlyMap<string, ComponentChildren>,
): [string, ComponentChildren][] {
  const blocks = new Lexer(marked.defaults).blockTokens(text.replace(/\r\n?/g, "\n"));
  const definitions = blocks.flatMap(({ type, raw }) => (type === "def" ? [raw] : [])).join("\n");
  const visible = blocks.filter(({ type }) => type !== "space" && type !== "def");
  const shown = visible.slice(0, MAX_BLOCKS).map(({ type, raw }): [string, ComponentChildren] => {
    const source = definitions && type !== "code" && raw.includes("]") ? `${definitions}\n\n${raw}` : raw;
    return [
      source,
      known.get(source) ?? (type !== "code" && isCostly(source) ? plain(raw) : renderBlock(source)),
    ];
  });
  const next = visible[MAX_BLOCKS];
  const rest =
    next &&
    blocks
      .slice(blocks.indexOf(next))
      .map(({ raw }) => raw)
      .join("");
  return rest ? [...shown, ["", plain(rest)]] : shown;
}

/** Markdown that may still be growing. */
export function Markdown({ text }: { text: string }): JSX.Element {
  const last = useRef<{ text: string; blocks: [string, ComponentChildren][] }>({ text: "", blocks: [] });
  if (last.current.text !== text) {
    let blocks: [string, ComponentChildren][] = [["", plain(text)]];
    try {
      if (text.length <= MAX_TEXT) blocks = renderBlocks(text, new Map(last.current.blocks));
    } catch {
      // Quotes or lists that nest thousands deep overflow the parser's stack.
    }
    last.current = { text, blocks };
  }
  return <div class="markdown">{last.current.blocks.map(([, shown]) => shown)}</div>;
}
