// Tables. A table without rows is left out, and so is a column without values.

const PAGE = 50;

// A head that ends in "#" marks a column of numbers.
function table(heads, rows) {
  const kind = (at) => (heads[at].endsWith("#") ? ".number" : "");
  const filled = heads.map((_, at) => rows.some((row) => isShown(row[at]) && row[at] !== ""));
  const line = (name, cells) => make("tr", {}, cells.map((cell, at) => filled[at] && make(name + kind(at), {}, cell)));
  const titles = heads.map((head) => head.replace(/#$/, ""));
  return rows.length > 0 && scrolling(line("th", titles), rows.map((row) => line("td", row)));
}

// `pointAtHiddenColumns` fills in the two buttons if the table is wider than its box.
function scrolling(head, rows) {
  const box = make("div.scrolls", {}, make("table", {}, make("thead", {}, head), make("tbody", {}, rows)));
  const arrow = (direction) => make("button", { tabindex: -1, onclick: () => box.scrollBy(direction * box.clientWidth * 0.8, 0) });
  return make("div.table", {}, make("div.hidden-columns", { hidden: "" }, arrow(-1), arrow(1)), box);
}

// Draws one page of `items`. A column has an `id`, a `title` and a `value` to sort by. It shows the value as a number,
// unless it has a `cell` function. A first click sorts from the largest down, unless the column is `rising`.
function sortedTable(items, columns, usual) {
  const order = columns.some(({ id }) => id === state.get("sort")?.replace(/^-/, "")) ? state.get("sort") : usual;
  const sortedBy = columns.find(({ id }) => id === order.replace(/^-/, ""));
  const sorted = sortedBy ? sortItems(items, sortedBy.value, order.startsWith("-") ? -1 : 1) : items;

  const head = (column) => {
    const first = (column.rising ? "" : "-") + column.id;
    const next = order !== first ? first : (column.rising ? "-" : "") + column.id;
    const direction = column === sortedBy && (order.startsWith("-") ? "descending" : "ascending");
    const link = make("a", { href: address({ sort: next, page: null }), "data-key": `sort ${column.id}` }, column.title);
    return make(column.isText ? "th" : "th.number", { "aria-sort": direction }, link);
  };
  const cell = (item) => (column) => make(column.isText ? "td" : "td.number", {}, column.cell?.(item) ?? number(column.value(item)));
  const [shown, pager] = paged(sorted, "page");
  const rows = shown.map((item) => make("tr", {}, columns.map(cell(item))));
  return items.length > 0 && pager(scrolling(make("tr", {}, columns.map(head)), rows));
}

// Items without a value come last.
function sortItems(items, valueOfItem, direction) {
  const values = items.map(valueOfItem);
  const compare = typeof values[0] === "string" ? new Intl.Collator("en", { numeric: true }).compare : (a, b) => a - b;
  const [known, unknown] = [true, false].map((has) => [...items.keys()].filter((at) => isShown(values[at]) === has));
  return [...known.sort((a, b) => direction * compare(values[a], values[b])), ...unknown].map((at) => items[at]);
}

// Returns the items of the page that the address names under `key`, and a function that puts links to the other pages
// around their drawing. The links above and below share their keys, so the focus moves up to the new page's start.
function paged(items, key) {
  const last = Math.ceil(items.length / PAGE);
  const page = Math.max(1, Math.min(parseInt(state.get(key)) || 1, last));
  const link = (text, to) => button(`${key} ${text}`, text, to >= 1 && to <= last && address({ [key]: to }));
  const shown = items.slice((page - 1) * PAGE, page * PAGE);
  const range = `${number((page - 1) * PAGE + 1)} to ${number((page - 1) * PAGE + shown.length)} of ${number(items.length)}`;
  const links = () => last > 1 && make("nav.pager", {}, link("Previous", page - 1), faint(range), link("Next", page + 1));
  return [shown, (content) => [links(), content, links()]];
}
