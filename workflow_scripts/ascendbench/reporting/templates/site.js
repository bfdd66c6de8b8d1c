// Filters and sorts the task matrix. The address holds the state, so Back, reload and links keep it.
// Without this script the whole table still shows.
"use strict";

const form = document.querySelector("#filters");
const fields = [...form.querySelectorAll("input, select")];
const table = document.querySelector("#matrix");
const headers = [...table.tHead.rows[0].cells];
const rows = [...table.tBodies[0].rows];

const plain = (text) => text.toLowerCase().replaceAll("_", " ");
const firstOrder = (header) => ("bestFirst" in header.dataset ? "descending" : "ascending");

function matches(row, wanted) {
  const allows = (name, value) => ["", value].includes(wanted[name]);
  const cells = [...row.querySelectorAll("[data-outcome]")].map((cell) => cell.dataset);
  const aimed = cells.filter((cell) => allows("submission", cell.run));
  const text = plain([row.dataset.text, ...aimed.map((cell) => cell.causes)].join(" "));
  return (
    plain(wanted.text).split(/\s+/).every((word) => text.includes(word)) &&
    ["level", "category", "obstacle"].every((name) => allows(name, row.dataset[name])) &&
    (!wanted.outcome || aimed.some((cell) => cell.outcome === wanted.outcome))
  );
}

function filter() {
  const wanted = Object.fromEntries(new FormData(form));
  for (const row of rows) row.hidden = !matches(row, wanted);
  for (const cell of table.querySelectorAll("[data-run]")) {
    cell.classList.toggle("optional", !["", cell.dataset.run].includes(wanted.submission));
  }
  const shown = rows.filter((row) => !row.hidden).length;
  form.elements.count.value = shown ? `${shown} of ${rows.length} tasks` : "No task matches";
}

function sortBy(header, order) {
  for (const other of headers) other.ariaSort = other === header ? order : null;
  const key = (row) => row.cells[header.cellIndex].dataset.key;
  const compare = (a, b) => ("bestFirst" in header.dataset ? a - b : a.localeCompare(b, "en"));
  const sign = order === "ascending" ? 1 : -1;
  table.tBodies[0].append(...[...rows].sort((a, b) => sign * compare(key(a), key(b))));
}

function readAddress() {
  const query = new URLSearchParams(location.search);
  for (const field of fields) {
    field.value = query.get(field.name) ?? "";
    // An old link may name a submission that this report does not have.
    if (field.selectedIndex < 0) field.value = "";
  }
  const header = headers.find((cell) => cell.dataset.column === query.get("sort")) ?? headers[0];
  sortBy(header, ["ascending", "descending"].find((name) => name === query.get("order")) ?? firstOrder(header));
  filter();
}

function writeAddress() {
  const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  const header = headers.find((cell) => cell.ariaSort);
  if (header !== headers[0]) query.set("sort", header.dataset.column);
  if (header.ariaSort !== firstOrder(header)) query.set("order", header.ariaSort);
  const address = new URL(location);
  address.search = query;
  history.replaceState(null, "", address);
}

for (const header of headers) {
  header.querySelector("button").addEventListener("click", () => {
    const reversed = { ascending: "descending", descending: "ascending" }[header.ariaSort];
    sortBy(header, reversed ?? firstOrder(header));
    writeAddress();
  });
}
form.addEventListener("input", () => {
  filter();
  writeAddress();
});
form.addEventListener("submit", (event) => event.preventDefault());
window.addEventListener("popstate", readAddress);
readAddress();
form.hidden = false;
