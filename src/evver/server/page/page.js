"use strict";
const NAMES = { fact_checked: "Fact-check", credible: "Credible", unreliable: "Unreliable" };
const $ = (id) => document.getElementById(id);
let shown = null; // the input whose results are on the page, and its rows
let latest = 0;

// Evidence only ever enters the page as textContent.
function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

function say(text, isError = false) {
  Object.assign($("message"), { textContent: text, className: isError ? "error" : "" });
}

async function ask(path, body, query = {}) {
  const headers = $("token").value ? { Authorization: `Bearer ${$("token").value}` } : {};
  const response = await fetch(`${path}?${new URLSearchParams(query)}`, { method: body ? "POST" : "GET", body, headers });
  if (response.status === 401) {
    $("token-row").hidden = false;
    $("token").focus();
  }
  if (!response.ok) throw new Error((await response.json()).detail);
  return response;
}

async function check(file) {
  const mine = ++latest;
  const query = { name: file.name, column: $("column").value.trim() };
  say("Checking…");
  try {
    const info = await (await ask("v1/info")).json();
    if (file.size > info.limits.body_bytes) throw new Error(`${file.name} is over the limit of ${info.limits.body_bytes.toLocaleString("en")} bytes`);
    const { rows, notices } = await (await ask("page/check", file, { ...query, claim_date: $("date").value })).json();
    if (mine !== latest) return;
    if (!$("policy").length) $("policy").append(...info.policies.map((name) => new Option(name, name, false, name === info.policy)));
    shown = { file, query, rows };
    waiting.length = 0;
    watcher.disconnect();
    $("list").replaceChildren();
    rows.forEach(draw);
    applyPolicy();
    say([...notices, ...(rows.length ? [] : ["There is no evidence in this."])].join("\n"));
    $("results").hidden = !rows.length;
  } catch (error) {
    if (mine !== latest) return;
    $("results").hidden = true;
    say(error.message, true);
  }
}

function draw(row) {
  row.element = add($("list"), "li", "", "item");
  const [main, side] = [add(row.element, "div"), add(row.element, "div")];
  const top = add(main, "p");
  add(top, "span", NAMES[row.label] ?? "Not judged", `badge ${row.label}`);
  row.verdict = add(top, "b");
  if (row.flags.length) add(top, "span", ` · ${row.flags.join(", ").replaceAll("_", " ")}`, "quiet");
  if (row.title) add(main, "h2", row.title);
  add(main, "p", row.text.length > 400 ? `${row.text.slice(0, 400)}…` : row.text);
  const isLink = /^https?:\/\//i.test(row.url);
  const address = add(add(main, "p", "", "quiet"), isLink ? "a" : "span", row.url);
  if (isLink) Object.assign(address, { href: row.url, target: "_blank", rel: "noopener nofollow" });
  row.why = add(main, "ul");
  for (const [label, share] of Object.entries(row.probabilities ?? {})) {
    const line = add(side, "div", "", "share");
    add(line, "span", NAMES[label]);
    add(add(line, "span"), "i", "", label).style.width = `${100 * share}%`;
    add(line, "span", `${Math.round(100 * share)}%`);
  }
  if (row.source) add(side, "p", `${row.source.site}: ${row.source.rating ? `rated ${row.source.rating}` : "not rated"}`, "quiet");
  if (row.text_probabilities) {
    row.words = add(main, "p", "Weighing the words…", "quiet words");
    row.element.row = row;
    watcher.observe(row.element);
  }
}

function applyPolicy() {
  for (const row of shown.rows) {
    const { keep, reasons } = row.policies[$("policy").value];
    row.keep = keep;
    row.verdict.textContent = keep ? "Kept" : "Rejected";
    row.element.classList.toggle("rejected", !keep);
    row.why.replaceChildren();
    for (const reason of reasons) add(row.why, "li", reason);
  }
  $("count").textContent = `${shown.rows.filter((row) => row.keep).length} of ${shown.rows.length} kept`;
}

// Weighing an item's words runs the model once for each, so it waits until the item is in view.
const waiting = [];
let weighing = false;
const watcher = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    watcher.unobserve(target);
    waiting.push(target.row);
  }
  if (!weighing) weigh();
}, { rootMargin: "600px" });

async function weigh() {
  weighing = true;
  for (let rows; (rows = waiting.splice(0, 5)).length; ) {
    try {
      const items = rows.map(({ title, text }) => ({ title, text }));
      const answers = await (await ask("page/words", JSON.stringify({ items }))).json();
      rows.forEach((row, n) => {
        row.words.textContent = answers[n].length ? "Words that weighed most:" : "No single word weighed much.";
        for (const { word } of answers[n]) row.words.append(" ", add(row.words, "mark", word));
      });
    } catch (error) {
      for (const row of rows) row.words.textContent = `The words could not be weighed: ${error.message}`;
    }
  }
  weighing = false;
}

async function download() {
  const keep = shown.rows.map((row) => +row.keep).join("");
  try {
    const href = URL.createObjectURL(await (await ask("page/kept", shown.file, { ...shown.query, keep })).blob());
    Object.assign(document.createElement("a"), { href, download: `kept-${shown.file.name.replace(/\.gz$/i, "")}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  } catch (error) {
    say(error.message, true);
  }
}

let chosen = null; // the last file, until something is typed
$("form").addEventListener("submit", (event) => {
  event.preventDefault();
  const text = $("text").value.trim();
  if (chosen) return check(chosen);
  if (!text) return say("Paste some text or choose a file first.", true);
  const name = /^(\{\s*"|\[\s*[{"])/.test(text) ? "evidence.json" : "evidence.txt";
  check(new File([$("whole").checked ? text.replace(/\s+/g, " ") : text], name));
});
$("text").addEventListener("input", () => (chosen = null));
$("text").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) $("form").requestSubmit();
});
$("choose").addEventListener("click", () => $("file").click());
$("file").addEventListener("change", () => {
  if ($("file").files.length) check((chosen = $("file").files[0]));
  $("file").value = "";
});
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type !== "drop") return;
    if (event.dataTransfer.files.length > 1) say("Drop one file at a time.", true);
    else check((chosen = event.dataTransfer.files[0]));
  });
}
$("date").addEventListener("change", () => shown && check(shown.file));
$("policy").addEventListener("change", applyPolicy);
$("download").addEventListener("click", download);
