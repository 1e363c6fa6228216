// The decisions that are most likely slips, the codes that people mix up, and how each coder does.

import { said } from "./book.js";
import { changeDecision, decisionRow } from "./decision.js";
import { busy, count, fill, h, number, own, percent, table } from "./dom.js";
import { Listbox } from "./listbox.js";
import { get } from "./server.js";

export const title = "Doubts";
export const element = h("div.view.history.doubts");
const note = h(
  "p.quiet",
  { role: "status" },
  "A model that has not seen a decision gives a second opinion on it. This takes some seconds.",
);
const look = h("button.primary", { onclick: busy(load) }, "Look for slips");
const list = new Listbox({ label: "Doubtful decisions", onChoose: choose });
const summary = h("section.about.panel", { hidden: true, tabindex: 0, "aria-label": "Summary" });

export function build() {
  list.element.hidden = true;
  return fill(
    element,
    h("section.panel", h("div.row.apart", h("h2", "Which decisions may be wrong?"), look), note, list.element),
    summary,
  );
}

export const show = () => (list.items.length ? list.element : look).focus();
export const key = (event) => list.key(event);

async function load() {
  note.textContent = "Looking…";
  const found = await get("doubts").catch((error) => void (note.textContent = error.message));
  if (!found) return;
  note.textContent =
    "The most doubtful come first. The model is often the one at fault, so change only what you now think wrong.";
  look.textContent = "Look again";
  look.classList.remove("primary");
  list.element.hidden = summary.hidden = false;
  list.show(
    found.doubtful.map(({ entry, ...doubt }) => ({ ...entry, ...doubt })),
    decisionRow,
    { at: 0, after: !found.doubtful.length && "No decision looks wrong." },
  );
  describe(found.summary);
  if (!element.hidden) show();
}

function choose(entry) {
  changeDecision(entry, (changed) =>
    list.show(
      list.items.map((each) => (each === entry ? changed : each)),
      decisionRow,
      { at: list.at },
    ),
  );
}

function describe({ rows, likely_wrong, mixed_up, coders = [] }) {
  const pair = ({ labels, texts }) => [[own(said([labels[0]])), " and ", own(said([labels[1]]))], number(texts)];
  const coder = ({ coder, disagreement, low, high }) => [
    own(coder),
    percent(disagreement),
    h("span.quiet", `${percent(low)} to ${percent(high)}`),
  ];
  fill(
    summary,
    h("h2", `About ${number(likely_wrong)} of ${count(rows, "decision")} may be wrong`),
    mixed_up.length > 0 && table(["Codes that are mixed up", "Answers"], mixed_up.map(pair)),
    coders.length > 0 && [
      table(["Differs from the model", "Share", "95% interval"], coders.map(coder)),
      h("p.quiet", "People are asked the hardest answers, so these run high. Compare the coders with each other."),
    ],
  );
}
