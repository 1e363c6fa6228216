// The list of keys, and the look of the page.

import { dialog, h } from "./dom.js";
import { session, stored } from "./server.js";

const LOOKS = {
  theme: ["Colours", ["System", "Light", "Dark"]],
  size: ["Size of the answer", ["Medium", "Small", "Large"]],
};

const chosen = (name) => stored((storage) => storage.getItem(`lexchain:${name}`)) ?? LOOKS[name][1][0];

export function applyLook() {
  for (const name in LOOKS) document.documentElement.dataset[name] = chosen(name);
}

function choice([name, [title, values]]) {
  function onchange({ target }) {
    document.documentElement.dataset[name] = target.value;
    stored((storage) => storage.setItem(`lexchain:${name}`, target.value));
  }
  const options = values.map((value) => h("option", { selected: value === chosen(name) }, value));
  return h("label.field", title, h("select", { onchange }, options));
}

export function showHelp() {
  const keys = [
    [["1", "9"], session.several ? "Tick or untick a suggestion" : "Give a suggested code", " to "],
    [["A", "Z"], "Search names, descriptions and examples", " to "],
    [["/"], "Search for a code by its number"],
    [["↑", "↓"], "Move through the codes, and read about each"],
    session.several && [["Space"], "Tick or untick the highlighted code"],
    [["Enter"], session.several ? "Accept the ticked codes" : "Give the highlighted code"],
    session.several && [["0"], "No code applies"],
    [["-"], "Cannot be coded"],
    [["→"], "Skip, for someone else or for later"],
    [["←", "Ctrl Z"], "Undo"],
    [["[", "]"], "The previous or the next view"],
    [["Esc"], "Clear the search, or go back to coding"],
  ].filter(Boolean);
  const line = ([names, meaning, joint = " "]) => [
    h(
      "dt",
      names.map((name, place) => [place > 0 && joint, h("kbd", name)]),
    ),
    h("dd", meaning),
  ];
  const body = [h("dl.keys", keys.map(line)), h("div.pair", Object.entries(LOOKS).map(choice))];
  dialog({ title: "Keys", body, confirm: "Close", cancel: false }).querySelector(".primary").focus();
}
