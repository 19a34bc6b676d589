// Search, filters and the sheet of a commit. Text from the repository only ever becomes a text node.
"use strict";

const $ = (selector) => document.querySelector(selector);
const { pages, commits } = JSON.parse($("#data").textContent);
const byId = new Map(commits.map((commit) => [commit.id, commit]));
const sheet = $("#sheet");

/** The rows that the list starts with, and that each "more" adds. */
const FIRST_ROWS = 25;
const MORE_ROWS = 200;
/** Traits that most commits have, which would be noise on every row. */
const COMMON = ["no issue", "coding agent", "unverifiable claim", "skips CI", "exclusion"];

const short = (id) => id.slice(0, 8);
const number = (count) => count.toLocaleString("en");
const utc = (commit) => new Date(commit.time * 1000).toISOString().replace("T", " ").slice(0, -8);

/** An element. Children may be nested lists; those that are not there are left out. */
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  children.flat(Infinity).forEach((child) => child && element.append(child));
  return element;
}

const badge = (standing, word) => make("span", { className: `badge ${standing}` }, word);

function link(id) {
  const href = byId.has(id) ? `#${id}` : pages && pages + id;
  return make(href ? "a" : "span", { className: "id", href }, short(id));
}

// The sheet

function finding(found) {
  const unlisted = found.path_count - found.paths.length;
  const paths = found.paths.map((path) => [make("code", {}, path), "\n"]);
  const fate = found.waived ? "waived " : found.mended_by ? "mended " : "";
  const fields = [
    ["Evidence", found.evidence.join("\n")],
    ["Paths", paths.length && [paths, unlisted && `and ${number(unlisted)} more`]],
    ["Mended", found.mended_by && ["by ", link(found.mended_by), ` ${byId.get(found.mended_by)?.subject ?? ""}`]],
    ["Waived", found.waived],
    ["Next", found.standing !== "settled" && found.help],
    ["Rule", make("code", {}, found.rule)],
  ];
  return make("div", { className: `finding ${found.standing}` },
    make("p", {}, badge(found.standing, fate + found.severity), found.message),
    make("dl", {}, fields.map(([name, value]) => value && [make("dt", {}, name), make("dd", {}, value)])));
}

function passage({ pieces, notes }) {
  const piece = ([text, standing]) => (standing ? make("mark", { className: standing }, text) : text);
  const note = ({ standing, label, text }) => make("p", { className: standing }, make("b", {}, label), " ", text);
  return make("div", { className: "passage" }, make("pre", {}, pieces.map(piece)), notes && make("aside", {}, notes.map(note)));
}

function changes({ changed, changes }) {
  const tones = { A: "confirmed", D: "error", M: "quiet" };
  const unlisted = changed - changes.length;
  return [
    make("h3", {}, "Changed files ", make("span", { className: "count" }, number(changed))),
    make("ul", { className: "changes" }, changes.map(([kind, path]) => make("li", {}, make("b", { className: tones[kind] }, kind), path))),
    unlisted && make("p", { className: "faint" }, `and ${number(unlisted)} more`),
  ];
}

function show(commit) {
  const related = commit.related?.map(([what, id]) => [` · ${what} `, link(id)]);
  sheet.replaceChildren(make("div", {},
    make("div", { className: "bar" },
      make("code", {}, commit.id),
      pages && make("a", { href: pages + commit.id }, `Open on ${new URL(pages).hostname}`),
      make("button", { onclick: () => sheet.close() }, "Close")),
    make("h2", { id: "sheet-title" }, commit.subject),
    make("p", { className: "faint" }, `${commit.author} · ${utc(commit)} UTC`, related),
    commit.findings?.map(finding),
    commit.unchecked && [make("h3", {}, "Left unchecked"), commit.unchecked.map((what) => make("p", {}, what))],
    make("h3", {}, "Message and evidence"),
    make("div", { className: "message" }, commit.message.map(passage)),
    commit.changed && changes(commit)));
  if (!sheet.open) sheet.showModal();
  sheet.focus();
  sheet.scrollTop = 0;
}

/** The address names the open commit, so that it can be passed on and the back button works. */
function followAddress() {
  const digits = location.hash.slice(1).toLowerCase();
  const commit = /^[0-9a-f]{7,}$/.test(digits) && commits.find(({ id }) => id.startsWith(digits));
  if (commit) show(commit);
  else sheet.close();
}

