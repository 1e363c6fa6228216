// Choosing codes: suggestions on number keys, then the code book, and a search over it.

import { book, entryOf, label, parentOf, search, trail } from "./book.js";
import { announce, bar, fill, h, key, number, own, percent, toast } from "./dom.js";
import { Listbox, searchField } from "./listbox.js";
import { newCode } from "./editing.js";

const MOST_SHOWN = 80;
const MOST_FOUND = 30;
const NUMBER_KEYS = 9;

export class Picker {
  suggestions = [];
  ticked = new Set();
  within = null;

  /** `onPick` gets the codes: at once for one code, and on Enter for several. */
  constructor({ several, onPick, onHighlight, canAdd = true, without }) {
    Object.assign(this, { several, onPick, canAdd, without });
    this.input = searchField("Type to search the codes", () => this.draw());
    this.list = new Listbox({
      label: "Codes",
      input: this.input,
      onChoose: (item) => this.choose(item),
      onHighlight: (item) => onHighlight?.(item?.entry),
    });
    this.tray = h("div.tray", { hidden: !several });
    this.element = h("div.picker", h("div.searching", this.input, key("/")), this.list.element, this.tray);
  }

  offer(suggestions, ticked = [], numbered = true) {
    this.numbered = numbered;
    this.suggestions = suggestions.slice(0, NUMBER_KEYS);
    this.ticked = new Set(ticked);
    this.reset();
  }

  openIn(box, suggestions, ticked) {
    box.addEventListener("keydown", (event) => {
      if (!event.isComposing && !event.ctrlKey && !event.metaKey && this.key(event)) event.preventDefault();
    });
    this.offer(suggestions, ticked);
    this.focus();
  }

  reset() {
    this.input.value = "";
    this.within = null;
    this.draw();
    if (document.activeElement === this.input) this.focus();
  }

  focus() {
    this.list.element.focus({ preventScroll: true });
  }

  /** The rows to show. Those that are `compact` flow in columns, so that a small book is in view at once. */
  items(query) {
    const listed = (entries, more) =>
      entries.filter((e) => e.code !== this.without).map((entry) => ({ entry, ...more }));
    if (query) return listed(search(query));
    if (this.within)
      return listed(this.within.children, { group: trail({ path: [...this.within.path, this.within] }) });
    const suggested = this.suggestions.map(({ code, probability }, place) => {
      return { entry: entryOf(code), probability, digit: place + 1, group: "Suggested" };
    });
    const usable = book.codes.filter((entry) => !entry.heading);
    const compact = usable.length <= MOST_SHOWN;
    const rest = (compact ? usable : book.roots).filter((entry) => !suggested.some((item) => item.entry === entry));
    const others = listed(rest, { compact, group: suggested.length ? "Other codes" : "All codes" });
    if (suggested.length) return [...suggested, ...others];
    // The book's own order suggests nothing, so a small book keeps its number keys in an audit.
    if (this.numbered && usable.length <= NUMBER_KEYS) others.forEach((item, place) => (item.digit = place + 1));
    if (compact && usable.some((entry) => entry.parent)) {
      for (const item of others)
        Object.assign(item, { group: item.entry.path.at(-1)?.title ?? "Others", inColumn: true });
    }
    return others;
  }

  draw(at) {
    const query = this.input.value.trim();
    const found = this.items(query);
    const items = found.slice(0, query ? MOST_FOUND : MOST_SHOWN + NUMBER_KEYS);
    const more = found.length - items.length;
    const isTaken = ({ entry }) => [entry.code, entry.title].some((name) => name.toLowerCase() === query.toLowerCase());
    if (query && this.canAdd && !found.some(isTaken)) items.push({ create: query });
    const caption = ({ group, inColumn }, place) =>
      group !== items[place - 1]?.group &&
      h(inColumn ? "div.caption.compact" : "div.caption", { "aria-hidden": "true" }, group);
    this.list.show(items, (item) => this.row(item), {
      at: at ?? (query || this.within || this.suggestions.length ? 0 : -1),
      caption,
      after: more ? `Type to find the other ${number(more)}` : !items.length && this.emptyNote(query),
    });
    if (this.several) this.drawTray();
  }

