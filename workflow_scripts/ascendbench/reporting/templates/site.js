// Filters and sorts the task matrix. Without this script the whole table still shows.
"use strict";

const form = document.querySelector("#filters");
const table = document.querySelector("#matrix");
const rows = [...table.tBodies[0].rows];

function filter() {
  const wanted = Object.fromEntries(new FormData(form));
  const words = wanted.text.toLowerCase().split(/\s+/);
  for (const row of rows) {
    const { text, level, category, outcomes } = row.dataset;
    row.hidden = !(
      words.every((word) => text.toLowerCase().includes(word)) &&
      ["", level].includes(wanted.level) &&
      ["", category].includes(wanted.category) &&
      ["", ...outcomes.split(" ")].includes(wanted.outcome)
    );
  }
  const shown = rows.filter((row) => !row.hidden).length;
  form.elements.count.value = shown ? `${shown} of ${rows.length} tasks` : "No task matches";
}

function sortBy(header) {
  const ascending = header.ariaSort ? header.ariaSort === "descending" : !("bestFirst" in header.dataset);
  for (const other of header.parentElement.cells) other.ariaSort = null;
  header.ariaSort = ascending ? "ascending" : "descending";
  const key = (row) => row.cells[header.cellIndex].dataset.key;
  const order = (a, b) => ("bestFirst" in header.dataset ? a - b : a.localeCompare(b, "en"));
  table.tBodies[0].append(...[...rows].sort((a, b) => (ascending ? 1 : -1) * order(key(a), key(b))));
}

for (const header of table.tHead.rows[0].cells) {
  header.querySelector("button").addEventListener("click", () => sortBy(header));
}
form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
// Going back restores the form's values after this script has run.
window.addEventListener("pageshow", filter);
form.hidden = false;
