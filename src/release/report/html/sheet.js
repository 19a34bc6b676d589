// The sheet that shows one commit. Text from the repository only ever becomes a text node.
"use strict";

const $ = (selector) => document.querySelector(selector);
const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];
const { pages, commits } = JSON.parse($("#data").textContent);
const sheet = $("#sheet");
const byStart = Map.groupBy(commits, ({ id }) => id.slice(0, 7));
const commitAt = (digits) => byStart.get(digits.slice(0, 7))?.find(({ id }) => id.startsWith(digits));

/** An element. Children may be nested lists; those that are not there are left out. */
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  children.flat(Infinity).forEach((child) => child && element.append(child));
  return element;
}

function link(id) {
  const href = commitAt(id) ? `#${id}` : pages && pages + id;
  return make(href ? "a" : "span", { className: "id", href }, id.slice(0, 8));
}

/** The text, with a link for each id of a commit in the report. */
const withLinks = (text) =>
  text.split(/\b([0-9a-f]{7,64})\b/).map((piece, at) => (at % 2 && commitAt(piece) ? make("a", { href: `#${piece}` }, piece) : piece));

function finding(found) {
  const fields = [
    ["Evidence", found.evidence.length && withLinks(found.evidence.join("\n"))],
    ["Paths", found.paths.length && make("code", {}, found.paths.join("\n"))],
    ["Fixed", found.fixed_by && ["by ", link(found.fixed_by), ` ${commitAt(found.fixed_by)?.subject ?? ""}`]],
    ["Waived", found.waived],
    ["Next", found.grade !== "settled" && found.help],
    ["Rule", make("code", {}, found.rule)],
  ];
  return make("div", { className: `finding ${found.grade}` },
    make("p", {}, make("span", { className: "badge" }, found.severity), " ", found.message),
    make("dl", {}, fields.map(([name, value]) => value && [make("dt", {}, name), make("dd", {}, value)])));
}

function passage({ pieces, notes }) {
  const piece = ([text, grade]) => (grade ? make("mark", { className: grade }, withLinks(text)) : withLinks(text));
  const note = ({ grade, label, text }) => make("p", { className: grade }, make("b", {}, label), " ", text);
  return make("div", { className: "passage" }, make("pre", {}, pieces.map(piece)), notes && make("aside", {}, notes.map(note)));
}

function listing(title, lines) {
  const line = ([label, text]) => make("div", {}, make("b", {}, label), " ", text);
  return lines.length && [make("h3", {}, title), make("div", { className: "listing" }, lines.map(line))];
}

function about(commit) {
  const fixed = commits.filter(({ findings }) => findings.some(({ fixed_by }) => fixed_by === commit.id));
  const related = [...commit.related, ...fixed.map(({ id }) => ["Fixes", id])];
  const time = new Date(commit.time * 1000).toISOString().replace("T", " ").slice(0, -8);
  return [
    make("h2", { id: "sheet-title" }, commit.subject),
    make("p", { className: "faint" }, `${commit.author} · ${time} UTC`, related.map(([what, id]) => [` · ${what} `, link(id)])),
    commit.findings.map(finding),
    listing("Left unchecked", commit.unchecked.map((what) => ["", what])),
    make("h3", {}, "Message and evidence"),
    commit.message.map(passage),
    listing("In the ledger", commit.events),
    listing("Changed files", commit.changes),
  ];
}

/** Opens the sheet on the commit whose id begins with these digits. */
function showCommit(digits) {
  const commit = commitAt(digits);
  const id = commit?.id ?? digits;
  sheet.replaceChildren(make("div", {},
    make("div", { className: "bar" },
      make("span", { className: "id" }, id),
      pages && make("a", { href: pages + id }, `Open on ${new URL(pages).hostname}`),
      make("button", { onclick: () => sheet.close() }, "Close")),
    commit ? about(commit) : make("h2", { id: "sheet-title" }, `Commit ${id.slice(0, 8)} is not in this report`)));
  if (!sheet.open) sheet.showModal();
  sheet.scrollTop = 0;
}
