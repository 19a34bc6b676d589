// The search, which narrows every list, and print, which shows them whole.

const box = $("#search");
/** With more matches than this in one list, its folds stay as they are. */
const MOST_UNFOLDED = 200;
const rowWords = new Map();
let searched = "";

/** The term that finds the rows with a badge. */
const termOf = (badge) => `is:${badge.textContent.toLowerCase().replace(/\s+/g, "-")}`;

function commitWords({ id, author, message, changes, events, findings }) {
  const text = message.map(({ pieces }) => pieces.map(([piece]) => piece).join("")).join("");
  return [id, author, text, changes, events, findings.map(({ rule, message }) => [rule, message])];
}

/** A row of the list of all changes also stands for the messages, paths and events of its commits. */
function matches(row, term) {
  if (term.startsWith("is:")) return $$(".badge", row).some((badge) => termOf(badge) === term);
  if (!rowWords.has(row)) {
    const own = row.closest("#changes") ? $$("[data-commit]", row).map(({ dataset }) => commits[dataset.commit]) : [];
    rowWords.set(row, [row.textContent, own.map(commitWords)].flat(Infinity).join("\n").toLowerCase());
  }
  return rowWords.get(row).includes(term);
}

/** Opens folds, and gives a function that closes those again. */
function unfold(folds) {
  const closed = folds.filter(({ open }) => !open);
  closed.forEach((fold) => (fold.open = true));
  return () => closed.forEach((fold) => (fold.open = false));
}

let refold = unfold([]);

function search(query) {
  if (box.value !== query) box.value = query;
  if (query === searched) return;
  searched = query;
  refold();
  const terms = query.toLowerCase().split(/\s+/).filter(Boolean);
  const folds = [];
  let total = 0;
  for (const section of $$("section")) {
    const found = $$(".row", section).filter((row) => !row.classList.toggle("miss", !terms.every((term) => matches(row, term))));
    section.classList.toggle("miss", !found.length);
    section.querySelector(".count")?.setAttribute("data-found", found.length.toLocaleString("en"));
    total += found.length;
    if (!terms.length || found.length > MOST_UNFOLDED) continue;
    const holdsTerm = (fold) => terms.some((term) => fold.textContent.toLowerCase().includes(term));
    folds.push($$(".more", section), found.map((row) => $$("details", row).filter(holdsTerm)));
  }
  refold = unfold(folds.flat(Infinity));
  document.body.classList.toggle("searching", terms.length > 0);
  $("#found").textContent = terms.length ? `${total.toLocaleString("en")} row${total === 1 ? "" : "s"}` : "";
}

addEventListener("beforeprint", () => addEventListener("afterprint", unfold($$("details")), { once: true }));
