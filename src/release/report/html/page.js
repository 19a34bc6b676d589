// The rest of the page: unfolding, the top bar, the theme and print.

/** Shows or hides the further rows of a part. */
function toggleRows(button) {
  const open = button.parentElement.classList.toggle("open");
  button.dataset.label ??= button.textContent;
  button.textContent = open ? "Show fewer" : button.dataset.label;
  button.ariaExpanded = open;
  if (open) focusOn(button.parentElement.querySelector(":scope > .extra, :scope > :not(.part) .extra"));
  else button.scrollIntoView({ block: "nearest" });
}

/** Puts the rest of an enumeration in the place of its "and 6 more". */
function showRest(button) {
  const rest = button.nextElementSibling;
  button.remove();
  focusOn(rest);
}

addEventListener("click", ({ target }) => {
  if (target.matches(".more[aria-expanded]")) toggleRows(target);
  if (target.matches("button.rest")) showRest(target);
});

function markSection() {
  const links = $$("nav a");
  const current = links.findLast(({ hash }) => $(hash).getBoundingClientRect().top < 160);
  links.forEach((link) => (link.ariaCurrent = link === current ? "location" : null));
}

addEventListener("scroll", markSection);
$("nav a").ariaCurrent = "location";

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  remember({ theme });
}

if (choices.theme) setTheme(choices.theme);
$("#theme").addEventListener("click", () => {
  const dark = choices.theme ? choices.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  setTheme(dark ? "light" : "dark");
});

// Paper cannot be unfolded, so each finding is printed with its evidence.
let unfolded = [];
addEventListener("beforeprint", () => {
  unfolded = $$("details:not([open])");
  unfolded.forEach((details) => (details.open = true));
});
addEventListener("afterprint", () => unfolded.forEach((details) => (details.open = false)));
