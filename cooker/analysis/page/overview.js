// The first page: totals, what changed, and all shaders, which the search narrows.

function drawTotals() {
  const tile = (amount, noun) => [number(amount), amount === 1 ? noun : `${noun}s`];
  const trouble = (key, words) => {
    const amount = data.shaders.filter((shader) => everyStage(shader).some(({ gpu }) => gpu?.[key])).length;
    return amount > 0 && [number(amount), `${tile(amount, "shader")[1]} ${words}`, "bad"];
  };
  return make("div.totals", {}, tiles([
    tile(data.shaders.length, "shader"),
    tile(sum(data.shaders, sizeOf), "permutation"),
    tile(modulesOf(data.shaders).length, "distinct module"),
    [number(spirvBytesOf(data.shaders)), "bytes of SPIR-V"],
    [number(data.bytes), `bytes in ${count(data.bundles, "bundle")}`],
    trouble("spills", "with spills"),
    trouble("scratch", "with scratch"),
    trouble("error", "not measured"),
  ]));
}

function drawShaders(results, isSearching) {
  const largest = most(data.shaders.map((shader) => shader.footprint.stored_bytes));
  const name = ({ shader, matches }) => [
    make("a", { href: addressOfMatches(shader, matches) }, breakable(shader.name)),
    everyStage(shader).some(({ gpu }) => gpu?.error) && [" ", tag("not measured", "removed")],
    [...new Set(matches.map(({ name, kind }) => kind && `${kind} ${name}`))].map((reason) => reason && make("small.faint.match", {}, reason)),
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
  return sortedTable(results, columns, isSearching ? "" : "-stored_bytes");
}

function drawOverview() {
  const results = searchResults();
  const unknown = state.get("shader");
  const isSearching = searchWords().length > 0;
  const repeated = sum(data.shaders, (shader) => shader.footprint.bytes) - spirvBytesOf(data.shaders);
  const listing = make("section", { id: "shaders" },
    make("h2", {}, isSearching ? `${count(results.length, "shader")} with “${state.get("q")}”` : "Shaders"),
    data.gpu && make("p.faint", {}, "A GPU figure is the worst of any stage in any permutation."),
    repeated > 0 && make("p.faint", {}, `A module that several shaders share counts in each of their rows, so all rows add up to ${count(repeated, "byte")} of SPIR-V more than the total.`),
    drawShaders(results, isSearching),
  );
  const changes = data.old && drawChanges(results);
  return [
    make("h1", {}, data.title || "No shaders"),
    unknown !== null && warning(`There is no shader ${unknown}.`),
    drawTotals(),
    isSearching ? [listing, changes] : [changes, listing],
  ];
}
