// Building the page from elements. A string only ever becomes a text node, so users' text stays text.

export const $ = (id) => document.getElementById(id);

/** `h("p.quiet", {title: "…", onclick}, "text", child)`. False and missing children and attributes are left out. */
export function h(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** Users' text, which keeps its own direction inside a line of ours. */
export const own = (text) => h("bdi", text);
export const key = (name) => h("kbd", { "aria-hidden": "true" }, name);
export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;
export const bar = (share) => h("span.bar", { "aria-hidden": "true", "--share": share });
export const answerText = (text) => (text.trim() ? text : h("i.quiet", "(blank)"));
export const chips = (context) =>
  Object.entries(context).map(([name, value]) =>
    h("span.chip", { dir: "auto" }, h("span.quiet", `${name}:`), " ", own(value || "–")),
  );

export const figure = (name, value) => h("div", h("dt", name), h("dd", value));

/** The first cell of each row names it. */
export function table(heads, rows) {
  const line = ([name, ...cells]) =>
    h(
      "tr",
      h("th", { scope: "row" }, name),
      cells.filter(Boolean).map((cell) => h("td", cell)),
    );
  const head = heads.filter(Boolean).map((name) => h("th", { scope: "col" }, name));
  return h("table", h("thead", h("tr", head)), h("tbody", rows.map(line)));
}

/** A click handler for slow work, which shows that it is under way and does not start it twice. */
export function busy(work) {
  return async ({ currentTarget: button }) => {
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    await work().finally(() => (button.ariaBusy = null));
  };
}

export function announce(text) {
  $("spoken").textContent = text;
}

let toastTimer;
export function toast(text) {
  $("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("toast").textContent = ""), 6000);
}

/** A modal form. It closes when `submit` succeeds, and shows what it throws. */
export function dialog({ title, body, confirm, submit, wide, cancel = "Cancel" }) {
  const problem = h("p.problem", { role: "alert" });
  let busy = false;
  async function onsubmit(event) {
    event.preventDefault();
    if (busy) return;
    busy = true;
    try {
      await submit?.(Object.fromEntries(new FormData(form)));
      box.close();
    } catch (error) {
      problem.textContent = error.message;
    }
    busy = false;
  }
  const buttons = h(
    "footer",
    cancel && h("button", { type: "button", onclick: () => box.close() }, cancel),
    confirm && h("button.primary", confirm),
  );
  const form = h("form", { onsubmit }, h("h2", title), body, problem, buttons);
  const box = h(wide ? "dialog.wide" : "dialog", { "aria-label": title, onclose: () => box.remove() }, form);
  document.body.append(box);
  box.showModal();
  return box;
}

export const field = (label, name, attributes = {}) =>
  h("label.field", label, h("input", { name, dir: "auto", autocomplete: "off", ...attributes }));

export function debounced(work, milliseconds) {
  let timer;
  return (...values) => {
    clearTimeout(timer);
    timer = setTimeout(work, milliseconds, ...values);
  };
}
