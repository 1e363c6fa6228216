// The view in which people code: one answer, its suggestions, and what the highlighted code means.

import { CANNOT, book, entryOf, meaning, quotes, said, tags } from "./book.js";
import { announce, answerText, chips, count, debounced, fill, h, key, toast } from "./dom.js";
import { changeDecision } from "./history.js";
import { Picker } from "./picker.js";
import { summary } from "./progress.js";
import * as queue from "./queue.js";
import { get, on, session } from "./server.js";

const RECENT = 3;
export const title = "Code";
export const element = h("div.view.coding");
const facts = h("div.facts");
const text = h("p.answer", { dir: "auto" });
const notice = h("section.notice.panel", { hidden: true });
const about = h("section.about.panel", { "aria-label": "The highlighted code", tabindex: 0 });
const recent = h("section.recent.panel", { "aria-label": "Your last decisions", hidden: true });
const standing = h("a.standing.panel", { href: "#progress" });
let picker, desk, none, shown;
let auditing = false;
let lastSaid = "";
let lately = [];

export function build() {
  picker = new Picker({ several: session.several, onPick: (codes) => decide("answer", codes), onHighlight: describe });
  const action = (name, shortcut, keys, onclick) =>
    h("button", { onclick, "aria-keyshortcuts": keys }, key(shortcut), name);
  none = action("No code applies", "0", "0", () => decide("answer", []));
  const actions = h(
    "div.actions",
    action("Undo", "←", "ArrowLeft", undo),
    session.several && none,
    action("Cannot be coded", "-", "-", () => decide("answer", [CANNOT])),
    action("Skip", "→", "ArrowRight", () => decide("skip")),
  );
  const card = h("section.card.panel", { "aria-label": "The answer" }, facts, h("div.scroll", { tabindex: 0 }, text));
  desk = h("div.desk.waiting", card, h("section.choices.panel", { "aria-label": "Its code" }, picker.element, actions));
  on("card", draw);
  on("suggestions", (task) => task === shown && picker.isUntouched && offer(task));
  on("status", () => (fill(standing, summary()), shown || draw()));
  on("book", () => (shown && picker.draw(picker.list.at), session.coder && loadRecent()));
  on(
    "reply",
    ({ letter, reply }) => (reply.note || reply.refused || ["undo", "change"].includes(letter.action)) && loadRecent(),
  );
  fill(standing, summary());
  return fill(element, h("div.work", desk, notice), h("aside", standing, about, recent));
}

export function show() {
  if (document.querySelector("dialog[open]") || element.hidden) return;
  if (notice.hidden) picker.focus();
  else notice.querySelector(".primary")?.focus();
}

export function begin() {
  queue.refill();
  loadRecent();
}

export const leave = queue.release;

function decide(action, codes) {
  if (session.trouble) return toast("Coding goes on as soon as decisions can be saved again.");
  if (!shown) return;
  lastSaid = action === "skip" ? "Skipped." : `${said(codes)}.`;
  if (codes) lately = [{ ...shown, codes }, ...lately].slice(0, RECENT);
  listRecent();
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
  const message = task ? task.audit !== auditing && changeOfPhase(task) : queue.isSettled() && idle();
  const before = shown;
  shown = message ? undefined : task;
  if (message && notice.dataset.about !== message.join()) showNotice(...message);
  if (message || task) {
    const flipped = desk.hidden !== Boolean(message);
    notice.hidden = !(desk.hidden = Boolean(message));
    notice.dataset.about = message ? message.join() : "";
    if (flipped) show();
  }
  desk.classList.toggle("waiting", !shown);
  if (message) describe();
  if (shown && shown !== before) showTask(shown);
}

