// All permutations of a shader, as one table.

// A word is AXIS=VALUE, or an axis's name for any value but its default. It gives what each axis may be.
function readFilter(shader) {
  const allowed = [];
  const unknown = [];
  for (const word of (state.get("filter") ?? "").toLowerCase().split(/[\s,]+/).filter(Boolean)) {
    const [name, wanted] = word.split(/=(.*)/);
    const exact = shader.axes.findIndex((each) => each.name.toLowerCase() === name);
    const axis = exact >= 0 ? exact : shader.axes.findIndex((each) => each.name.toLowerCase().startsWith(name));
    const values = shader.axes[axis]?.values.map((value, at) => (wanted ? wanted.split("|").includes(spell(value).toLowerCase()) : at > 0));
    if (values?.includes(true)) allowed.push([axis, values]);
    else unknown.push(word);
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
  const ofStage = (_, at) => [
    ...(data.gpu ? SPIRV_FIGURES.slice(0, 1) : SPIRV_FIGURES).map((each) => figure(at, each, "code")),
    ...MAIN_FIGURES.map((each) => figure(at, each, "gpu")),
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
    unknown.length > 0 && warning(`No axis or value matches ${unknown.join(", ")}.`),
    sortedTable(indices, columns, "order"),
  );
}

// The one whose worst stage has the most spills, or else the fewest waves, the most VGPRs or the most instructions.
function costliestOf(shader) {
  const weight = ({ gpu, code }) => (gpu ? [gpu.spills, -gpu.waves, gpu.vgprs, gpu.instructions, gpu.code_size] : [code.instructions]).map((each) => each || 0);
  const exceeds = (one, other) => one.map((each, at) => each - other[at]).find(Boolean) > 0;
  const weights = everyStage(shader).map(weight);
  const heaviest = weights.reduce((best, each, at) => (exceeds(each, weights[best]) ? at : best), 0);
  return { shader, index: shader.variant_of.indexOf(Math.floor(heaviest / shader.stages.length)) };
}
