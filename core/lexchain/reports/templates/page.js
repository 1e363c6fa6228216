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

for (const button of document.querySelectorAll(".slide .copy")) {
  button.hidden = !(navigator.clipboard && window.ClipboardItem);
  const picture = async () => {
    const image = Object.assign(new Image(), { src: button.closest(".slide").querySelector("a[download]").href });
    await image.decode();
    const canvas = new OffscreenCanvas(2 * image.width, 2 * image.height);
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    return canvas.convertToBlob();
  };
  button.addEventListener("click", () =>
    navigator.clipboard.write([new ClipboardItem({ "image/png": picture() })]).then(
      () => (button.textContent = "Copied"),
      () => (button.textContent = "The browser refused to copy"),
    ),
  );
}
