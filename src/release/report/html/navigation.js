// Each step is an entry in the browser's history, which holds the search, the place on the page and the focus.

history.scrollRestoration = "manual";
const controls = $$("main a, main button");
const digitsOf = (hash) => /^#([0-9a-f]{7,})$/.exec(hash.toLowerCase())?.[1];
const remember = (changed) => history.replaceState({ ...history.state, ...changed }, "");
const address = (hash) => location.href.split("#")[0] + hash;

/** Shows what the current entry holds. */
function render() {
  const { query = "", y, focus } = history.state ?? {};
  const digits = digitsOf(location.hash);
  search(query);
  if (digits) showCommit(digits);
  else sheet.close();
  const target = controls[focus] ?? (y === undefined ? document.getElementById(location.hash.slice(1)) : null);
  if (target && !digits) {
    for (let fold = target.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
    if (target.tabIndex < 0) target.tabIndex = -1;
    target.focus({ preventScroll: true });
  }
  if (y !== undefined) scrollTo(0, y);
  else target?.scrollIntoView();
}

/** Takes a step from a link or a badge. `sheets` counts the entries that the open sheet has added. */
function go(from, hash, state) {
  remember({ y: scrollY, focus: controls.indexOf(from) });
  history.pushState({ query: box.value, ...state }, "", address(hash));
  render();
}

addEventListener("click", (event) => {
  const control = event.target.closest("a, button.badge");
  if (!control || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const href = control.getAttribute("href");
  if (href && !href.startsWith("#")) return;
  event.preventDefault();
  if (!href) go(control, "", { query: narrowed(control), y: 0 });
  else if (digitsOf(href)) go(control, href, { y: scrollY, sheets: (history.state?.sheets ?? 0) + 1 });
  else go(control, href, { query: "" });
});

/** The search with a badge's term added. */
const narrowed = (badge) => [...new Set([...box.value.split(/\s+/), termOf(badge)])].join(" ").trim();

// Closing takes the sheet's entries out of the way, so that Back then goes where the reader came from.
sheet.addEventListener("close", () => {
  if (sheet.open || !digitsOf(location.hash)) return;
  if (history.state?.sheets) history.go(-history.state.sheets);
  else history.replaceState(history.state, "", address(""));
});
sheet.addEventListener("click", ({ target }) => target === sheet && sheet.close());

box.addEventListener("input", () => {
  search(box.value);
  remember({ query: box.value, y: 0, focus: -1 });
  scrollTo(0, 0);
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || sheet.open || event.target === box) return;
  event.preventDefault();
  box.focus();
});

// After this event the browser itself moves to the section in the address, so the reader's place is set once more.
addEventListener("popstate", () => {
  render();
  setTimeout(() => sheet.open || render());
});
addEventListener("pagehide", () => remember({ y: scrollY }));

// Without a script, an id can only lead to the forge.
$$("a[data-commit]").forEach((id) => (id.href = `#${commits[id.dataset.commit].id}`));
render();
