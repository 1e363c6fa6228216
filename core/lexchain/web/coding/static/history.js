// Every decision, newest first.

import { CANNOT, book } from "./book.js";
import { changeDecision, decisionRow } from "./decision.js";
import { count, debounced, fill, h, number } from "./dom.js";
import { Listbox, searchField } from "./listbox.js";
import { get, session } from "./server.js";

const PAGE = 60;
export const title = "History";
export const element = h("div.view.history");
const input = searchField(
  "Type to search the answers",
  debounced(() => load(), 150),
);
const coders = h("select", { "aria-label": "Coder", onchange: () => load() });
const codes = h("select", { "aria-label": "Code", onchange: () => load() });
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
  const query = { search: input.value.trim(), coder: coders.value, code: codes.value, limit };
  const found = await get("history", query).catch((error) => ({ entries: [], total: 0, message: error.message }));
  if (mine !== latest) return;
  const more = found.total - found.entries.length;
  total.textContent =
    found.message ??
    (found.total ? `${count(found.total, "decision")}. Choose one to change it.` : "No decisions to show.");
  const row = (entry) =>
    entry.more ? h("div.option.create", `Show more of the other ${number(more)}`) : decisionRow(entry);
  list.show([...found.entries, ...(more > 0 ? [{ more }] : [])], row, { at });
}

function choose(entry) {
  if (!entry.more) return changeDecision(entry, () => load(list.at));
  limit += 2 * PAGE;
  load(list.at);
}

export const key = (event) => list.key(event);
