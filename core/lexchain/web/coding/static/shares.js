// How common each code is, with the intervals that the audit gives once the job is done.

import { CANNOT, entryOf, label, said } from "./book.js";
import { fill, h, percent, table } from "./dom.js";
import { exportButton } from "./files.js";
import { get } from "./server.js";

export const title = "Shares";
export const element = h("div.view.shares");
const statement = h("p.quiet", { role: "status" });
const level = h("select", { "aria-label": "Level", onchange: draw });
const tools = h(
  "div.row",
  level,
  exportButton("Export the table", "shares.xlsx"),
  exportButton("Export the chart", "shares.html"),
);
const chart = h("div");
let found;

export const build = () =>
  fill(element, h("section.panel", h("div.row.apart", h("h2", "How common is each code?"), tools), statement, chart));

export async function show() {
  found = await get("shares").catch((error) => ({ statement: error.message, shares: [], levels: [] }));
  const chosen = level.value;
  fill(
    level,
    h("option", { value: "" }, "Codes"),
    found.levels.map((each) =>
      h("option", { value: each.level, selected: `${each.level}` === chosen }, `Headings, level ${each.level}`),
    ),
  );
  level.hidden = !found.levels.length;
  tools.hidden = !found.shares.length;
  const uncorrected =
    found.about === "uncorrected" && " When the job is done, the audit corrects them and gives each an interval.";
  fill(statement, found.statement, uncorrected);
  draw();
}

function draw() {
  const { shares } = found.levels.find((each) => `${each.level}` === level.value) ?? found;
  const most = Math.max(1e-9, ...shares.map(({ share, high }) => high ?? share));
  const corrected = found.about !== "uncorrected";
  const row = ({ label: code, share, low, high }) => [
    h("span.title", code === CANNOT ? said([code]) : label(entryOf(code))),
    h(
      "div.plot",
      { "aria-hidden": "true", "data-rough": !corrected },
      h("span.share", { "--to": share / most }),
      high > low && h("span.interval", { "--from": low / most, "--to": high / most }),
    ),
    percent(share, 1),
    corrected && h("span.quiet", `${percent(low, 1)} to ${percent(high, 1)}`),
  ];
  fill(
    chart,
    shares.length > 0 &&
      table(
        ["Code", h("span.unseen", "Chart"), corrected ? "Share" : "Uncorrected", corrected && "95% interval"],
        shares.map(row),
      ),
  );
}
