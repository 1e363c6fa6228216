// Every decision, newest first or most doubtful first, and the dialog that changes one.

import { CANNOT, book, tags } from "./book.js";
import { answerText, chips, count, debounced, dialog, fill, h, number, own, toast } from "./dom.js";
import { Listbox, searchField } from "./listbox.js";
import { Picker } from "./picker.js";
import { get, send, session } from "./server.js";

const PAGE = 60;
export const title = "History";
export const element = h("div.view.history");
const input = searchField(
  "Type to search the answers",
  debounced(() => load(), 150),
);
const coders = h("select", { "aria-label": "Coder", onchange: () => load() });
const codes = h("select", { "aria-label": "Code", onchange: () => load() });
const order = h(
  "select",
  { "aria-label": "Order", onchange: () => load() },
  h("option", { value: "history" }, "Newest first"),
  h("option", { value: "doubts" }, "Most doubtful first"),
);
const total = h("p.quiet", { role: "status" });
const list = new Listbox({ label: "Decisions", input, onChoose: choose });
let limit = PAGE;
let latest = 0;
let wanted = null;

export function build() {
  const head = h("div.toolbar", h("div.searching", input), coders, codes);
  return fill(element, h("section.panel", { "aria-label": "History" }, head, total, list.element));
}

export function showCode(code) {
  wanted = code;
  location.hash = "history";
}

export function show() {
  const options = (select, all, pairs, value) =>
    fill(
      select,
      h("option", { value: "" }, all),
      pairs.map(([each, name]) => h("option", { value: each, selected: each === value }, name)),
    );
  const used = book.codes.filter((entry) => !entry.heading).map((entry) => [entry.code, entry.title]);
  options(
    coders,
    "Every coder",
    Object.keys(session.status.coders)
      .filter(Boolean)
      .map((name) => [name, name]),
    wanted ? "" : coders.value,
  );
  options(codes, "Every code", [[CANNOT, "Cannot be coded"], ...used], wanted ?? codes.value);
  wanted = null;
  list.element.focus();
  load();
}

async function load(at = 0) {
  const mine = ++latest;
  if (!at) limit = PAGE;
  const doubtful = order.value === "doubts";
  if (doubtful) total.textContent = "Comparing each decision with all the others…";
  const query = { search: input.value.trim(), coder: coders.value, code: codes.value, limit };
  const found = await get(order.value, query).catch((error) => ({ entries: [], total: 0, message: error.message }));
  if (mine !== latest) return;
  const more = found.total - found.entries.length;
  total.textContent =
    found.message ??
    (found.total ? `${count(found.total, "decision")}. Choose one to change it.` : "No decisions to show.");
  list.show([...found.entries, ...(more > 0 ? [{ more }] : [])], row, { at });
}

function row(entry) {
  if (entry.more) return h("div.option.create", `Show more of the other ${number(entry.more)}`);
  const time = new Date(1000 * entry.time);
  const today = time.toDateString() === new Date().toDateString();
  const when = time.toLocaleString([], {
    ...(!today && { day: "numeric", month: "short" }),
    hour: "numeric",
    minute: "2-digit",
  });
  return h(
    "div.option.entry",
    h(
      "span.what",
      h("span.said", { dir: "auto" }, answerText(entry.text)),
      h(
        "span.facts",
        entry.audit && h("span.chip.flag", "Audit"),
        chips(entry.context),
        entry.rows > 1 && h("span.chip", count(entry.rows, "row")),
      ),
    ),
    h(
      "span.tags",
      tags(entry.codes),
      entry.suggested && h("span.doubt", "The model would say ", tags(entry.suggested)),
    ),
    h("span.who.quiet", own(entry.coder), " ", h("time", when)),
  );
}

function choose(entry) {
  if (!entry.more) return changeDecision(entry, () => load(list.at));
  limit += 2 * PAGE;
  load(list.at);
}

export function changeDecision(entry, then) {
  async function save(chosen) {
    box.close();
    const { refused } = await send({ action: "change", id: entry.id, codes: chosen });
    if (!refused) toast("The decision is changed.");
    then();
  }
  const picker = new Picker({ several: session.several, onPick: save });
  const button = (name, chosen) => h("button", { type: "button", onclick: () => save(chosen) }, name);
  const box = dialog({
    title: "Change this decision",
    wide: true,
    body: [
      h("div.facts", chips(entry.context)),
      h("p.answer", { dir: "auto" }, answerText(entry.text)),
      h("p.tags", h("span.quiet", "Now "), tags(entry.codes)),
      entry.audit && h("p.quiet", "This answer is part of the audit, which is counted again after a change."),
      picker.element,
    ],
  });
  box
    .querySelector("footer")
    .prepend(...(session.several ? [button("No code applies", [])] : []), button("Cannot be coded", [CANNOT]));
  picker.openIn(
    box,
    (entry.suggested ?? []).map((code) => ({ code })),
    session.several ? entry.codes.filter((code) => code !== CANNOT) : [],
  );
}

export const key = (event) => list.key(event);
