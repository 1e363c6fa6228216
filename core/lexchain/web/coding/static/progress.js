// How far the job is, what can be promised, and the files to take away.

import { bar, busy, count, dialog, figure, fill, h, number, own, percent, table } from "./dom.js";
import { askSheet, collect, exportButton, exportFile } from "./files.js";
import { on, send, session } from "./server.js";

const FORMATS = { xlsx: "Excel", csv: "CSV", tsv: "TSV", parquet: "Parquet", jsonl: "JSON Lines" };
const PHASES = { teach: "Teach the model", audit: "Audit it", done: "Deliver" };
export const title = "Progress";
export const element = h("div.view.progress");
const overview = h("section.panel.whole", { "aria-label": "Overview" });
const audit = h("section.panel");
const coders = h("section.panel");
const caveat = h("p.quiet");
const format = h(
  "select",
  { "aria-label": "Format" },
  Object.entries(FORMATS).map(([value, name]) => h("option", { value }, name)),
);
const deliver = h("button.primary", { onclick: busy(() => exportFile(`coded.${format.value}`)) }, "Export");
let drawn;

/** An estimate, with no more digits than it can stand behind. */
const roughly = (value) => number(Number(value.toPrecision(2)));

export function summary() {
  const { phase, done, decisions, remaining, out_of_reach, audit } = session.status;
  const stage = done
    ? "Done"
    : audit?.passed
      ? "Finishing"
      : phase === "audit"
        ? "Auditing the model"
        : out_of_reach
          ? "Coding by hand"
          : "Teaching the model";
  return [
    h("h2.small", stage),
    bar(done ? 1 : decisions / (decisions + remaining || 1)),
    h("p", h("strong", number(decisions)), " decided", !done && h("span.quiet", `, about ${roughly(remaining)} to go`)),
  ];
}

export function build() {
  const chooser = h("input", { type: "file", accept: ".xlsx,.csv,.tsv", hidden: true, onchange: collect });
  const link =
    session.link &&
    h("input.link", {
      readonly: true,
      value: session.link,
      "aria-label": "Link for the team",
      onfocus: ({ target }) => target.select(),
    });
  on("status", () => element.hidden || draw());
  return fill(
    element,
    overview,
    h(
      "section.panel",
      h("h2", "Export"),
      caveat,
      h("div.row.last", format, deliver),
      h(
        "div.row",
        exportButton("Report of the audit", "audit.html"),
        exportButton("Model for the next wave", "model.lexchain"),
      ),
    ),
    audit,
    coders,
    h(
      "section.panel",
      h("h2", "More hands"),
      h(
        "p.quiet",
        link
          ? "Anyone on your network can join with this link."
          : "To let others join from their own computers, start lexchain again with --host 0.0.0.0.",
      ),
      link && h("div.row", link),
      h("p.quiet", "Or give someone a sheet for Excel. It may come back reordered, or half done."),
      h(
        "div.row.last",
        h("button", { onclick: askSheet }, "Make a sheet…"),
        h("button", { onclick: () => chooser.click() }, "Collect a sheet…"),
        chooser,
      ),
    ),
  );
}

export function show() {
  draw();
  if (session.status.done) deliver.focus({ preventScroll: true });
}

function draw() {
  const status = session.status;
  if (drawn === (drawn = JSON.stringify(status))) return;
  const proven = status.audit?.passed;
  const parts = [
    ["person", "People", status.person_rows],
    ["rule", "Rules and blanks", status.rule_rows],
    proven ? ["model", "The model", status.model_rows] : ["nobody", "Still open", status.model_rows],
  ].filter(([, , rows]) => rows);
  fill(
    overview,
    h(
      "ol.steps",
      Object.entries(PHASES).map(([phase, name]) =>
        h("li", { "aria-current": phase === status.phase && "step" }, name),
      ),
    ),
    h("p.verdict", status.message),
    status.trouble && h("p.problem", `The model could not be trained. ${status.trouble}`),
    h(
      "dl.figures",
      figure("Decisions made", number(status.decisions)),
      !status.done && figure("Still to make, about", roughly(status.remaining)),
      figure("Distinct answers", number(status.answers)),
      figure("Rows", number(status.rows)),
    ),
    h(
      "div.stack",
      { "aria-hidden": "true" },
      parts.map(([by, , rows]) => h(`span.by-${by}`, { "--rows": rows })),
    ),
    h(
      "ul.legend",
      parts.map(([by, name, rows]) =>
        h(`li.by-${by}`, `${name} `, h("span.quiet", `${count(rows, "row")}, ${percent(rows / status.rows)}`)),
      ),
    ),
  );
  caveat.textContent = status.done
    ? "Every row of your file, in order, with its code and who gave it."
    : "You can export at any time. Until the job is done, the rows that no promise covers are marked “review”.";
  const exactly = (share) => `${Number((100 * share).toPrecision(6))}%`;
  fill(
    audit,
    h("h2", "Audit"),
    h(
      "p.quiet",
      `It has to show, with ${exactly(status.confidence)} confidence, that at most ${exactly(status.max_error)} of the model's rows are wrong.`,
    ),
    status.audit
      ? [
          h(
            "dl.figures",
            figure("Checked", number(status.audit.checked)),
            figure("Model wrong", number(status.audit.wrong)),
            figure("Evidence", proven ? "Passed" : percent(Math.max(0, status.audit.progress))),
          ),
          bar(status.audit.progress),
        ]
      : h(
          "p",
          status.done ? "None was needed: the model coded no rows." : "It starts by itself, once it is likely to pass.",
        ),
  );
  const names = [...new Set([...Object.keys(status.coders), ...Object.keys(status.held)])];
  const free = (name) =>
    name && name !== session.coder && name in status.held && h("button", { onclick: () => askFree(name) }, "Free");
  const line = (name) => [
    own(name || "No name"),
    number(status.coders[name] ?? 0),
    [free(name), number(status.held[name] ?? 0)],
  ];
  fill(coders, h("h2", "Coders"), table(["Name", "Decisions", "In hand"], names.map(line)));
}

function askFree(coder) {
  dialog({
    title: `Free the answers that ${coder} holds?`,
    body: h("p", "Others will be asked them. Do this if that person has stopped, or a sheet will not come back."),
    confirm: "Free",
    submit: () => send({ action: "release", coder }),
  });
}
