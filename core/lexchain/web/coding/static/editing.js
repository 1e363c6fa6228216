// The dialogs that add a code, and rename one.

import { book, loadBook } from "./book.js";
import { dialog, field, h } from "./dom.js";
import { post, requestKey, session } from "./server.js";

/** Returns the way to send one edit, which may be tried again under the same key. */
export function editor(action) {
  const request = requestKey();
  return async (body) => {
    await post("edit", { ...body, action, coder: session.coder, request });
    await loadBook();
  };
}

/** The number after the highest, in a book that is numbered or empty. */
function freeNumber(parent) {
  const siblings = book.byCode.get(parent)?.children ?? book.codes;
  if (!siblings.every(({ code }) => /^\d{1,12}$/.test(code))) return "";
  const last = siblings.reduce((most, { code }) => (Number(code) > Number(most) ? code : most), "0");
  for (let next = Number(last) + 1; ; next++) {
    const code = String(next).padStart(last.length, "0");
    if (!book.byCode.has(code)) return code;
  }
}

const describing = (text) =>
  h("label.field", "When to use it (optional)", h("textarea", { name: "description", rows: 3, dir: "auto" }, text));

export function newCode({ name = "", parent = "" }, then) {
  const save = editor("add");
  const headings = book.codes.filter((entry) => entry.heading);
  const option = (entry) =>
    h("option", { value: entry.code, selected: entry.code === parent }, `${entry.code} ${entry.name}`);
  const box = dialog({
    title: "New code",
    body: [
      h(
        "div.pair.uneven",
        field("Name", "name", { value: name, required: true }),
        field("Code", "code", { value: freeNumber(parent), placeholder: "As the name" }),
      ),
      describing(""),
      headings.length > 0 &&
        h(
          "label.field",
          "Under",
          h("select", { name: "to" }, h("option", { value: "" }, "No heading"), headings.map(option)),
        ),
    ],
    confirm: "Add",
    async submit(values) {
      const code = values.code.trim() || values.name.trim();
      await save({ ...values, code });
      box.close();
      then(code);
    },
  });
}

export function renameCode(entry, then) {
  const save = editor("rename");
  dialog({
    title: "Rename this code",
    body: [
      h(
        "div.pair.uneven",
        field("Name", "name", { value: entry.name }),
        field("Code", "to", { value: entry.code, required: true }),
      ),
      describing(entry.description),
      h("p.quiet", "Every answer that has this code keeps it."),
    ],
    confirm: "Save",
    async submit(values) {
      await save({ ...values, code: entry.code });
      then(values.to.trim());
    },
  });
}
