// What each axis of a shader costs, and where a GPU's occupancy drops.

function drawCliff(shader, cliff) {
  const deed = {
    occupancy: `drops to ${count(cliff.value, "wave")}`,
    spills: `spills up to ${count(cliff.value, "register")}`,
    scratch: `needs up to ${count(cliff.value, "byte")} of scratch`,
  }[cliff.kind];
  const link = (combination) => make("a", { href: addressOf(shader, Object.entries(combination)) }, spellChoices(Object.entries(combination)));
  const key = `cliff ${cliff.stage} ${cliff.kind} ${cliff.value}`;
  const title = [
    make(cliff.kind === "occupancy" ? "span" : "span.bad", {}, `${cliff.stage} ${deed} `),
    faint(joined([count(cliff.permutations, "permutation"), cliff.vgprs && `up to ${cliff.vgprs} VGPRs`, cliff.lds && `${number(cliff.lds)} bytes of LDS`, `begins at ${count(cliff.combinations.length, "combination")}`])),
  ];
  return section(key, true, title, () => foldedList(`${key} more`, cliff.combinations, "combination", link));
}

function drawCosts(shader) {
  if (!shader.axes.length) return make("p.faint", {}, "This shader has no axes.");
  const costs = shader.costs.toSorted((a, b) => b.stored_bytes - a.stored_bytes);
  const axis = (cost) => [[cost.axis, " ", cost.specialized && tag("specialized")], cost.changes, number(cost.modules), number(cost.bytes), bar(cost.stored_bytes, costs[0].stored_bytes)];
  const effects = costs.flatMap((cost) => cost.effects.map((effect) => ({ ...effect, name: `${cost.axis}=${spell(effect.value)}` })));
  const mean = (id, title, value, better) => ({ id, title, value, rising: better > 0, cell: (effect) => step(value(effect), better) });
  const text = (id, title) => ({ id, title, isText: true, rising: true, value: (effect) => effect[id], cell: (effect) => effect[id] });
  const columns = [
    text("name", "value"),
    text("stage", "stage"),
    mean("instructions", "instructions", (effect) => effect.instructions, -1),
    mean("samples", "texture samples", (effect) => effect.samples, -1),
    ...mainFigures(effects).map(({ key, title, better }) => mean(`gpu ${key}`, title, (effect) => effect.gpu?.[key], better)),
  ];
  const level = everyStage(shader).some(({ gpu }) => gpu?.waves) ? "No combination lowers the occupancy or spills." : "No occupancy was measured.";
  return [
    costs.map((cost) => cost.warning && warning(`${cost.warning}.`)),
    data.gpu && make("section", { id: "cliffs" },
      make("h2", {}, "Where occupancy drops"),
      make("p.faint", {}, shader.cliffs.length ? "Set any one axis of a combination back to its default, and the stage fares better." : level),
      shader.cliffs.map((cliff) => drawCliff(shader, cliff)),
    ),
    make("section", { id: "costs" },
      make("h2", {}, "What each axis costs"),
      make("p.faint", {}, "What would go if the axis were fixed at its default. Axes multiply, so these overlap."),
      table(["axis", "changes", "modules#", "SPIR-V bytes#", "stored bytes#"], costs.map(axis)),
    ),
    effects.length > 0 && make("section", { id: "effects" },
      make("h2", {}, "What each value adds"),
      make("p.faint", {}, "Against the axis's default, on average."),
      sortedTable(effects, columns, ""),
    ),
  ];
}