  get isUntouched() {
    return !this.input.value && !this.ticked.size && this.list.at < 0;
  }

  emptyNote(query) {
    return query ? "No code matches" : "There are no codes yet. Type a name for this answer's code, and press Enter.";
  }

  row({ entry, probability, digit, create, compact }) {
    if (create) return h("div.option.create", h("span.sign", "+"), h("span", "New code “", own(create), "”…"));
    const ticks = this.several && !entry.heading;
    return h(
      compact ? "div.option.compact" : "div.option",
      { "aria-keyshortcuts": digit, "aria-checked": ticks && String(this.ticked.has(entry.code)) },
      digit ? h("kbd", digit) : !compact && h("span.sign"),
      ticks && h("span.tick"),
      h("span.what", h("span.title", label(entry)), !compact && !this.within && parentOf(entry)),
      entry.heading && h("span.quiet", `${entry.children.length} inside ›`),
      probability != null && h("span.odds", bar(probability), percent(probability)),
    );
  }

  drawTray() {
    const remove = (code) => {
      const attributes = {
        type: "button",
        "aria-label": `Remove ${entryOf(code).title}`,
        onclick: () => this.toggle(code),
      };
      return h("button.tag", attributes, own(entryOf(code).title), " ×");
    };
    fill(
      this.tray,
      h(
        "span.chosen",
        [...this.ticked].map(remove),
        !this.ticked.size && h("span.quiet", "Tick every code that applies"),
      ),
      h(
        "button.primary",
        { type: "button", disabled: !this.ticked.size, onclick: () => this.confirm() },
        "Accept",
        key("Enter"),
      ),
    );
  }

  choose({ entry, create }) {
    if (create) {
      const offered = this.suggestions; // Another tab may move the answer on while the dialog is open.
      const give = (code) => offered === this.suggestions && this.choose({ entry: entryOf(code) });
      return newCode({ name: create, parent: this.within?.code }, give);
    }
    if (!entry.heading) return this.several ? this.toggle(entry.code) : this.onPick([entry.code]);
    this.input.value = "";
    this.within = entry;
    this.draw();
    this.focus();
  }

  toggle(code) {
    const removed = this.ticked.delete(code);
    if (!removed) this.ticked.add(code);
    announce(`${entryOf(code).title} ${removed ? "removed" : "added"}`);
    if (this.input.value || this.within) this.reset();
    else this.draw(this.list.at);
    this.focus();
  }

  confirm() {
    if (this.ticked.size) this.onPick([...this.ticked]);
    else toast("Tick a code first, or choose “No code applies”.");
  }

  /** Whether the key was the picker's. */
  key(event) {
    const typing = event.target === this.input;
    const onButton = event.target.closest("button, a");
    const numbered = this.list.items.filter((item) => item.digit);
    const digit = /^\p{Nd}$/u.test(event.key) && Number(/\d/.test(event.key) ? event.key : event.code.at(-1));
    if (event.key === "Escape" && (typing || this.within)) {
      this.reset();
    } else if (event.key === "Backspace" && this.within && !this.input.value) {
      this.within = this.within.path.at(-1);
      this.draw();
    } else if (digit && !typing && numbered.length) {
      if (numbered[digit - 1] && !event.repeat) this.choose(numbered[digit - 1]);
    } else if (this.several && event.key === " " && !typing && !onButton) {
      if (this.list.current) this.choose(this.list.current);
    } else if (
      this.several &&
      event.key === "Enter" &&
      !onButton &&
      !this.input.value.trim() &&
      !this.within &&
      !this.list.current?.entry?.heading
    ) {
      if (!event.repeat) this.confirm();
    } else {
      return this.list.key(event);
    }
    return true;
  }
}
