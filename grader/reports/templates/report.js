// The student table. Sorting and searching work on plain data, and only a page of rows is laid out.
"use strict";

const PAGE = 100;
const find = (selector) => document.querySelector(selector);
const headers = [...document.querySelectorAll("#students thead th")];
const points = headers.slice(3).map((header) => Number(header.dataset.points));
const collator = new Intl.Collator(undefined, { numeric: true });
const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const number = (score) => (score === null ? "–" : String(Number(score.toFixed(3))));

const students = JSON.parse(find("#rows").textContent).map(
  ([id, name, email, link, status, attention, penalty, total, scores], position) => ({
    position, id, name, link, status, attention, penalty, total, scores,
    keys: [name || id, status, total, ...scores],
    text: fold([id, name, email, status, penalty ? "late" : "", ...attention].join(" ")),
  }),
);
let group = null; // the positions that a link has narrowed the table to
let limit = PAGE;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children); // strings become text, never markup
  return node;
}

function scoreCell(score, question) {
  const lost = score !== null && score < points[question];
  return element("td", { className: lost ? (score > 0 ? "part" : "none") : "" }, number(score));
}

function row({ id, name, link, status, attention, penalty, total, scores }) {
  const aside = (text) => element("small", {}, text);
  return element("tr", {},
    element("td", {}, element("a", { href: link }, name || id), name ? aside(id) : ""),
    element("td", {}, status, ...attention.map(aside)),
    element("td", {}, element("b", {}, number(total)), penalty ? aside(`−${number(penalty)} late`) : ""),
    ...scores.map(scoreCell),
  );
}

function draw(rows = PAGE) {
  limit = rows;
  const words = fold(find("#search").value).split(/\s+/);
  const found = students.filter(
    ({ position, text }) => (!group || group.has(position)) && words.every((word) => text.includes(word)),
  );
  const shown = found.slice(0, limit);
  find("#students tbody").replaceChildren(...shown.map(row));
  find("#count").textContent = found.length
    ? `Showing ${shown.length.toLocaleString("en")} of ${found.length.toLocaleString("en")}`
    : "No student matches.";
  find("#more").hidden = shown.length === found.length;
}

function sortBy(column) {
  const descending = headers[column].getAttribute("aria-sort") === "ascending";
  headers.forEach((header) => header.removeAttribute("aria-sort"));
  headers[column].setAttribute("aria-sort", descending ? "descending" : "ascending");
  students.sort((first, second) => {
    const a = first.keys[column], b = second.keys[column];
    if (a === null || b === null) return (a === null) - (b === null); // no score is not a low score
    return (typeof a === "string" ? collator.compare(a, b) : a - b) * (descending ? -1 : 1);
  });
  draw();
}

function narrow({ students: positions, label }) {
  group = positions ? new Set(positions.split(",").map(Number)) : null;
  Object.assign(find("#narrowed"), { hidden: !group, textContent: label });
  find("#search").value = "";
  draw();
}

headers.forEach((header, column) => header.addEventListener("click", () => sortBy(column)));
for (const link of document.querySelectorAll("[data-students]")) {
  link.addEventListener("click", () => narrow(link.dataset));
}
find("#narrowed").addEventListener("click", () => narrow({}));
find("#search").addEventListener("input", () => draw());
find("#more").addEventListener("click", () => draw(limit + 5 * PAGE));
sortBy(0);
