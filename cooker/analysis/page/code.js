// A stage's disassembly, and its difference from another.

const CONTEXT = 3;
const chunks = new Map();
const missingChunks = new Set();
const diffs = new Map();

// Null until `loadMissingCode` has run. A view is therefore drawn twice, and shown once.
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

function drawCode(stage) {
  const text = () => listingOf(stage)?.replace(/^ +/gm, "");
  const content = () => make("pre", { tabindex: 0, "data-key": `${stage.name} listing` }, text());
  return section(`${stage.name} code`, false, ["SPIR-V ", faint(`module ${stage.code.hash.slice(0, 8)}`)], content);
}

function drawCodeDiff(before, stage) {
  const key = `${before.module} ${stage.module}`;
  const texts = [listingOf(before), listingOf(stage)];
  if (texts.includes(null)) return null;
  if (!diffs.has(key)) diffs.set(key, diffCode(...texts));
  const lines = diffs.get(key);
  const [added, removed] = ["+", "-"].map((sign) => lines.filter((line) => line[0] === sign).length);
  if (!added && !removed) return make("p.faint", {}, "The code is the same, but for its ids.");
  const title = ["Code ", faint(`${count(added, "line")} added, ${number(removed)} removed`)];
  const content = () => make("pre.diff", { tabindex: 0, "data-key": `${stage.name} differences` }, [...hunks(lines)]);
  return section(`${stage.name} diff`, true, title, content);
}

// One element for each run of lines of a kind. Those far from any change are only counted.
function* hunks(lines) {
  const isNear = (at) => lines.slice(Math.max(at - CONTEXT, 0), at + CONTEXT + 1).some(([sign]) => sign !== " ");
  const kinds = lines.map(([sign], at) => (sign === "+" ? "ins" : sign === "-" ? "del" : isNear(at) ? "span" : "far"));
  for (let start = 0, end = 0; start < lines.length; start = end) {
    while (kinds[end] === kinds[start]) end++;
    if (kinds[start] === "far") yield make("span.far", {}, `⋯ ${count(end - start, "equal line")}\n`);
    else yield make(kinds[start], {}, lines.slice(start, end).map(([sign, text]) => `${sign} ${text}\n`).join(""));
  }
}
