"use strict";
const PAGE = 50;
const NAMES = { fact_checked: "Leaked", credible: "Credible", unreliable: "Unreliable" };
const [data, search, show, count, more, table] = ["rows", "search", "show", "count", "more", "table"]
  .map((id) => document.getElementById(id));
const rows = JSON.parse(data.textContent);
for (const row of rows) {
  const { title, text, url, claim, claim_label, place, reasons } = row;
  row.words = [title, text, url, claim, claim_label, place, ...reasons].join(" ").toLowerCase();
}
let found = rows;

// Evidence only ever enters the page as textContent.
function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

function addPage() {
  const body = table.tBodies[0];
  for (const row of found.slice(body.rows.length, body.rows.length + PAGE)) {
    const line = add(body, "tr");
    const [label, evidence, reasons, claim] = [0, 1, 2, 3].map(() => add(line, "td"));
    add(label, "i", "", `key ${row.label}`);
    label.append(NAMES[row.label] ?? "Unjudged");
    add(label, "p", row.keep ? "kept" : "rejected", "quiet");
    add(evidence, "b", row.title);
    add(evidence, "p", row.text);
    const address = add(evidence, row.link ? "a" : "span", row.url);
    if (row.link) Object.assign(address, { href: row.url, rel: "noopener nofollow" });
    for (const reason of row.reasons) add(reasons, "p", reason);
    add(claim, "p", row.claim);
    add(claim, "p", [row.claim_label, row.place].filter(Boolean).join(" · "), "quiet");
  }
  count.textContent = `${found.length.toLocaleString("en")} of ${rows.length.toLocaleString("en")}`;
  more.hidden = body.rows.length === found.length;
}

function update() {
  const words = search.value.toLowerCase().split(/\s+/);
  found = rows.filter((row) => ["", row.label, row.keep ? "kept" : "rejected"].includes(show.value)
    && words.every((word) => row.words.includes(word)));
  table.tBodies[0].replaceChildren();
  addPage();
}

search.addEventListener("input", update);
show.addEventListener("change", update);
more.addEventListener("click", addPage);
update();
