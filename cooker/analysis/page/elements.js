// Elements and words. Every string goes into a text node or an attribute, never into markup.

// `tag` may name classes, as in "p.faint". A child may be a list, and one that is false or null is left out.
function make(tag, attributes, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") element[key] = value;
    else if (key === "style") Object.assign(element.style, value);
    else if (isShown(value)) element.setAttribute(key, value);
  }
  for (const child of children.flat(Infinity).filter(isShown)) element.append(child);
  return element;
}

function isShown(value) {
  return value !== false && value !== null && value !== undefined;
}

const numbers = new Intl.NumberFormat("en-US");
const number = (value) => (isShown(value) ? numbers.format(value) : "–");
const signed = (value) => (!isShown(value) ? "–" : value > 0 ? `+${number(value)}` : number(value || 0).replace("-", "−"));
const count = (amount, noun) => `${number(amount)} ${noun}${amount === 1 ? "" : "s"}`;
const spell = (value) => value ?? "(undefined)";
const words = (name) => name.replaceAll("_", " ");
const joined = (parts, between = ", ") => parts.filter(Boolean).join(between);
const sum = (items, of) => items.reduce((total, item) => total + of(item), 0);
const most = (values) => values.reduce((best, each) => (isShown(each) && !(best >= each) ? each : best), undefined);
const least = (values) => values.reduce((best, each) => (isShown(each) && !(best <= each) ? each : best), undefined);

const tag = (text, kind = "plain") => make(`span.tag.${kind}`, {}, text);
const faint = (...parts) => make("span.faint", {}, parts);
const warning = (text) => make("p.warning", { role: "status" }, text);

// A number that is coloured by whether it is good news. `better` is 1 if more is better, and else -1.
function step(value, better = -1) {
  return make(`span.${!value ? "faint" : value * better > 0 ? "good" : "bad"}`, {}, signed(value));
}

function bar(value, largest) {
  const filled = make("i", { style: { width: `${(100 * value) / (largest || 1)}%` } });
  return make("span.measured", {}, make("span.bar", {}, filled), number(value));
}

// Large numbers with their names below them.
function tiles(figures) {
  const tile = ([value, name, kind]) => make(`div.tile.${kind || "plain"}`, {}, make("strong", {}, value), " ", faint(name));
  return make("div.tiles", {}, figures.filter(Boolean).map(tile));
}

// Returns a name in parts, between which a narrow column may break it.
const breakable = (name) => name.split(/(?<=[._/])/).map((part) => [part, make("wbr", {})]);

// A link that looks like a button. Without an address it is disabled, but it stays in its place and can keep the focus.
function button(key, text, href) {
  return make("a.button", href ? { href, "data-key": key } : { role: "link", "aria-disabled": true, tabindex: -1, "data-key": key }, text);
}