sheet.tabIndex = -1;
sheet.addEventListener("click", ({ target }) => target === sheet && sheet.close());
sheet.addEventListener("close", () => {
  if (!sheet.open && /^#[0-9a-f]{7,}$/i.test(location.hash)) history.replaceState(null, "", location.href.split("#")[0]);
});
addEventListener("hashchange", followAddress);
followAddress();

// The list of commits

/** What each menu offers of a commit. */
const FACETS = {
  standing: (commit) => [commit.standing],
  trait: (commit) => commit.traits,
  area: (commit) => commit.areas,
  author: (commit) => [commit.author],
  column: (commit) => [String(commit.column)],
};
const form = $("#filters");
let matches = commits;

function searchable(commit) {
  commit.words ??= [
    commit.id, commit.author, commit.areas, commit.changes.map(([, path]) => path),
    commit.message.map(({ pieces }) => pieces.map(([text]) => text).join("")),
    (commit.findings ?? []).map(({ rule, message, paths }) => [rule, message, paths]),
  ].flat(Infinity).join("\n").toLowerCase();
  return commit.words;
}

function row(commit) {
  const verdict = { error: "error", warning: "warning", settled: "mended or waived" }[commit.standing];
  const traits = commit.traits.filter((trait) => !COMMON.includes(trait)).map((trait) => badge("quiet", trait));
  return make("li", {}, make("a", { className: commit.standing, href: `#${commit.id}` },
    make("span", { className: "id" }, short(commit.id)),
    make("span", { className: "what" }, commit.subject, verdict && badge(commit.standing, verdict), traits),
    make("span", { className: "faint" }, commit.author),
    make("span", { className: "faint" }, utc(commit).slice(0, -6))));
}

function extend(count) {
  const listed = $("#rows").children.length;
  $("#rows").append(...matches.slice(listed, listed + count).map(row));
  const left = matches.length - listed - count;
  $("#further").hidden = left <= 0;
  $("#further").textContent = left > MORE_ROWS ? `Show ${MORE_ROWS} more of ${number(left)}` : `Show ${left} more`;
}

function filter() {
  const words = form.elements.words.value.toLowerCase().split(/\s+/).filter(Boolean);
  const chosen = Object.entries(FACETS).map(([name, of]) => [form.elements[name].value, of]).filter(([value]) => value);
  const filtered = words.length + chosen.length > 0;
  matches = commits.filter((commit) =>
    chosen.every(([value, of]) => of(commit).includes(value)) && words.every((word) => searchable(commit).includes(word)));
  const all = `${number(commits.length)} commit${commits.length === 1 ? "" : "s"}`;
  $("#found").textContent = filtered ? `${number(matches.length)} of ${all}` : all;
  $("#clear").hidden = !filtered;
  $("#commits").classList.toggle("filtered", filtered);
  $("#rows").replaceChildren();
  extend(FIRST_ROWS);
}

function filterOnly(name, value) {
  form.reset();
  if (name) form.elements[name].value = value;
  filter();
}

/** A menu that a chart has too takes the chart's labels and order. */
function fillMenu(name, of) {
  const counts = new Map();
  for (const value of commits.flatMap(of)) counts.set(value, (counts.get(value) ?? 0) + 1);
  const charted = [...document.querySelectorAll(`[data-${name}][data-label]`)].map(({ dataset }) => [dataset[name], dataset.label]);
  const options = charted.length ? charted : [...counts.keys()].sort((a, b) => a.localeCompare(b, "en")).map((value) => [value, value]);
  for (const [value, label] of options.filter(([value]) => counts.has(value))) {
    form.elements[name].add(new Option(`${label} (${number(counts.get(value))})`, value));
  }
}

if (form) {
  Object.entries(FACETS).forEach(([name, of]) => fillMenu(name, of));
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  $("#further").addEventListener("click", () => extend(MORE_ROWS));
  $("#clear").addEventListener("click", () => filterOnly());
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || sheet.open || form.contains(event.target)) return;
    event.preventDefault();
    $("#commits").scrollIntoView();
    form.elements.words.focus();
  });
  filter();
}

// The rest of the page

function unfold(button) {
  const open = button.parentElement.classList.toggle("open");
  button.dataset.label ??= button.textContent;
  button.textContent = open ? "Show fewer" : button.dataset.label;
  button.ariaExpanded = open;
  if (!open) button.scrollIntoView({ block: "nearest" });
}

$("main").addEventListener("click", (event) => {
  const target = event.target.closest("a, button");
  const facet = Object.keys(FACETS).find((name) => target?.dataset[name]);
  if (facet) {
    filterOnly(facet, target.dataset[facet]);
    $("#commits").scrollIntoView();
  } else if (target?.matches(".more[aria-expanded]")) {
    unfold(target);
  } else if (target?.dataset.commit && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    location.hash = commits[target.dataset.commit].id;
  }
});

function markSection() {
  const links = [...document.querySelectorAll("nav a")];
  const current = links.findLast(({ hash }) => $(hash).getBoundingClientRect().top < 160);
  links.forEach((link) => (link.ariaCurrent = link === current ? "location" : null));
}

addEventListener("scroll", markSection);
$("nav a").ariaCurrent = "location";

$("#theme").addEventListener("click", () => {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
});

// Paper cannot be unfolded, so each finding is printed with its evidence, and a filtered list whole.
let unfolded = [];
addEventListener("beforeprint", () => {
  unfolded = [...document.querySelectorAll("details:not([open])")];
  unfolded.forEach((details) => (details.open = true));
  if ($("#commits.filtered")) extend(matches.length);
});
addEventListener("afterprint", () => unfolded.forEach((details) => (details.open = false)));
