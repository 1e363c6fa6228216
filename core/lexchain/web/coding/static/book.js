// The code book in the browser: its hierarchy, and a search that needs no server.

import { answerText, h, own } from "./dom.js";
import { emit, get } from "./server.js";

const fold = (text) =>
  text
    .normalize("NFKD")
    .replace(/\p{Diacritic}/gu, "")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}\p{M}]+/gu, " ")
    .trim();

export const CANNOT = "?";
export const book = { version: null, codes: [], roots: [], byCode: new Map(), leadingZero: false };

export async function loadBook() {
  const { version, codes } = await get("codes");
  const byCode = new Map(codes.map((entry) => [entry.code, Object.assign(entry, { children: [] })]));
  const roots = [];
  for (const entry of codes) (byCode.get(entry.parent)?.children ?? roots).push(entry);
  const ordered = [];
  const visit = (entry, path) => {
    entry.path = path;
    entry.title = entry.name || entry.code;
    // A code may be its name, or end in it.
    entry.short = fold(entry.title) === fold(entry.code) ? "" : entry.code.replace(` ${entry.title}`, "");
    entry.keys = {
      code: fold(entry.short || entry.code),
      name: ` ${fold(entry.title)}`,
      rest: ` ${fold([entry.description, ...entry.examples].join(" "))}`,
      path: path.map((above) => above.keys.name).join(""),
    };
    ordered.push(entry);
    for (const child of entry.children) visit(child, [...path, entry]);
    entry.total = entry.children.reduce((sum, child) => sum + child.total, entry.rows);
  };
  for (const root of roots) visit(root, []);
  Object.assign(book, { version, codes: ordered, roots, byCode, leadingZero: codes.some((c) => c.code[0] === "0") });
  emit("book");
}

export const entryOf = (code) =>
  book.byCode.get(code) ?? { code, title: code, name: "", description: "", path: [], children: [], examples: [] };

function match({ code, name, rest, path }, word) {
  if (code.startsWith(word)) return 8;
  if (name.startsWith(` ${word}`)) return 7;
  if (name.includes(` ${word}`)) return 6;
  if (name.includes(word)) return 4;
  if (path.includes(` ${word}`)) return 2;
  return rest.includes(` ${word}`) ? 1.5 : Number(rest.includes(word));
}

/** The codes that hold every word: an exact code first, then names, then headings, descriptions and examples. */
export function search(query) {
  const whole = fold(query);
  const words = whole.split(" ");
  const found = [];
  for (const entry of book.codes) {
    const scores = whole ? words.map((word) => match(entry.keys, word)) : [Number(entry.title.includes(query))];
    if (scores.includes(0)) continue;
    const exact = entry.code === query ? 200 : entry.keys.code === whole || entry.keys.name === ` ${whole}` ? 100 : 0;
    found.push([scores.reduce((sum, score) => sum + score, exact - (entry.heading ? 1.25 : 0)), entry]);
  }
  return found.sort((a, b) => b[0] - a[0]).map(([, entry]) => entry);
}

export const label = (entry) => [
  h("span.name", own(entry.title)),
  entry.short && [" ", h("span.code", own(entry.short))],
];
export const parentOf = (entry) => h("span.trail", own(entry.path.at(-1)?.title));

/** What a coder needs to know of a code. */
export const meaning = (entry) => [
  entry.path.length > 0 && h("p.quiet", trail(entry)),
  h("h2", label(entry)),
  entry.description && h("p.description", { dir: "auto" }, entry.description),
];

export const quotes = (texts) =>
  h(
    "ul.quotes",
    texts.map((text) => h("li", { dir: "auto" }, answerText(text))),
  );

export const trail = (entry) => entry.path.map((above, place) => [place > 0 && " › ", own(above.title)]);

/** A decision in words. */
export const said = (codes) =>
  codes[0] === CANNOT ? "Cannot be coded" : codes.map((code) => entryOf(code).title).join(", ") || "No code applies";

export const tags = (codes) =>
  codes.length && codes[0] !== CANNOT
    ? codes.map((code) => h("span.tag", label(entryOf(code))))
    : h("span.tag.plain", said(codes));
