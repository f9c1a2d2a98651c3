// A stage's disassembly, and its difference from another.

const CONTEXT = 3;
const BLOCK = 200; // lines
const chunks = new Map();
const missingChunks = new Set();
const diffs = new Map();

// Returns null until `loadMissingCode` has run. A view is therefore drawn twice, and shown once.
function listingOf(stage) {
  const chunk = Math.floor(stage.module / data.chunk);
  if (!chunks.has(chunk)) missingChunks.add(chunk);
  return chunks.get(chunk)?.[stage.module % data.chunk] ?? null;
}

async function loadMissingCode() {
  const wanted = [...missingChunks];
  missingChunks.clear();
  await Promise.all(wanted.map(async (chunk) => chunks.set(chunk, await unpack(1 + chunk))));
}

// The groups are a comment, a string, an id, an opcode and a number, in the order of TOKEN_KINDS.
const TOKEN = /(;.*)|("(?:[^"\\]|\\.)*")|(%[\w.]+)|\b(Op[A-Z]\w*)|(?<![\w.])(-?\d[\w.+-]*)/g;
const TOKEN_KINDS = ["comment", "string", "id", "opcode", "literal"];

function* coloured(text) {
  let end = 0;
  for (const match of text.matchAll(TOKEN)) {
    yield text.slice(end, match.index);
    yield make(`span.${TOKEN_KINDS[match.slice(1).findIndex(Boolean)]}`, {}, match[0]);
    end = match.index + match[0].length;
  }
  yield text.slice(end);
}

// The style sheet prints the number, so it is not copied with the text.
const drawLine = (name, lineNumber, text) => make(`${name}.line`, { "data-line": lineNumber }, [...coloured(text)]);

// The lines go into blocks, which the browser lays out only as they come into view.
function drawListing(name, key, lines) {
  const blocks = [];
  for (let start = 0; start < lines.length; start += BLOCK) {
    const some = lines.slice(start, start + BLOCK);
    blocks.push(make("div", { style: { containIntrinsicHeight: `${some.length}lh` } }, some));
  }
  return make(name, { tabindex: 0, "data-key": key }, blocks);
}

function drawCode(stage) {
  const lines = () => listingOf(stage)?.trimEnd().split("\n").map((line, at) => drawLine("div", at + 1, line.trim())) ?? [];
  const content = () => drawListing("pre", `${stage.name} listing`, lines());
  return section(`${stage.name} code`, false, ["SPIR-V ", faint(`module ${stage.code.hash.slice(0, 8)}`)], content);
}

function drawCodeDiff(before, stage) {
  const key = `${before.module} ${stage.module}`;
  const texts = [listingOf(before), listingOf(stage)];
  if (texts.includes(null)) return null;
  if (!diffs.has(key)) diffs.set(key, diffCode(...texts));
  const lines = diffs.get(key);
  const [added, removed] = ["+", "-"].map((sign) => lines.filter((line) => line[0] === sign).length);
  if (!added && !removed) return make("p.faint", {}, "The code is the same, and only its ids differ.");
  const title = ["Code ", faint(`${count(added, "line")} added, ${number(removed)} removed`)];
  const content = () => drawListing("pre.diff", `${stage.name} differences`, [...hunks(lines, ...texts.map(numbersOfInstructions))]);
  return section(`${stage.name} diff`, true, title, content);
}

// Returns the line numbers, in the whole listing, of the lines that a diff compares.
const numbersOfInstructions = (text) => text.split("\n").flatMap((line, at) => (isInstruction(line) ? [at + 1] : []));

// Yields the lines near a change, and only counts the others. A removed line has its number in the old listing.
function* hunks(lines, oldNumbers, newNumbers) {
  const isNear = (at) => lines.slice(Math.max(at - CONTEXT, 0), at + CONTEXT + 1).some(([sign]) => sign !== " ");
  let [inOld, inNew, skipped] = [0, 0, 0];
  for (const [at, [sign, text]] of lines.entries()) {
    if (isNear(at)) yield drawLine({ "+": "ins", "-": "del", " ": "div" }[sign], sign === "-" ? oldNumbers[inOld] : newNumbers[inNew], `${sign} ${text}`);
    else skipped++;
    if (skipped && (at + 1 === lines.length || isNear(at + 1))) {
      yield make("div.line.far", {}, `⋯ ${count(skipped, "equal line")}`);
      skipped = 0;
    }
    if (sign !== "+") inOld++;
    if (sign !== "-") inNew++;
  }
}
