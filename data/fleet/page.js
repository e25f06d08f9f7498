"use strict";
const search = document.getElementById("search");
const show = document.getElementById("show");
const order = new Intl.Collator(undefined, { numeric: true });

function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
  for (const row of document.querySelectorAll("tr.all")) {
    row.text ??= Array.from(row.cells, (cell) => cell.textContent).join(" ").toLowerCase();
    row.hidden = !row.classList.contains(show.value) || !words.every((word) => row.text.includes(word));
  }
  const count = (rows) => document.querySelectorAll("#nodes " + rows).length;
  document.getElementById("count").value = count("tr.all:not([hidden])") + " / " + count("tr.all");
}

function sort(heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const body = heading.closest("table").tBodies[0];
  const rows = Array.from(body.rows, (row) => [row.cells[heading.cellIndex].textContent, row]);
  rows.sort((one, other) => sign * order.compare(one[0], other[0]));
  // Emptied first, since moving rows inside a long table takes quadratic time.
  body.replaceChildren();
  for (const [, row] of rows) body.append(row);
}

search.addEventListener("input", filter);
show.addEventListener("change", filter);
document.addEventListener("click", (event) => {
  const heading = event.target.closest("th");
  if (heading) sort(heading);
});
filter();
