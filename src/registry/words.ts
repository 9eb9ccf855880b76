// Turns text into the terms that are indexed and searched. No character is an operator.

/** Scripts that put no spaces between words. Each pair of their characters is a term. */
const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\p{sc=Hangul}";
const WORDS = new RegExp(`([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}])+`, "gu");
const MAX_TERM_LENGTH = 40;

/** Text without case, accents or compatibility forms. */
export function folded(text: string): string {
  return text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize("NFC")
    .toLowerCase()
    .trim();
}

/** "books", "booked" and "booking" are one term, and so are "city" and "cities", or "movie" and "movies". */
function stem(word: string): string {
  return word
    .replace(/(?<=..[^s])s$/, "")
    .replace(/(?<=...)(?:ing|ed|e)$/, "")
    .replace(/(?<=..)y$/, "i")
    .replace(/(?<=..)([bgmnpt])\1$/, "$1");
}

/** The terms of a text, in order. */
export function termsOf(text: string): string[] {
  const terms: string[] = [];
  for (const [word, unspaced] of folded(text).matchAll(WORDS)) {
    if (!unspaced) terms.push(stem(word.slice(0, MAX_TERM_LENGTH)));
    else {
      const characters = [...word];
      for (const [index, character] of characters.entries())
        terms.push(character + (characters[index + 1] ?? ""));
    }
  }
  return terms;
}

const FILLER = new Set(
  termsOf(
    "a an and any are at by can for from i in is it me my need of on or please some that the to want which who with",
  ),
);

/** The distinct terms of a query. Words such as "the" count only when it has no others. */
export function queryTermsOf(query: string): string[] {
  const terms = [...new Set(termsOf(query))];
  const telling = terms.filter((term) => !FILLER.has(term));
  return telling.length > 0 ? telling : terms;
}
