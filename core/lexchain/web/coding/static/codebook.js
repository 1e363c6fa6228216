// The code book as a tree with counts, and each code's examples. Codes are added, renamed and merged here.

import { book, label, loadBook, meaning, parentOf, quotes, search } from "./book.js";
import { bar, count, debounced, dialog, figure, fill, h, number, own, toast } from "./dom.js";
import { editor, newCode, renameCode } from "./editing.js";
import { showCode } from "./history.js";
import { Listbox, searchField } from "./listbox.js";
import { Picker } from "./picker.js";
import { get, on } from "./server.js";

const MOST_UNFOLDED = 150;
const MOST_SHOWN = 400;
export const title = "Code book";
export const element = h("div.view.codebook");
const input = searchField("Type to search the code book", () => draw());
const list = new Listbox({ label: "Code book", input, onChoose: (entry) => flip(entry), onHighlight: describe });
const details = h("section.about.panel", { "aria-label": "The highlighted code" });
const examples = h("div");
const flipped = new Set();

const isOpen = (entry) => flipped.has(entry.code) !== book.codes.length <= MOST_UNFOLDED;

export function build() {
  const add = h(
    "button",
    { onclick: () => newCode({ parent: list.current?.heading ? list.current.code : list.current?.parent }, reveal) },
    "New code",
  );
  const heads = h("div.heads", { "aria-hidden": "true" }, h("span", "Code"), h("span", "Rows, by people and rules"));
  on("book", () => element.hidden || draw(list.current?.code));
  return fill(
    element,
    h(
      "section.panel",
      { "aria-label": "Codes" },
      h("div.toolbar", h("div.searching", input), add),
      heads,
      list.element,
    ),
    details,
  );
}

export function show() {
  list.element.focus();
  draw(list.current?.code);
  loadBook();
}

function draw(code) {
  const query = input.value.trim();
  const found = query ? search(query) : book.codes.filter((entry) => entry.path.every(isOpen));
  const at = Math.max(
    0,
    found.findIndex((entry) => entry.code === code),
  );
  const items = found.slice(0, at + MOST_SHOWN);
  const most = Math.max(1, ...items.map((entry) => entry.total));
  const row = (entry) =>
    h(
      entry.children.length ? "div.option.heading" : "div.option",
      { "--depth": query ? 0 : entry.path.length },
      h("span.sign", entry.children.length > 0 && !query && (isOpen(entry) ? "▾" : "▸")),
      h("span.what", h("span.title", label(entry)), query && parentOf(entry)),
      h("span.odds", bar(entry.total / most), number(entry.total)),
    );
  const more = found.length - items.length;
  const after = more
    ? `Type to find the other ${number(more)}`
    : !items.length && (query ? "No code matches" : "There are no codes yet.");
  list.show(items, row, { at, after });
}

function flip(entry) {
  if (!entry.children.length) return;
  if (!flipped.delete(entry.code)) flipped.add(entry.code);
  if (input.value) reveal(entry.children[0].code);
  else draw(entry.code);
}

function reveal(code) {
  for (const above of book.byCode.get(code)?.path ?? []) {
    if (!isOpen(above) && !flipped.delete(above.code)) flipped.add(above.code);
  }
  input.value = "";
  draw(code);
  list.element.focus();
}

function describe(entry) {
  details.hidden = !entry;
  if (!entry) return;
  const button = (name, onclick) => h("button", { onclick }, name);
  fill(
    details,
    meaning(entry),
    h(
      "div.row",
      button("Rename", () => renameCode(entry, reveal)),
      !entry.children.length && button("Merge into…", () => merge(entry)),
    ),
    !entry.heading &&
      h(
        "dl.figures",
        figure("Decisions", number(entry.answers)),
        figure("Rows", number(entry.rows)),
        figure("Rows by the model", number(entry.model_rows)),
      ),
    fill(examples),
  );
  if (entry.answers) listExamples(entry);
}

const listExamples = debounced(async (entry) => {
  const { entries, total } = await get("history", { code: entry.code, limit: 24 });
  if (entry !== list.current) return;
  const texts = [...new Set(entries.map(({ text }) => text))].slice(0, 8);
  fill(
    examples,
    h("h3", "Answers with this code"),
    quotes(texts),
    h("button", { onclick: () => showCode(entry.code) }, `Review ${count(total, "decision")}`),
  );
}, 80);

function merge(entry) {
  function confirm([code]) {
    const into = book.byCode.get(code);
    const save = editor("merge");
    box.close();
    dialog({
      title: "Merge these codes?",
      body: h(
        "p",
        "“",
        own(entry.title),
        `” leaves the code book, and its ${count(entry.answers, "decision")} will count as “`,
        own(into.title),
        "”. This cannot be undone.",
      ),
      confirm: "Merge",
      async submit() {
        await save({ code: entry.code, to: code });
        toast("The codes are merged.");
        reveal(code);
      },
    });
  }
  const picker = new Picker({ onPick: confirm, canAdd: false, without: entry.code });
  const box = dialog({ title: `Merge “${entry.title}” into`, wide: true, body: picker.element });
  picker.openIn(box, []);
}

export function key(event) {
  const entry = list.current;
  const opens = { ArrowRight: true, ArrowLeft: false }[event.key];
  if (opens === undefined || input.value || !entry) return list.key(event);
  if (entry.children.length && isOpen(entry) !== opens) flip(entry);
  else if (!opens && entry.parent) draw(entry.parent);
  return true;
}
