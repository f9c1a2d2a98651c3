// Finds shaders by any name in them.

// Each with what `kind` of thing it is, and the first `header` or the `choice` that has it.
function* namesOf(shader) {
  yield* [{ name: shader.bundle, kind: "bundle" }, ...shader.stages.map((name) => ({ name, kind: "stage" }))];
  for (const { name, values } of shader.axes) {
    yield { name, kind: "axis" };
    yield* values.map((value, at) => ({ name: `${name}=${spell(value)}`, kind: "value", choice: at > 0 && [name, value] }));
  }
  for (const header of new Set(everyStage(shader).map((stage) => stage.header))) {
    yield { name: header.entry_point, kind: "entry point" };
    for (const { name, register } of header.descriptors) yield { name: joined([name, register], " : "), kind: "resource", header };
    for (const buffer of buffersOf(header)) {
      if (!buffer.kind) yield { name: buffer.name, kind: buffer.label, header };
      for (const { name } of flattened(buffer.members)) yield { name: `${buffer.name}.${name}`, kind: "member", header };
    }
  }
}

// Its own name first, and then the shortest.
function namesIn(shader) {
  if (!shader.names) {
    const distinct = new Map();
    for (const each of namesOf(shader)) if (!distinct.has(each.name)) distinct.set(each.name, each);
    const sorted = [{ name: shader.name }, ...[...distinct.values()].sort((a, b) => a.name.length - b.name.length)];
    shader.names = sorted.map((each) => ({ ...each, lower: each.name.toLowerCase() }));
  }
  return shader.names;
}

// The shaders that have a name for each word of the search, with those `matches`.
function searchResults() {
  const search = (state.get("q") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const matchesIn = (shader) => search.map((word) => namesIn(shader).find(({ lower }) => lower.includes(word)));
  return data.shaders.map((shader) => ({ shader, matches: matchesIn(shader) })).filter(({ matches }) => matches.every(Boolean));
}

// Those of a permutation that shows what was found.
function choicesFor(shader, matches) {
  const { header } = matches.find((each) => each.header) ?? {};
  const variant = header && Math.floor(everyStage(shader).findIndex((stage) => stage.header === header) / shader.stages.length);
  const first = header ? choicesOf({ shader, index: shader.variant_of.indexOf(variant) }) : [];
  return [...first, ...matches.map((each) => each.choice).filter(Boolean)];
}
