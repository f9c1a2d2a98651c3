// All permutations of a shader, as one table.

// Returns the values that the filter allows for each axis, and the words that it cannot read. A word is AXIS=VALUE,
// or an axis's name for any value but its default.
function readFilter(shader) {
  const allowed = [];
  const unknown = [];
  const spelt = (value) => spell(value).toLowerCase();
  for (const word of (state.get("filter") ?? "").toLowerCase().replace(/\s*([=|])\s*/g, "$1").split(/[\s,]+/).filter(Boolean)) {
    const [name, text] = word.split(/=(.*)/);
    const begun = shader.axes.filter((each) => each.name.toLowerCase().startsWith(name));
    const axis = begun.length === 1 ? begun[0] : begun.find((each) => each.name.length === name.length);
    const wanted = (text ?? "").split("|").filter(Boolean).map((each) => (each === "true" ? "1" : each === "false" ? "0" : each));
    if (!axis || !wanted.every((each) => axis.values.map(spelt).includes(each))) unknown.push(word);
    else allowed.push([shader.axes.indexOf(axis), axis.values.map((value, at) => (wanted.length ? wanted.includes(spelt(value)) : at > 0))]);
  }
  return { allowed, unknown };
}

function drawList(shader) {
  const { allowed, unknown } = readFilter(shader);
  const indices = [...shader.variant_of.keys()].filter((index) => allowed.every(([axis, values]) => values[valueOf(shader, index, axis)]));
  const name = (index) => {
    const choices = choicesOf({ shader, index });
    return make("a", { href: addressOf(shader, choices) }, spellChoices(choices));
  };
  const figure = (at, { key, title, better }, source) => {
    const values = shader.variants.map((variant) => stagesIn(shader, variant)[at][source]?.[key]);
    const value = (index) => values[shader.variant_of[index]];
    const head = [make("small.match", {}, shader.stages[at]), title];
    return { id: `${shader.stages[at]} ${source} ${key}`, title: head, rising: better > 0, value, cell: (index) => judged(key, value(index)) };
  };
  const ofStage = (stage, at) => [
    ...(data.gpu ? SPIRV_FIGURES.slice(0, 1) : SPIRV_FIGURES).map((each) => figure(at, each, "code")),
    ...mainFigures(everyStage(shader).filter(({ name }) => name === stage)).map((each) => figure(at, each, "gpu")),
  ];
  const columns = [
    { id: "order", title: "where it differs from the defaults", isText: true, rising: true, value: (index) => index, cell: name },
    ...shader.stages.flatMap(ofStage),
  ];
  const oninput = ({ target }) => amend({ filter: target.value || null, page: null });
  const example = shader.axes.slice(0, 2).map(({ name, values }) => `${name}=${spell(values.at(-1))}`).join(" ");
  return make("section", { id: "list" },
    shader.axes.length > 0 && make("p.filter", {},
      make("input", { id: "filter", type: "search", "aria-label": "Filter", placeholder: `Filter, as in ${example}`, value: state.get("filter"), oninput, "data-key": "filter" }),
      faint(`${number(indices.length)} of ${count(sizeOf(shader), "permutation")}`),
    ),
    unknown.length > 0 && warning(`Left out, as no one axis or value matches: ${unknown.join(", ")}.`),
    sortedTable(indices, columns, "order"),
  );
}

// Returns the permutation whose worst stage has the most scratch, or else the most spills, the fewest waves,
// the most VGPRs or the most instructions.
function costliestOf(shader) {
  const weight = ({ gpu, code }) => (gpu ? [gpu.scratch, gpu.spills, -gpu.waves, gpu.vgprs, gpu.instructions, gpu.code_size] : [code.instructions]).map((each) => each || 0);
  const exceeds = (one, other) => one.map((each, at) => each - other[at]).find(Boolean) > 0;
  const weights = everyStage(shader).map(weight);
  const heaviest = weights.reduce((best, each, at) => (exceeds(each, weights[best]) ? at : best), 0);
  return { shader, index: shader.variant_of.indexOf(Math.floor(heaviest / shader.stages.length)) };
}
