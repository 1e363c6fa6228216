// The answers that this coder holds. The next ones are already here, so a key press never waits for the server.

import { toast } from "./dom.js";
import { emit, on, outbox, send, session } from "./server.js";

const otherTabs = new BroadcastChannel("lexchain");
let tasks = [];

const waiting = (action) => outbox.some(({ letter }) => letter.action === action);
export const current = () => (waiting("undo") ? undefined : tasks[0]);
const lacksSuggestions = (task) => task && !task.audit && !task.suggestions.length;
export const isSettled = () => !outbox.length;

/** With `fresh`, the answer on show gives way too if the coder no longer holds it. */
export function refill(fresh = false) {
  if (session.coder && !waiting("next")) send({ action: "next", fresh });
}

export function decide(action, codes) {
  const task = tasks.shift();
  send({ action, id: task.id, codes });
  emit("card");
}

export function undo() {
  send({ action: "undo" });
  emit("card");
}

export function release() {
  tasks = [];
  send({ action: "release" });
}

on("reply", ({ letter, reply }) => {
  if (reply.refused) toast(`That was not saved. ${reply.refused}`);
  else if (reply.note) toast(reply.note);
  if (letter.coder !== session.coder) return;
  if (letter.action !== "next") otherTabs.postMessage(session.coder);
  if (!reply.tasks) return emit("card");
  const held = reply.tasks.filter((task) => !outbox.some(({ letter }) => letter.id === task.id));
  // Neither the answer on show nor the order of its suggestions may change under a finger that is about to press.
  const stays = !letter.fresh || held.some((task) => task.id === tasks[0]?.id);
  const first = reply.undone ?? (stays ? tasks[0] : undefined);
  const newer = held.find((task) => task.id === first?.id);
  if (lacksSuggestions(first) && newer?.suggestions.length) emit("suggestions", Object.assign(first, newer));
  tasks = [first, ...held.filter((task) => task.id !== first?.id)].filter(Boolean);
  emit("card");
});

let wasTraining = false;
on("status", ({ done, training }) => {
  const hasLearned = wasTraining && !training;
  wasTraining = training;
  if (isSettled() && !done && (!tasks.length || (hasLearned && lacksSuggestions(tasks[0])))) refill();
});
otherTabs.onmessage = ({ data }) => data === session.coder && refill(true);
document.addEventListener("visibilitychange", () => document.hidden || refill(true));
