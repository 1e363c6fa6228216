// The answer on show, with its context, and the words that spoke for the highlighted suggestion.

import { entryOf } from "./book.js";
import { answerText, chips, count, debounced, fill, h } from "./dom.js";
import { get } from "./server.js";

/** About as many characters as a line holds. Longer answers get smaller type. */
const LINE = 58;
const facts = h("div.facts");
const text = h("p.answer", { dir: "auto" });
export const element = h(
  "section.card.panel",
  { "aria-label": "The answer" },
  facts,
  h("div.scroll", { tabindex: 0 }, text),
);
let wanted;

export function show(task) {
  const rows = h("span.rows", { "data-many": task.rows > 1 }, `Stands for ${count(task.rows, "row")}`);
  fill(facts, task.audit && h("span.chip.flag", "Audit"), chips(task.context), rows);
  explain(task);
  const lines = task.text.split("\n").reduce((sum, line) => sum + Math.ceil((line.length || 1) / LINE), 0);
  text.dataset.length = lines > 5 ? "long" : lines > 2 ? "medium" : "short";
  text.dataset.id = task.id;
  text.parentElement.scrollTop = 0;
  if (!matchMedia("(prefers-reduced-motion)").matches) text.animate({ opacity: [0.35, 1] }, 120);
}

export function explain(task, code) {
  fill(text, answerText(task.text));
  wanted = { task, code };
  if (task.suggestions.includes(code)) markWords(wanted);
}

const markWords = debounced(async (asked) => {
  const { task, code } = asked;
  if (asked !== wanted) return;
  const { spans } = await get("words", { id: task.id, code }).catch(() => ({ spans: [] }));
  if (asked !== wanted || !spans.length) return;
  const letters = [...task.text]; // The server counts code points.
  const pieces = [];
  let done = 0;
  for (const [start, end] of spans.filter(([start], place) => !(start < spans[place - 1]?.[1]))) {
    const word = h("mark", { title: `Speaks for ${entryOf(code).title}` }, letters.slice(start, end).join(""));
    pieces.push(letters.slice(done, start).join(""), word);
    done = end;
  }
  fill(text, pieces, letters.slice(done).join(""));
}, 120);
