// The list of commits, with its search and menus.

/** The rows that the list starts with, and that each "more" adds. */
const FIRST_ROWS = 25;
const MORE_ROWS = 200;
/** Kinds that most commits have, which would be noise on every row. */
const COMMON = [
  "no issue", "coding agent", "confirmed claim", "consistent claim", "unverifiable claim", "skips CI", "exclusion",
  "closes", "updates", "declared", "plan",
];

const distinct = (values) => [...new Set(values.filter(Boolean))];
/** What each menu offers of a commit. */
const FACETS = {
  standing: (commit) => [commit.standing],
  trait: (commit) => distinct([...commit.events.map(({ kind }) => kind), ...commit.traits]),
  area: (commit) => distinct([...commit.areas, ...commit.events.map(({ stack }) => stack)]),
  author: (commit) => [commit.author],
  column: (commit) => [String(commit.column)],
};
const form = $("#filters");
let matches = commits;

function searchable(commit) {
  commit.words ??= [
    commit.id, commit.author, commit.areas, commit.changes.map(([, path]) => path),
    commit.events.map(({ what }) => what),
    commit.message.map(({ pieces }) => pieces.map(([text]) => text).join("")),
    (commit.findings ?? []).map(({ rule, message, paths }) => [rule, message, paths]),
  ].flat(Infinity).join("\n").toLowerCase();
  return commit.words;
}

/** A kind of event and a stack, chosen together, ask for one event that has both, as in the ledger. */
function happensIn(commit, { trait, area }) {
  const events = commit.events.filter(({ kind, issue }) => kind === trait && !issue);
  return !area || !events.length || events.some(({ stack }) => stack === area);
}

function row(commit) {
  const verdict = { error: "error", warning: "warning", settled: "fixed or waived" }[commit.standing];
  const traits = FACETS.trait(commit).filter((trait) => !COMMON.includes(trait)).map((trait) => badge("quiet", trait));
  return make("li", {}, make("a", { className: commit.standing, href: `#${commit.id}` },
    make("span", { className: "id" }, short(commit.id)),
    make("span", { className: "what" }, commit.subject, verdict && badge(commit.standing, verdict), traits),
    make("span", { className: "faint" }, commit.author),
    make("span", { className: "faint" }, utc(commit).slice(0, -6))));
}

/** Lists more of the matches, and gives the new rows. */
function extend(count) {
  const listed = $("#rows").children.length;
  const rows = matches.slice(listed, listed + count).map(row);
  rows.forEach((row) => $("#rows").append(row));
  const left = matches.length - listed - count;
  $("#further").hidden = left <= 0;
  $("#further").textContent = left > MORE_ROWS ? `Show ${MORE_ROWS} more of ${number(left)}` : `Show ${left} more`;
  return rows;
}

function filter() {
  const filters = Object.fromEntries(new FormData(form));
  const words = filters.words.toLowerCase().split(/\s+/).filter(Boolean);
  const chosen = Object.keys(FACETS).filter((name) => filters[name]);
  const filtered = words.length + chosen.length > 0;
  matches = commits.filter((commit) =>
    chosen.every((name) => FACETS[name](commit).includes(filters[name])) &&
    happensIn(commit, filters) &&
    words.every((word) => searchable(commit).includes(word)));
  const all = `${number(commits.length)} commit${commits.length === 1 ? "" : "s"}`;
  $("#found").textContent = filtered ? `${number(matches.length)} of ${all}` : all;
  $("#clear").hidden = !filtered;
  $("#commits").classList.toggle("filtered", filtered);
  $("#rows").replaceChildren();
  extend(FIRST_ROWS);
  remember({ filters });
}

/** Sets these menus, and clears the others. */
function setFilters(filters = {}) {
  for (const field of form.elements) field.value = filters[field.name] ?? "";
  filter();
}

/** A menu that a chart has too takes the chart's labels and order. */
function fillMenu(name, of) {
  const counts = new Map();
  for (const value of commits.flatMap(of)) counts.set(value, (counts.get(value) ?? 0) + 1);
  const charted = $$(`[data-${name}][data-label]`).map(({ dataset }) => [dataset[name], dataset.label]);
  const options = charted.length ? charted : [...counts.keys()].sort((a, b) => a.localeCompare(b, "en")).map((value) => [value, value]);
  for (const [value, label] of options.filter(([value]) => counts.has(value))) {
    form.elements[name].add(new Option(`${label} (${number(counts.get(value))})`, value));
  }
}

if (form) {
  Object.entries(FACETS).forEach(([name, of]) => fillMenu(name, of));
  setFilters(choices.filters);
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  $("#further").addEventListener("click", () => focusOn(extend(MORE_ROWS)[0].firstChild));
  $("#clear").addEventListener("click", () => {
    setFilters();
    focusOn($("#found"));
  });

  // A bar, a legend or a count of claims names the one filter that it stands for.
  $("main").addEventListener("click", ({ target }) => {
    const filters = target.closest("button")?.dataset ?? {};
    if (!Object.keys(FACETS).some((name) => filters[name])) return;
    setFilters(filters);
    $("#commits").scrollIntoView();
    focusOn($("#found"));
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || sheet.open || form.contains(event.target)) return;
    event.preventDefault();
    $("#commits").scrollIntoView();
    form.elements.words.focus();
  });
  addEventListener("beforeprint", () => $("#commits.filtered") && extend(matches.length));
}
