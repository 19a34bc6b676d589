// What the other scripts share. Text from the repository only ever becomes a text node.
"use strict";

const $ = (selector) => document.querySelector(selector);
const $$ = (selector) => [...document.querySelectorAll(selector)];
const { pages, commits } = JSON.parse($("#data").textContent);
const byId = new Map(commits.map((commit) => [commit.id, commit]));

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

/** The first few items, and a button that shows the rest. The same markup as in parts.html. */
function some(items, most) {
  const rest = items.slice(most);
  const button = make("button", { className: "rest" }, `and ${number(rest.length)} more`);
  return [items.slice(0, most), rest.length && [button, make("span", {}, rest)]];
}

/** Moves the keyboard's focus to any element, so that Tab goes on from there. */
function focusOn(element) {
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus({ preventScroll: true });
}

/** The reader's filters and theme. The browser's history keeps them through a reload and a visit to another page. */
const choices = history.state?.choices ?? {};

function remember(changed) {
  history.replaceState({ ...history.state, choices: Object.assign(choices, changed) }, "");
}

addEventListener("popstate", () => remember());
