// Compares two disassemblies, with their ids matched. It is code_diff.py and alignment.py, step for step.

const ID = /("(?:[^"\\]|\\.)*"|%\w+)/;
const DEPTHS = [4, 2, 1, 0, null];
const COMMON = 32;
const WINDOW = 8192;

const isInstruction = (line) => line.trim() && !line.startsWith(";");

// Returns all lines of both listings, each as [" ", "-" or "+", text].
function diffCode(oldText, newText) {
  const [before, after] = [oldText, newText].map((text) =>
    text.split("\n").filter(isInstruction).map((line) => line.trim().split(ID)),
  );
  const taken = definitionsIn(after);
  const matched = matchIds(definitionsIn(before), taken);
  const olds = before.map((line) => line.map((part) => matched.get(part) ?? (taken.has(part) ? `${part}.old` : part)).join(""));
  const news = after.map((line) => line.join(""));
  const lines = [];
  let [a, b] = [0, 0];
  for (const [sameA, sameB] of [...aligned(olds, news), [olds.length, news.length]]) {
    while (a < sameA) lines.push(["-", olds[a++]]);
    while (b < sameB) lines.push(["+", news[b++]]);
    if (a++ < olds.length) lines.push([" ", news[b++]]);
  }
  return lines;
}

function definitionsIn(lines) {
  return new Map(lines.filter((line) => !line[0] && line[2]?.startsWith(" = ")).map((line) => [line[1], line.slice(2)]));
}

function matchIds(olds, news) {
  const matched = new Map();
  for (const depth of DEPTHS) {
    const shapes = new Map();
    const left = shapesOf(olds, matched, depth, shapes);
    const right = shapesOf(news, new Map([...matched.values()].map((id) => [id, id])), depth, shapes);
    const counts = [];
    for (const shape of [...left.values(), ...right.values()]) counts[shape] = (counts[shape] ?? 0) + 1;
    for (const side of depth === null ? [] : [left, right]) side.forEach((shape, id) => counts[shape] > COMMON && side.delete(id));
    const [oldIds, newIds] = [[...left.keys()], [...right.keys()]];
    for (const [a, b] of aligned([...left.values()], [...right.values()])) matched.set(oldIds[a], newIds[b]);
  }
  return matched;
}

function shapesOf(definitions, known, depth, numbered) {
  const left = [...definitions].filter(([id]) => !known.has(id));
  let shapes = new Map(left.map(([id]) => [id, 0]));
  const operand = (part) => (depth === null ? (definitions.has(part) ? 0 : part) : (known.get(part) ?? shapes.get(part) ?? part));
  const shape = ([id, line]) => {
    const key = [id.replace(/_?\d+/g, ""), ...line.map(operand)].join("\n");
    if (!numbered.has(key)) numbered.set(key, numbered.size + 1);
    return [id, numbered.get(key)];
  };
  for (let round = 0; round <= (depth ?? 0); round++) shapes = new Map(left.map(shape));
  return shapes;
}

// Returns pairs of the indices of equal items, in order.
function aligned(olds, news) {
  const pairs = [];
  for (let [a, b] = [0, 0]; a < olds.length && b < news.length; ) {
    const isLast = Math.max(olds.length - a, news.length - b) <= WINDOW;
    const steps = pathThrough(olds.slice(a, a + WINDOW), news.slice(b, b + WINDOW));
    for (const [inOld, inNew] of isLast ? steps : steps.slice(0, WINDOW / 2)) {
      if (inOld && inNew) pairs.push([a, b]);
      [a, b] = [a + inOld, b + inNew];
    }
  }
  return pairs;
}

function pathThrough(olds, news) {
  const places = new Map();
  news.toReversed().forEach((item, at) => places.set(item, (places.get(item) ?? 0n) | (1n << BigInt(at))));
  const rows = [(1n << BigInt(news.length)) - 1n];
  for (const item of olds.toReversed()) {
    const matches = rows.at(-1) & (places.get(item) ?? 0n);
    rows.push(((rows.at(-1) + matches) | (rows.at(-1) - matches)) & rows[0]);
  }
  const steps = [];
  for (let [a, b] = [olds.length, news.length]; a && b; ) {
    const [isEqual, skipsNew] = [olds.at(-a) === news.at(-b), ((rows[a] >> BigInt(b - 1)) & 1n) === 1n];
    steps.push([isEqual || !skipsNew, isEqual || skipsNew]);
    [a, b] = [a - steps.at(-1)[0], b - steps.at(-1)[1]];
  }
  return steps;
}