function showTask(task) {
  desk.classList.toggle("audit", task.audit);
  fill(
    facts,
    task.audit && h("span.chip.flag", "Audit"),
    chips(task.context),
    h("span.rows", { "data-many": task.rows > 1 }, `Stands for ${count(task.rows, "row")}`),
  );
  fill(text, answerText(task.text));
  text.dataset.length = task.text.length > 500 ? "long" : task.text.length > 160 ? "medium" : "short";
  text.dataset.id = task.id;
  text.parentElement.scrollTop = 0;
  if (!matchMedia("(prefers-reduced-motion)").matches) text.animate({ opacity: [0.35, 1] }, 120);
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

/** The number keys change their meaning with the phase, so the coder has to notice the change. */
function changeOfPhase(task) {
  const carryOn = () => ((auditing = task.audit), draw());
  const [heading, words] = task.audit
    ? [
        "The audit begins",
        "These answers are drawn at random, to check the model. They come with no suggestion, so that the check is fair. Code them as carefully as ever.",
      ]
    : ["Back to suggestions", "The answers that follow are no part of the audit."];
  return [heading, words, () => h("button.primary", { onclick: carryOn }, "Carry on", key("Enter"))];
}

function idle() {
  const { done, message, training } = session.status;
  if (done)
    return [
      "You can stop",
      message.replace(/^Done\. /, ""),
      () => h("a.button.primary", { href: "#progress" }, "Go to the export", key("Enter")),
    ];
  if (training) return ["The model is learning", "The next answer will appear here in a moment."];
  return [
    "Nothing for you just now",
    "The answers that are left are with other coders. If any come free, they will appear here. You can free them under Progress.",
  ];
}

function showNotice(heading, words, button) {
  notice.classList.toggle("done", session.status.done);
  fill(
    notice,
    h("h2", heading),
    h("p", words),
    h("div.row", button?.(), h("button", { onclick: undo }, key("←"), "Undo")),
  );
  announce(`${heading}. ${words}`);
  queueMicrotask(show);
}

function describe(entry) {
  if (shown) fill(text, answerText(shown.text));
  about.hidden = !shown;
  if (!entry)
    return fill(
      about,
      h(
        "p.quiet",
        book.codes.length
          ? "Press ↓ or search, to read about a code here."
          : "Codes that you add are shared with every coder.",
      ),
    );
  fill(about, meaning(entry), entry.examples.length > 0 && [h("h3", "Examples"), quotes(entry.examples)]);
  if (shown?.suggestions.includes(entry.code)) markWords(shown, entry.code);
}

const markWords = debounced(async (task, code) => {
  if (task !== shown) return;
  task.words ??= new Map();
  if (!task.words.has(code))
    task.words.set(code, await get("words", { id: task.id, code }).catch(() => ({ spans: [] })));
  if (task !== shown || picker.list.current?.entry?.code !== code) return;
  const { spans } = task.words.get(code);
  const letters = [...task.text]; // The server counts code points.
  const piece = (start, end) => letters.slice(start, end).join("");
  const tip = `Speaks for ${entryOf(code).title}`;
  const pieces = spans.map(([start, end], place) => [
    piece(spans[place - 1]?.[1] ?? 0, start),
    h("mark", { title: tip }, piece(start, end)),
  ]);
  if (spans.length) fill(text, pieces, piece(spans.at(-1)[1]));
}, 120);

async function loadRecent() {
  ({ entries: lately } = await get("history", { coder: session.coder, limit: RECENT }));
  listRecent();
}

function listRecent() {
  const line = (entry) =>
    h(
      "button.decision",
      { title: "Change this decision", onclick: () => changeDecision(entry, show) },
      h("span.said", { dir: "auto" }, answerText(entry.text)),
      h("span.tags", tags(entry.codes)),
    );
  recent.hidden = !lately.length;
  fill(recent, h("h2.small", "Your last decisions"), lately.map(line));
}

/** Without number keys, a 0 may be the start of a code. */
const zeroIsFree = () => !book.leadingZero || shown.suggestions.length > 0;

function onKey(event) {
  const acts = { ArrowLeft: undo };
  if (shown) Object.assign(acts, { ArrowRight: () => decide("skip"), "-": () => decide("answer", [CANNOT]) });
  if (shown && session.several && zeroIsFree()) acts[0] = () => decide("answer", []);
  const typing = event.target === picker.input && (picker.input.value || event.key === "0");
  if (!typing && Object.hasOwn(acts, event.key)) return (event.repeat || acts[event.key](), true);
  return shown ? picker.key(event) : event.repeat;
}
export { onKey as key };
