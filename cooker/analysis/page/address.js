// The address holds the whole view, so that a link, a reload and Back all work:
//   shader, view     which shader, and which of its pages
//   .AXIS            a value that is not the default, and `changed` the axis that was chosen last
//   pin, pin.AXIS    the permutation to compare with, or `old` for the same one in the old cook
//   q, mark          the search, and the names that it matched in this shader
//   filter, sort     the state of the view's main table
//   page, changes, gpu_changes, layout_changes      the page that each long table shows
//   toggled          the sections that are not as they start, open or closed

let state = new URLSearchParams();

// Returns the address with these keys changed. Null removes a key, and a list repeats it.
function address(changes, from = state) {
  const next = new URLSearchParams(from);
  for (const [key, value] of Object.entries(changes)) {
    next.delete(key);
    for (const each of [value].flat().filter(isShown)) next.append(key, each);
  }
  return `#${next}`;
}

// Changes the address and draws it, without a new step for Back.
function amend(changes) {
  history.replaceState(null, "", address(changes));
  return draw();
}

const without = (prefix) => Object.fromEntries([...state.keys()].filter((key) => key.startsWith(prefix)).map((key) => [key, null]));
const keysOf = (choices, prefix) => ({ ...without(prefix), ...Object.fromEntries(choices.map(([axis, value]) => [prefix + axis, value ?? ""])) });
const TRANSIENT = { q: null, mark: null, page: null, changed: null };

function addressOf(shader, choices = [], more = {}) {
  const tables = shader.name === state.get("shader") ? {} : { sort: null, filter: null };
  return address({ shader: shader.name, view: null, ...TRANSIENT, ...tables, ...keysOf(choices, "."), ...more });
}

const overviewAddress = () => address({ shader: null, view: null, sort: null, filter: null, ...TRANSIENT, ...without(".") });

// Returns the permutation that the keys with this prefix name. Its `notes` say how it differs from what they ask for.
function readPermutation(shader, prefix) {
  const notes = [];
  const row = shader.axes.map(() => 0);
  for (const [key, text] of [...state].filter(([key]) => key.startsWith(prefix))) {
    const axis = shader.axes.findIndex(({ name }) => prefix + name === key);
    const value = shader.axes[axis]?.values.findIndex((each) => (each ?? "") === text) ?? -1;
    if (value >= 0) row[axis] = value;
    else notes.push(`${shader.name} has no ${key.slice(prefix.length)}=${text}.`);
  }
  const changed = shader.axes.findIndex(({ name }) => name === state.get("changed"));
  const closest = nearest(shader, row, changed);
  const moves = rowOf(closest).flatMap((value, axis) => {
    const { name, values } = shader.axes[axis];
    return value === row[axis] ? [] : [`${name} from ${spell(values[row[axis]])} to ${spell(values[value])}`];
  });
  if (moves.length) notes.push(`That combination was not cooked. The nearest changes ${moves.join(", and ")}.`);
  return { ...closest, notes };
}

// A section that opens and closes. It stays as it is when the permutation changes. `content` runs only if it is open.
function section(key, startsOpen, title, content) {
  const toggled = state.getAll("toggled");
  const open = startsOpen !== toggled.includes(key);
  const onclick = (event) => {
    event.preventDefault();
    amend({ toggled: toggled.includes(key) ? toggled.filter((each) => each !== key) : [...toggled, key] });
  };
  return make("details", { open: open && "" }, make("summary", { onclick, "data-key": key }, title), open && content());
}

const UNFOLDED = 8;

// A list that shows its first items, and has the others in a section.
function foldedList(key, items, noun, drawItem) {
  const list = (some) => make("ul", {}, some.map((item) => make("li", {}, drawItem(item))));
  if (items.length <= UNFOLDED + 1) return list(items);
  const title = faint(`and ${count(items.length - UNFOLDED, `more ${noun}`)}`);
  return [list(items.slice(0, UNFOLDED)), section(key, false, title, () => list(items.slice(UNFOLDED)))];
}
