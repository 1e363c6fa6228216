// The files that leave the page, and the sheets that come back.

import { busy, count, dialog, field, h, number, toast } from "./dom.js";
import { read, request, session } from "./server.js";

async function save(path, ending, query) {
  const content = await (await request(path, query, { method: "POST" })).blob();
  const name = `${session.name.replace(/\.[^.]*$/, "")}-${ending}`;
  const href = URL.createObjectURL(content);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
  toast(`${name} is in your downloads.`);
}

export const exportFile = (name) => save("export", name, { name });
export const exportButton = (title, name) => h("button", { onclick: busy(() => exportFile(name)) }, title);

export function askSheet() {
  dialog({
    title: "A sheet for Excel",
    body: [
      h("p.quiet", "Its answers are kept for that person, so that nobody else is asked them."),
      h(
        "div.pair.uneven",
        field("For whom", "coder", { required: true, maxlength: 60 }),
        field("Answers", "count", { type: "number", min: 1, value: 200, required: true }),
      ),
    ],
    confirm: "Download",
    submit: (values) => save("sheet", `${values.coder}.xlsx`, values),
  });
}

export async function collect({ target }) {
  const [file] = target.files;
  const query = { format: file.name.split(".").at(-1).toLowerCase() };
  const [title, words] = await request("collect", query, { method: "POST", body: file })
    .then(read)
    .then(
      (rows) => [
        "The sheet is in",
        `${count(rows.new, "new decision")}, ${number(rows.known)} already known, ${number(rows.blank)} left blank.`,
      ],
      (error) => ["The sheet was not collected", error.message],
    );
  target.value = "";
  dialog({ title, body: h("p", words), confirm: "Close", cancel: false });
}
