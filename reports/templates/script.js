"use strict";

const collator = new Intl.Collator("en", { numeric: true });

// Numbers sort by value and come before text. Empty cells stay last in both directions.
function compare(a, b, direction) {
  if (!a.text || !b.text) return !a.text - !b.text;
  if (isNaN(a.order) !== isNaN(b.order)) return isNaN(a.order) - isNaN(b.order);
  return direction * (isNaN(a.order) ? collator.compare(a.text, b.text) : a.order - b.order);
}

function orderOf(cell) {
  if (cell.dataset.order) return Number(cell.dataset.order);
  return cell.className ? NaN : parseFloat(cell.textContent.replace(/[,<]/g, "").replace(/\u2212/g, "-"));
}

function sortBy(header) {
  const body = header.closest("table").tBodies[0];
  const direction = header.ariaSort === "ascending" ? -1 : 1;
  const keyed = Array.from(body.rows, (row) => {
    const cell = row.cells[header.cellIndex];
    return { row, text: cell.textContent, order: orderOf(cell) };
  });
  keyed.sort((a, b) => compare(a, b, direction));
  body.replaceChildren(...keyed.map((entry) => entry.row));
  for (const other of header.parentNode.cells) other.ariaSort = null;
  header.ariaSort = direction > 0 ? "ascending" : "descending";
}

for (const header of document.querySelectorAll("th:not(.interval)")) {
  const button = document.createElement("button");
  button.append(...header.childNodes);
  header.append(button);
  header.addEventListener("click", () => sortBy(header));
}

addEventListener("beforeprint", () => {
  for (const fold of document.querySelectorAll("details.printed")) fold.open = true;
});
