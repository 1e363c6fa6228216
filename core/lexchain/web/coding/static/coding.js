// The view in which people code: one answer, its suggestions, and what the highlighted code means.

import { CANNOT, book, meaning, quotes, said } from "./book.js";
import * as card from "./card.js";
import { announce, fill, h, key as keycap, toast } from "./dom.js";
import * as notice from "./notice.js";
import { Picker } from "./picker.js";
import { summary } from "./progress.js";
import * as queue from "./queue.js";
import * as recent from "./recent.js";
import { on, session } from "./server.js";

export const title = "Code";
export const element = h("div.view.coding");
const desk = h("div.desk.waiting");
const about = h("section.about.panel", { "aria-label": "The highlighted code", tabindex: 0 });
const standing = h("a.standing.panel", { href: "#progress" });
const ACTS = {
  ArrowLeft: ["Undo", "←", undo],
  0: ["No code applies", "0", () => decide("answer", [])],
  "-": ["Cannot be coded", "-", () => decide("answer", [CANNOT])],
  ArrowRight: ["Skip", "→", () => decide("skip")],
};
let picker, none, shown;
let auditing = false;
let lastSaid = "";

export function build() {
  picker = new Picker({ several: session.several, onPick: (codes) => decide("answer", codes), onHighlight: describe });
  const button = (shortcut) => {
    const [name, cap, onclick] = ACTS[shortcut];
    return h("button", { onclick, "aria-keyshortcuts": shortcut }, keycap(cap), name);
  };
  none = button("0");
  const actions = h("div.actions", button("ArrowLeft"), session.several && none, button("-"), button("ArrowRight"));
  fill(desk, card.element, h("section.choices.panel", { "aria-label": "Its code" }, picker.element, actions));
  fill(standing, summary());
  on("card", draw);
  on("changed", show);
  on("suggestions", (task) => task === shown && picker.isUntouched && offer(task));
  on("book", () => shown && picker.draw(picker.list.at));
  on("status", () => {
    fill(standing, summary());
    if (!shown) draw();
  });
  return fill(element, h("div.work", desk, notice.element), h("aside", standing, about, recent.element));
}

export function show() {
  if (document.querySelector("dialog[open]") || element.hidden) return;
  if (desk.hidden) notice.element.querySelector(".primary")?.focus();
  else picker.focus();
}

export function begin() {
  queue.refill();
  recent.load();
  draw();
}

export const leave = queue.release;

function decide(action, codes) {
  if (session.trouble) return toast("Coding goes on as soon as decisions can be saved again.");
  if (!shown) return;
  lastSaid = codes ? `${said(codes)}.` : "Skipped.";
  if (codes) recent.add({ ...shown, codes });
  queue.decide(action, codes);
}

export function undo() {
  if (session.trouble) return;
  lastSaid = "Undone.";
  queue.undo();
}

function draw() {
  if (!session.coder) return;
  const task = queue.current();
  const carryOn = () => {
    auditing = task.audit;
    draw();
  };
  const message = task
    ? task.audit !== auditing && notice.changeOfPhase(task.audit, carryOn)
    : queue.isSettled() && notice.idle();
  const before = shown;
  shown = message ? undefined : task;
  desk.classList.toggle("waiting", !shown);
  if ((message || task) && notice.set(message, undo)) {
    desk.hidden = about.hidden = Boolean(message);
    show();
  }
  if (shown && shown !== before) showTask(shown);
}

function showTask(task) {
  desk.classList.toggle("audit", task.audit);
  card.show(task);
  offer(task);
  show();
  const context = Object.entries(task.context).map(([name, value]) => `${name}: ${value}.`);
  announce([lastSaid, ...context, task.text || "Blank answer."].join(" "));
}

function offer(task) {
  const suggestions = task.suggestions.map((code, place) => ({ code, probability: task.chances[place] }));
  picker.offer(suggestions, session.several ? task.proposed : [], task.audit);
  none.firstChild.hidden = !zeroIsFree();
}

function describe(entry) {
  if (shown) card.explain(shown, entry?.code);
  if (!entry) fill(about, h("p.quiet", hint()));
  else fill(about, meaning(entry), entry.examples.length > 0 && [h("h3", "Examples"), quotes(entry.examples)]);
}

function hint() {
  if (!book.codes.length) return "Every coder gets the codes that you add.";
  const soon = shown?.audit || shown?.suggestions.length ? "" : "Suggestions will appear once the model has learned. ";
  return `${soon}Press ↓ or search, to read about a code here.`;
}

/** Without suggestions, a 0 may be the start of a code. */
const zeroIsFree = () => session.several && (!book.leadingZero || shown?.suggestions.length > 0);

export function key(event) {
  const inSearch = event.target === picker.input;
  const isAct = event.key === "0" ? zeroIsFree() && !inSearch : event.key in ACTS && !(inSearch && picker.input.value);
  if (isAct && !event.repeat) ACTS[event.key][2]();
  return isAct || (shown ? picker.key(event) : event.repeat);
}
