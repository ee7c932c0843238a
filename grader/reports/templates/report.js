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
  ([id, name, email, link, status, attention, penalty, total, scores, decisions], position) => ({
    position, id, name, link, status, attention, penalty, total, scores, decisions,
    keys: [name || id, status, total, ...scores],
    text: fold([id, name, email, status, penalty ? "late" : "", ...attention, ...decisions].join(" ")),
  }),
);
const links = [...document.querySelectorAll("[data-students]")];
// The browser keeps this in its history, so Back returns to the same rows in the same order.
const view = { search: "", label: "", column: 0, descending: false, limit: PAGE, ...history.state };

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children); // strings become text, never markup
  return node;
}

function scoreCell(score, question) {
  const lost = score !== null && score < points[question];
  return element("td", { className: lost ? (score > 0 ? "part" : "none") : "" }, number(score));
}

function row({ id, name, link, status, attention, penalty, total, scores, decisions }) {
  const aside = (text) => element("small", {}, text);
  return element("tr", {},
    element("td", {}, element("a", { href: link }, name || id),
      element("small", {}, name ? `${id} · ` : "", element("a", { href: `${link}#code` }, "code"))),
    element("td", {}, status, ...[...attention, ...decisions].map(aside)),
    element("td", {}, element("b", {}, number(total)), penalty ? aside(`−${number(penalty)} late`) : ""),
    ...scores.map(scoreCell),
  );
}

function compare(first, second) {
  const a = first.keys[view.column], b = second.keys[view.column];
  if (a === null || b === null) return (a === null) - (b === null); // no score is not a low score
  return (typeof a === "string" ? collator.compare(a, b) : a - b) * (view.descending ? -1 : 1);
}

function draw(limit = view.limit) {
  const link = links.find(({ dataset }) => dataset.label === view.label);
  const group = link && new Set(link.dataset.students.split(",").map(Number));
  const words = fold(view.search).split(/\s+/);
  const found = students.sort(compare).filter(
    ({ position, text }) => (!group || group.has(position)) && words.every((word) => text.includes(word)),
  );
  const shown = found.slice(0, limit);
  find("#students tbody").replaceChildren(...shown.map(row));
  find("#count").textContent = found.length
    ? `Showing ${shown.length.toLocaleString("en")} of ${found.length.toLocaleString("en")}`
    : "No student matches.";
  find("#more").hidden = shown.length === found.length;
  find("#search").value = view.search;
  Object.assign(find("#narrowed"), { hidden: !group, textContent: view.label });
  headers.forEach((header) => header.removeAttribute("aria-sort"));
  headers[view.column]?.setAttribute("aria-sort", view.descending ? "descending" : "ascending");
}

function change(settings) {
  history.replaceState(Object.assign(view, { limit: PAGE }, settings), "");
  draw();
}

headers.forEach((header, column) => header.addEventListener("click", () => {
  change({ column, descending: column === view.column && !view.descending });
}));
for (const link of links) {
  link.addEventListener("click", () => change({ label: link.dataset.label, search: "" }));
}
find("#narrowed").addEventListener("click", () => change({ label: "" }));
find("#search").addEventListener("input", ({ target }) => change({ search: target.value }));
find("#more").addEventListener("click", () => {
  const firstNew = view.limit;
  change({ limit: view.limit + 5 * PAGE });
  find("#students tbody").rows[firstNew].querySelector("a").focus();
});
addEventListener("hashchange", () => history.replaceState(view, ""));
addEventListener("beforeprint", () => draw(Infinity));
addEventListener("afterprint", () => draw());
draw();
