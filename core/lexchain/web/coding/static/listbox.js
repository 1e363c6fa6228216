// A list with one highlighted row, which the arrow keys move while the focus stays where it is.

import { fill, h } from "./dom.js";

const STEPS = { ArrowDown: 1, ArrowUp: -1, PageDown: 8, PageUp: -8 };
let made = 0;

export class Listbox {
  items = [];
  rows = [];
  at = -1;

  /** `input` is the search field that steers the list, if it has one. */
  constructor({ label, input, onChoose, onHighlight }) {
    Object.assign(this, { input, onChoose, onHighlight });
    this.element = h("div.list", { id: `list-${++made}`, role: "listbox", tabindex: 0, "aria-label": label });
    input?.setAttribute("role", "combobox");
    input?.setAttribute("aria-expanded", "true");
    input?.setAttribute("aria-controls", this.element.id);
  }

  get current() {
    return this.items[this.at];
  }

  /** `draw` gives an item's row, `caption` what stands above it, and `after` is a last line. */
  show(items, draw, { at = -1, caption, after } = {}) {
    this.items = items;
    this.at = -1;
    this.rows = items.map((item, place) => {
      const row = draw(item, place);
      row.id = `${this.element.id}-${place}`;
      row.setAttribute("role", "option");
      row.setAttribute("aria-selected", "false");
      row.addEventListener("click", (event) => {
        if (event.detail > 1) return; // The second click of a double click would land on the next answer.
        this.highlight(place);
        this.onChoose(item);
      });
      return row;
    });
    const line = (text) => text && h("div.ending", { "aria-hidden": "true" }, text);
    fill(
      this.element,
      h(
        "div",
        this.rows.map((row, place) => [caption?.(items[place], place), row]),
        line(after),
      ),
    );
    this.highlight(Math.min(at, items.length - 1));
  }

  highlight(place) {
    this.rows[this.at]?.setAttribute("aria-selected", "false");
    const row = this.rows[(this.at = place)];
    row?.setAttribute("aria-selected", "true");
    for (const owner of [this.element, this.input].filter(Boolean)) {
      if (row) owner.setAttribute("aria-activedescendant", row.id);
      else owner.removeAttribute("aria-activedescendant");
    }
    if (place > 0) row.scrollIntoView({ block: "nearest" });
    else this.element.scrollTop = 0;
    this.onHighlight?.(this.current);
  }

  /** Whether the key was the list's. A letter moves the focus to the search field, where it is then typed. */
  key(event) {
    if (event.key in STEPS) {
      if (this.items.length) this.highlight(Math.max(0, Math.min(this.items.length - 1, this.at + STEPS[event.key])));
    } else if (event.key === "Enter" && !event.target.closest("button, a, select")) {
      if (this.current && !event.repeat) this.onChoose(this.current);
    } else if (event.target.matches("input, select, textarea")) {
      return false;
    } else if (event.key === "/") {
      this.input?.focus();
    } else {
      if (/^(\S|Process|Dead)$/u.test(event.key)) this.input?.focus();
      return false;
    }
    return true;
  }
}

export const searchField = (label, oninput) =>
  h("input.search", {
    dir: "auto",
    autocomplete: "off",
    spellcheck: "false",
    "aria-label": label,
    placeholder: label,
    oninput,
  });
