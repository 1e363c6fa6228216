// The frame around the views: tabs, the coder's name, the keys that work everywhere, and whether all is saved.

import { book, loadBook } from "./book.js";
import * as codebook from "./codebook.js";
import * as coding from "./coding.js";
import { $, count, dialog, field, fill, h, own, toast } from "./dom.js";
import * as doubts from "./doubts.js";
import { applyLook, showHelp } from "./help.js";
import * as history from "./history.js";
import * as progress from "./progress.js";
import { get, on, outbox, sendLeftovers, session, stored, unsaved } from "./server.js";
import * as shares from "./shares.js";

const VIEWS = { code: coding, history, doubts, codebook, shares, progress };
const NAMES = Object.keys(VIEWS);
const POLL = 2500;
let shown = null;

function route() {
  const name = NAMES.find((each) => location.hash === `#${each}`) ?? "code";
  shown = name;
  for (const [each, view] of Object.entries(VIEWS)) {
    view.element.hidden = each !== name;
    $(`tab-${each}`).ariaCurrent = each === name ? "page" : null;
  }
  document.title = `${VIEWS[name].title} · ${session.name} · lexchain`;
  VIEWS[name].show();
}

function go(name) {
  window.history.pushState(null, "", `#${name}`);
  route();
}

function onKey(event) {
  if (event.isComposing || document.querySelector("dialog[open]")) return;
  const typing = event.target.matches("input, textarea, select");
  const command = (event.ctrlKey || event.metaKey) && !event.altKey;
  const step = { "[": NAMES.length - 1, "]": 1 }[event.key];
  if (command) {
    if (event.key.toLowerCase() !== "z" || event.shiftKey || event.target.value || shown !== "code" || event.repeat)
      return;
    coding.undo();
  } else if (event.altKey && !/^[[\]\p{L}]$/u.test(event.key))
    return; // Some keyboards type these with Alt.
  else if (event.key === "?" && !event.target.value) showHelp();
  else if (step && !event.target.value) go(NAMES[(NAMES.indexOf(shown) + step) % NAMES.length]);
  else if (!VIEWS[shown].key?.(event)) {
    if (event.key !== "Escape" || (shown === "code" && !typing)) return;
    go("code");
  }
  event.preventDefault();
}

function askName() {
  const known = Object.keys(session.status.coders).filter(Boolean);
  const box = dialog({
    title: "Who is coding?",
    body: [
      h(
        "p.quiet",
        "Your name goes beside your decisions, and keeps you and other coders from getting the same answer.",
      ),
      field("Your name", "name", {
        required: true,
        pattern: ".*\\S.*",
        maxlength: 60,
        list: "known",
        value: session.coder,
      }),
      h(
        "datalist",
        { id: "known" },
        known.map((name) => h("option", { value: name })),
      ),
    ],
    confirm: "Start",
    cancel: session.coder && "Cancel",
    submit: ({ name }) => setCoder(name.trim()),
  });
  box.querySelector("input").select();
  box.addEventListener("close", () => (session.coder ? route() : askName()));
}

function setCoder(name) {
  if (name === session.coder) return;
  if (session.coder) coding.leave();
  session.coder = name;
  stored((storage) => storage.setItem("lexchain:coder", name));
  stored(() => sessionStorage.setItem("lexchain:coder", name));
  fill($("coder"), own(name));
  coding.begin();
}

let slowness;
function showSaving() {
  const state = !unsaved() ? "Saved" : session.trouble ? "Not saved" : "Saving";
  if (state === $("saved").dataset.state) return;
  $("saved").dataset.state = state;
  // A word that flickered at every key press would tire the eye.
  clearTimeout(slowness);
  slowness = setTimeout(() => ($("saved").textContent = state), state === "Saving" ? 300 : 0);
}

function showTrouble(message) {
  if (message === session.trouble) return;
  session.trouble = message;
  const waiting = unsaved() > 0 && ` This browser keeps ${count(unsaved(), "decision")}, and goes on trying.`;
  fill($("trouble"), message && [h("strong", "Cannot save. "), message, waiting]);
  showSaving();
}

async function poll() {
  if (!document.hidden && !outbox.length) {
    await get("status").then(
      () => showTrouble(""),
      (error) => showTrouble(error.message),
    );
  }
  setTimeout(poll, POLL);
}

async function start() {
  applyLook();
  const secret = new URLSearchParams(location.search).has("secret");
  if (secret) window.history.replaceState(null, "", location.pathname + location.hash);
  Object.assign(session, await get("project"));
  await loadBook();
  $("title").textContent = session.name;
  fill(
    $("tabs"),
    NAMES.map((name) => h("a", { id: `tab-${name}`, href: `#${name}` }, VIEWS[name].title)),
  );
  fill(
    $("main"),
    Object.values(VIEWS).map((view) => view.build()),
  );
  $("coder").onclick = askName;
  $("help").onclick = showHelp;
  on("saving", showSaving);
  on("trouble", showTrouble);
  on("status", (status) => status.book_version !== book.version && loadBook());
  addEventListener("hashchange", route);
  addEventListener("keydown", onKey);
  addEventListener("beforeunload", (event) => unsaved() && session.trouble && event.preventDefault());
  addEventListener("unhandledrejection", (event) => toast(event.reason.message));
  sendLeftovers();
  route();
  const name = stored((storage) => sessionStorage.getItem("lexchain:coder") ?? storage.getItem("lexchain:coder"));
  if (name) setCoder(name);
  else askName();
  poll();
}

start().catch((error) => fill($("trouble"), h("strong", "Cannot open the project. "), error.message));
