"use strict";

function compareCells(one, other) {
  if ("value" in one.dataset) return one.dataset.value - other.dataset.value;
  return one.textContent.localeCompare(other.textContent, undefined, { numeric: true });
}

for (const heading of document.querySelectorAll(".sortable th")) {
  heading.addEventListener("click", () => {
    const body = heading.closest("table").tBodies[0];
    const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    const cell = (row) => row.cells[heading.cellIndex];
    for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    const rows = [...body.rows].sort((one, other) => direction * compareCells(cell(one), cell(other)));
    for (const row of rows) body.append(row);
  });
}

const slots = document.getElementById("slots");
if (slots) {
  const show = () => {
    document.querySelectorAll(".choice").forEach((map, at) => (map.hidden = at !== slots.selectedIndex));
  };
  slots.addEventListener("change", show);
  show();
}
