// Finds shaders by any name in them.

// Yields each name with the `kind` of thing that it names. An axis value has the `choice` that selects it. Something
// in a stage has that `stage`, the `target` to mark there, and the `buffer` to open for it.
function* namesOf(shader) {
  yield* [{ name: shader.bundle, kind: "bundle" }, ...shader.stages.map((name) => ({ name, kind: "stage", target: name }))];
  for (const { name, values } of shader.axes) {
    yield { name, kind: "axis" };
    yield* values.map((value, at) => ({ name: `${name}=${spell(value)}`, kind: "value", choice: at > 0 && [name, value] }));
  }
  const seen = new Set();
  for (const stage of everyStage(shader)) {
    const { header } = stage;
    if (seen.has(header)) continue;
    seen.add(header);
    yield { name: header.entry_point, kind: "entry point", target: stage.name };
    for (const { name, register } of header.descriptors) yield { name: joined([name, register], " : "), kind: "resource", stage, target: name };
    for (const buffer of buffersOf(header)) {
      if (!buffer.kind) yield { name: buffer.name, kind: buffer.label, stage, target: buffer.name, buffer };
      for (const member of flattened(buffer.members)) {
        const name = `${buffer.name}.${member.name}`;
        yield { name, kind: "member", stage, target: name, buffer, isUsed: member.used };
      }
    }
  }
}

// Returns each distinct name once, the shortest first. A member stands for a stage that uses it, if any does.
function namesIn(shader) {
  if (!shader.names) {
    const distinct = new Map();
    for (const each of namesOf(shader)) {
      if (!distinct.has(each.name) || (each.isUsed && !distinct.get(each.name).isUsed)) distinct.set(each.name, each);
    }
    const sorted = [{ name: shader.name }, ...[...distinct.values()].sort((a, b) => a.name.length - b.name.length)];
    shader.names = sorted.map((each) => ({ ...each, lower: each.name.toLowerCase() }));
  }
  return shader.names;
}

const searchWords = () => (state.get("q") ?? "").toLowerCase().split(/\s+/).filter(Boolean);

// Returns how far a name that contains the word is from being that word. The shader's own name beats any name inside it.
function distanceOf({ lower, kind }, word) {
  const parts = lower.split(/[./=: ]+/);
  const distance = lower === word ? 0 : parts.includes(word) ? 1 : parts.some((part) => part.startsWith(word)) ? 2 : 3;
  return kind ? 4 + distance : distance;
}

function closestName(shader, word) {
  const candidates = namesIn(shader).filter(({ lower }) => lower.includes(word)).map((each) => ({ ...each, distance: distanceOf(each, word) }));
  return candidates.reduce((best, each) => (each.distance < best.distance ? each : best), candidates[0]);
}

// Returns the shaders that have a name for each word of the search, with those `matches`. The closest come first,
// and the largest among equals.
function searchResults() {
  const wanted = searchWords();
  const results = data.shaders.map((shader) => ({ shader, matches: wanted.map((word) => closestName(shader, word)) }));
  const distance = ({ shader, matches }) => (shader.name === state.get("q")?.trim() ? -1 : sum(matches, (each) => each.distance));
  const size = ({ shader }) => shader.footprint.stored_bytes;
  return results.filter(({ matches }) => matches.every(Boolean)).sort((a, b) => distance(a) - distance(b) || size(b) - size(a));
}

// Returns the address of a permutation that has the matches, with their buffers open and the matches marked.
function addressOfMatches(shader, matches) {
  const { stage } = matches.find((each) => each.stage) ?? {};
  const variant = stage && Math.floor(everyStage(shader).indexOf(stage) / shader.stages.length);
  const first = stage ? choicesOf({ shader, index: shader.variant_of.indexOf(variant) }) : [];
  const choices = new Map([...first, ...matches.map((each) => each.choice).filter(Boolean)]);
  const opened = matches.filter((each) => each.buffer).map((each) => sectionKeyOf(each.stage, each.buffer));
  const toggled = [...new Set([...state.getAll("toggled"), ...opened])];
  return addressOf(shader, [...choices], { toggled, mark: matches.map((each) => each.target) });
}

// Highlights `content` if the search that led here matched `target`.
const markable = (target, content) => (state.getAll("mark").includes(target) ? make("mark", {}, content) : content);
