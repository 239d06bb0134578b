// Building the page. Text only ever becomes text nodes, so no id or attribute can become markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} classes @param {Child[]} children
 */
function el(tag, classes, ...children) {
  const element = document.createElement(tag);
  if (classes) element.className = classes;
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * A user's text, which must not turn the words around it.
 * @param {string} text
 */
function verbatim(text) {
  return el("bdi", "", text);
}

/** @param {"profile" | "household"} page @param {string} id */
function addressOf(page, id) {
  return `#/${page}?${new URLSearchParams({ id })}`;
}

/** @param {"profile" | "household"} page @param {string} id @param {string} [text] */
function link(page, id, text) {
  return Object.assign(el("a", "", verbatim(text ?? id)), { href: addressOf(page, id) });
}

/** @param {string} text @param {string} classes @param {() => void} act */
function button(text, classes, act) {
  return Object.assign(el("button", classes, text), { type: "button", onclick: act });
}

/** @param {string} title @param {string} tone @param {Child[]} children */
function card(title, tone, ...children) {
  return el("section", `card ${tone}`, el("h2", "", title), ...children);
}

/** @param {string[]} titles @param {HTMLElement} body */
function table(titles, body) {
  return el("table", "", el("thead", "", el("tr", "", ...titles.map((title) => el("th", "", title)))), body);
}

/** @param {number} share @param {string} [classes] */
function bar(share, classes) {
  const span = el("span", classes ?? "");
  span.style.width = `${100 * share}%`;
  return span;
}

/** @param {string} name */
function themed(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/** @param {string} name */
const spaced = (name) => name.replaceAll("_", " ");
/** @param {number} number */
const count = (number) => Math.round(number).toLocaleString("en");
/** @param {number} number @param {string} noun */
const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
/**
 * A prediction never rounds to certainty.
 * @param {number} probability
 */
const percent = (probability) => `${Math.min(99, Math.round(100 * probability))}%`;
/** @param {string} time in UTC */
const moment = (time) => time.slice(0, 16).replace("T", " ");
