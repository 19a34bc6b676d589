// The sheet that shows one commit. The address names the open commit, so that it can be passed on.

const sheet = $("#sheet");
/** The paths of a list that show before the reader asks for all. */
const FIRST_PATHS = 20;

function finding(found) {
  const paths = found.paths.map((path) => make("code", { className: "line" }, path));
  const fate = found.waived ? "waived " : found.fixed_by ? "fixed " : "";
  const fields = [
    ["Evidence", found.evidence.join("\n")],
    ["Paths", paths.length && some(paths, FIRST_PATHS)],
    ["Fixed", found.fixed_by && ["by ", link(found.fixed_by), ` ${byId.get(found.fixed_by)?.subject ?? ""}`]],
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

function listing(title, lines) {
  const count = make("span", { className: "count" }, number(lines.length));
  return lines.length && [make("h3", {}, title, " ", count), make("div", { className: "listing" }, some(lines, FIRST_PATHS))];
}

function eventLine({ kind, stack, what, basis }) {
  const source = make("span", { className: "faint" }, ` · ${stack ? `${stack} · ` : ""}${basis}`);
  return make("span", { className: "line" }, make("b", {}, kind), what, source);
}

function changeLine([letter, path]) {
  const tones = { A: "confirmed", D: "error", M: "quiet" };
  return make("span", { className: "line" }, make("b", { className: tones[letter] }, letter), path);
}

function about(commit) {
  const related = commit.related?.map(([what, id]) => [` · ${what} `, link(id)]);
  return [
    make("h2", { id: "sheet-title" }, commit.subject),
    make("p", { className: "faint" }, `${commit.author} · ${utc(commit)} UTC`, related),
    commit.findings?.map(finding),
    commit.unchecked && [make("h3", {}, "Left unchecked"), commit.unchecked.map((what) => make("p", {}, what))],
    make("h3", {}, "Message and evidence"),
    make("div", { className: "message" }, commit.message.map(passage)),
    listing("In the ledger", commit.events.map(eventLine)),
    listing("Changed files", commit.changes.map(changeLine)),
  ];
}

/** Opens the sheet on the commit whose id begins with these digits. */
function show(digits) {
  const commit = commits.find(({ id }) => id.startsWith(digits));
  const id = commit?.id ?? digits;
  sheet.replaceChildren(make("div", {},
    make("div", { className: "bar" },
      make("a", { className: "id", href: `#${id}`, title: "The link to this commit in the report" }, id),
      pages && make("a", { href: pages + id }, `Open on ${new URL(pages).hostname}`),
      make("button", { onclick: () => sheet.close() }, "Close")),
    commit ? about(commit) : make("h2", { id: "sheet-title" }, `Commit ${short(id)} is not in this report`)));
  if (!sheet.open) sheet.showModal();
  focusOn(sheet);
  sheet.scrollTop = 0;
}

const digitsOf = (hash) => /^#([0-9a-f]{7,})$/.exec(hash.toLowerCase())?.[1];
/** How many entries the open sheet has added to the browser's history. */
const steps = () => history.state?.steps ?? 0;
/** Whether the history is on its way back to the entry before those. */
let closing = false;

function visit(hash) {
  if (hash !== location.hash) history.pushState({ choices, steps: steps() + 1 }, "", hash);
  followAddress();
}

function dropCommitFromAddress() {
  if (digitsOf(location.hash)) history.replaceState({ choices }, "", location.href.split("#")[0]);
}

function followAddress() {
  if (closing) dropCommitFromAddress();
  closing = false;
  const digits = digitsOf(location.hash);
  if (digits) show(digits);
  else sheet.close();
}

// Closing takes the sheet's entries out of the way, so that Back then leaves the report.
sheet.addEventListener("close", () => {
  if (sheet.open || closing) return;
  closing = steps() > 0;
  if (closing) history.go(-steps());
  else dropCommitFromAddress();
});
sheet.addEventListener("click", ({ target }) => target === sheet && sheet.close());

addEventListener("click", (event) => {
  const href = event.target.closest("a")?.getAttribute("href");
  if (!href || !digitsOf(href) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  visit(href);
});
addEventListener("popstate", followAddress);

// Without a script, an id can only lead to the forge.
$$("a[data-commit]").forEach((id) => (id.href = `#${commits[id.dataset.commit].id}`));
followAddress();
