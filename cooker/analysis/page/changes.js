// What changed since the old cook, as summary.py folded it. A `scope` there is some permutations of one shader.

const whichOf = ({ condition }) => condition || "all";

// Returns a link that compares one of the scope's permutations with its old self.
function linkToScope(scope) {
  const shader = shaders.get(scope.shader);
  const values = shader.axes.map(({ name }) => [name, scope.example[name] ?? null]);
  const choices = values.filter(([, value], axis) => value !== shader.axes[axis].values[0]);
  return make("a", { href: addressOf(shader, choices, { old: 1, pin: null, ...without("pin.") }) }, breakable(scope.shader));
}

function drawSpread(spread, better) {
  const title = spread?.values?.map(number).join(" → ");
  return spread && make("span", { title }, step(spread.least, better), spread.least !== spread.most && [" to ", step(spread.most, better)]);
}

function drawGpuOutcomes(outcomes) {
  const [shown, pager] = paged(outcomes, "gpu_changes");
  const row = (outcome) => {
    const isNew = Object.keys(outcome.new_figures).length > 0;
    const remark = outcome.setbacks.includes("error") ? tag("not measured", "removed") : isNew && tag("new", "added");
    const figure = ({ key, better }) => (key in outcome.new_figures ? number(outcome.new_figures[key]) : drawSpread(outcome.steps[key], better));
    return [linkToScope(outcome), number(outcome.permutations), whichOf(outcome), [outcome.stages.join(", "), " ", remark], ...GPU_FIGURES.map(figure)];
  };
  const heads = ["shader", "permutations#", "which", "stage", ...GPU_FIGURES.map(({ title }) => `${title}#`)];
  return outcomes.length > 0 && make("div", { id: "gpu-changes" }, make("h3", {}, "On the GPU"), pager(table(heads, shown.map(row))));
}

function drawLayoutChanges(layouts) {
  const [shown, pager] = paged(layouts, "layout_changes");
  const touched = (scope) => [linkToScope(scope), " ", faint(`${count(scope.permutations, "permutation")}: ${whichOf(scope)}`, scope.stages.length > 0 && ` · ${scope.stages.join(", ")}`)];
  const drawOne = ({ lines, scopes, index }) => make("div.layout-change", {},
    make("div.lines", {}, foldedList(`layout ${index} lines`, lines, "line", (line) => line.replaceAll(" -> ", " → "))),
    make("div.touched", {}, foldedList(`layout ${index} shaders`, scopes, "shader", touched)),
  );
  return layouts.length > 0 && make("div", { id: "layout-changes" }, make("h3", {}, "Changes of layout, and the shaders that each touches"), pager(shown.map(drawOne)));
}

function drawOutcomes(outcomes) {
  const [shown, pager] = paged(outcomes, "changes");
  const row = (outcome) => [
    outcome.kind === "removed" ? breakable(outcome.shader) : linkToScope(outcome),
    tag(outcome.kind, outcome.kind),
    number(outcome.permutations),
    whichOf(outcome),
    outcome.stages.join(", "),
    outcome.stages.length > 0 && drawSpread(outcome.instructions, -1),
  ];
  const heads = ["shader", "change", "permutations#", "which", "stages", "SPIR-V instructions#"];
  return outcomes.length > 0 && make("div", { id: "outcomes" }, make("h3", {}, "Permutations"), pager(table(heads, shown.map(row))));
}

// The search narrows the changes too. A shader that was removed can match by its name only.
function drawChanges(results) {
  const { outcomes, gpu, layouts } = data.changes;
  const names = new Set(results.map(({ shader }) => shader.name));
  const isWanted = ({ shader }) => names.has(shader) || searchWords().every((word) => shader.toLowerCase().includes(word));
  const narrowed = layouts.map((layout, index) => ({ ...layout, index, scopes: layout.scopes.filter(isWanted) }));
  const [before, now] = [data.old.shaders, data.shaders].map(spirvBytesOf);
  const totals = [count(sum(outcomes, (each) => each.permutations), "permutation"), ` changed. Bytes of SPIR-V: ${number(before)} → ${number(now)} (`, step(now - before), ")."];
  return make("section", { id: "changes" },
    make("h2", {}, "Changes since ", data.old.title || "the old cook"),
    make("p.faint", {}, outcomes.length ? totals : "Nothing changed."),
    drawGpuOutcomes(gpu.filter(isWanted)),
    drawLayoutChanges(narrowed.filter(({ scopes }) => scopes.length)),
    drawOutcomes(outcomes.filter(isWanted)),
  );
}
