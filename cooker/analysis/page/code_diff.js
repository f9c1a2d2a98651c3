// Compares two disassemblies, with their ids matched. It is analysis/code_diff.py, step for step.

const ID = /("(?:[^"\\]|\\.)*"|%\w+)/;
const DEPTHS = [4, 2, 1, 0, null];

// All lines of both, each as [" ", "-" or "+", text].
function diffCode(oldText, newText) {
  const [before, after] = [oldText, newText].map((text) =>
    text.split("\n").filter((line) => line.trim() && !line.startsWith(";")).map((line) => line.trim().split(ID)),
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

// The pairs of indices of equal items, in order: the longest common run, and then the same on each side of it.
function aligned(olds, news) {
  const places = new Map(news.map((item) => [item, []]));
  news.forEach((item, at) => places.get(item).push(at));
  const pairs = [];
  for (const waiting = [[0, olds.length, 0, news.length]]; waiting.length; ) {
    const [fromA, toA, fromB, toB] = waiting.pop();
    let [startA, startB, size] = [0, 0, 0];
    let runs = new Map(); // their lengths, by the new item that ends them
    for (let a = fromA; a < toA; a++) {
      const longer = new Map();
      for (const b of places.get(olds[a]) ?? []) {
        if (b < fromB || b >= toB) continue;
        const run = (runs.get(b - 1) ?? 0) + 1;
        longer.set(b, run);
        if (run > size) [startA, startB, size] = [a - run + 1, b - run + 1, run];
      }
      runs = longer;
    }
    for (let at = 0; at < size; at++) pairs.push([startA + at, startB + at]);
    if (size) waiting.push([fromA, startA, fromB, startB], [startA + size, toA, startB + size, toB]);
  }
  return pairs.sort((one, other) => one[0] - other[0]);
}
