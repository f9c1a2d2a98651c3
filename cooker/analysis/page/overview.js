// The first page: totals, what changed, and all shaders, which the search narrows.

function drawTotals() {
  const tile = (amount, noun) => [number(amount), amount === 1 ? noun : `${noun}s`];
  const modules = new Set(data.shaders.flatMap((shader) => everyStage(shader).map((stage) => stage.code)));
  const trouble = (key, words) => {
    const amount = data.shaders.filter((shader) => everyStage(shader).some(({ gpu }) => gpu?.[key])).length;
    return amount > 0 && [number(amount), `${tile(amount, "shader")[1]} ${words}`, "bad"];
  };
  return make("div.totals", {}, tiles([
    tile(data.shaders.length, "shader"),
    tile(sum(data.shaders, sizeOf), "permutation"),
    tile(modules.size, "distinct module"),
    [number(sum([...modules], (each) => each.size)), "bytes of SPIR-V"],
    [number(data.bytes), `bytes in ${count(data.bundles, "bundle")}`],
    trouble("spills", "with spills"),
    trouble("scratch", "with scratch"),
    trouble("error", "not measured"),
  ]));
}

function drawShaders(results) {
  const largest = most(data.shaders.map((shader) => shader.footprint.stored_bytes));
  const name = ({ shader, matches }) => [
    make("a", { href: addressOf(shader, choicesFor(shader, matches)) }, breakable(shader.name)),
    everyStage(shader).some(({ gpu }) => gpu?.error) && [" ", tag("not measured", "removed")],
    [...new Set(matches)].map(({ name, kind }) => kind && make("small.faint.match", {}, `${kind} ${name}`)),
  ];
  const size = (id, title) => ({ id, title, value: ({ shader }) => shader.footprint[id] });
  const worst = (figure) => {
    const value = ({ shader }) => worstOf(everyStage(shader), figure);
    return { id: figure.key, title: figure.title, rising: figure.better > 0, value, cell: (item) => judged(figure.key, value(item)) };
  };
  const stages = ({ shader }) => [...new Set(shader.stages.map((each) => each.split(":")[0]))].join(", ");
  const columns = [
    { id: "name", title: "shader", isText: true, rising: true, value: ({ shader }) => shader.name, cell: name },
    { id: "stages", title: "stages", isText: true, rising: true, value: stages, cell: stages },
    { id: "permutations", title: "permutations", value: ({ shader }) => sizeOf(shader) },
    size("modules", "modules"),
    size("bytes", "SPIR-V bytes"),
    { ...size("stored_bytes", "stored bytes"), cell: ({ shader }) => bar(shader.footprint.stored_bytes, largest) },
    ...mainFigures(data.shaders.flatMap(everyStage)).map(worst),
  ];
  return sortedTable(results, columns, "-stored_bytes");
}

function drawChange(change) {
  const shader = shaders.get(change.shader);
  const spread = (range, better) => range && change.stages.length > 0 && [step(range[0], better), range[0] !== range[1] && [" to ", step(range[1], better)]];
  const choices = shader?.axes.map(({ name }) => [name, change.worst[name] ?? null]).filter(([, value], axis) => value !== shader.axes[axis].values[0]);
  const name = breakable(change.shader);
  return [
    change.kind === "removed" ? name : make("a", { href: addressOf(shader, choices, { old: 1, pin: null, ...without("pin.") }) }, name),
    tag(change.kind, change.kind),
    number(change.permutations),
    [
      joined([change.condition || "all", change.stages.length && `(${change.stages.join(", ")})`], " "),
      [...change.details, change.more_details && `and ${change.more_details} more`].filter(Boolean).map((line) => make("small.faint.match", {}, line)),
    ],
    spread(change.instructions, -1),
    spread(change.vgprs, -1),
    spread(change.waves, 1),
    spread(change.spills, -1),
    change.scratch?.some(Boolean) && spread(change.scratch, -1),
  ];
}

function drawChanges(results) {
  const names = new Set(results.map(({ shader }) => shader.name));
  const isFound = ({ shader }) => names.has(shader) || shader.toLowerCase().includes((state.get("q") ?? "").toLowerCase());
  const [shown, pager] = paged(data.changes.filter(isFound), "changes");
  const growth = sum(data.shaders, (each) => each.footprint.bytes) - sum(data.old.shaders, (each) => each.footprint.bytes);
  const summary = [count(sum(data.changes, (each) => each.permutations), "permutation"), " changed. SPIR-V bytes: ", step(growth)];
  return make("section", { id: "changes" },
    make("h2", {}, "Changes since ", data.old.title || "the old cook"),
    make("p.faint", {}, data.changes.length ? summary : "Nothing changed."),
    table(["shader", "change", "permutations#", "which", "instructions#", "VGPRs#", "waves#", "spills#", "scratch bytes#"], shown.map(drawChange)),
    pager,
  );
}

function drawOverview() {
  const results = searchResults();
  const unknown = state.get("shader");
  return [
    make("h1", {}, data.title || "No shaders"),
    unknown !== null && warning(`There is no shader ${unknown}.`),
    drawTotals(),
    data.old && drawChanges(results),
    make("section", { id: "shaders" },
      make("h2", {}, state.get("q") ? `${count(results.length, "shader")} with “${state.get("q")}”` : "Shaders"),
      data.gpu && make("p.faint", {}, "A GPU figure is the worst of any stage in any permutation."),
      drawShaders(results),
    ),
  ];
}
