// The coder's last decisions, beside the answer, where a slip is seen at once.

import { tags } from "./book.js";
import { changeDecision } from "./decision.js";
import { answerText, fill, h } from "./dom.js";
import { emit, get, on, session } from "./server.js";

const MOST = 3;
export const element = h("section.recent.panel", { "aria-label": "Your last decisions", hidden: true });
let entries = [];

export async function load() {
  if (!session.coder) return;
  ({ entries } = await get("history", { coder: session.coder, limit: MOST }));
  draw();
}

export function add(entry) {
  entries = [entry, ...entries].slice(0, MOST);
  draw();
}

function draw() {
  const line = (entry) =>
    h(
      "button.decision",
      { title: "Change this decision", onclick: () => changeDecision(entry, () => emit("changed")) },
      h("span.said", { dir: "auto" }, answerText(entry.text)),
      h("span.tags", tags(entry.codes)),
    );
  element.hidden = !entries.length;
  fill(element, h("h2.small", "Your last decisions"), entries.map(line));
}

on("book", load);
on("reply", ({ letter, reply }) => {
  if (reply.note || reply.refused || ["undo", "change"].includes(letter.action)) load();
});
