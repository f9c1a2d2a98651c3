// What report_data.py wrote, and lookups in it. A permutation is { shader, index }.

const packs = document.querySelectorAll('script[type="text/plain"]');

async function unpack(index) {
  const text = atob(packs[index].textContent);
  const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

const data = await unpack(0);
const byName = (list) => new Map(list.map((shader) => [shader.name, shader]));
const shaders = byName(data.shaders);
const oldShaders = byName(data.old?.shaders ?? []);

const sizeOf = (shader) => shader.variant_of.length;
const variantOf = ({ shader, index }) => shader.variants[shader.variant_of[index]];
const pipelineOf = (permutation) => data.pipelines[variantOf(permutation).pipeline];
const valueOf = (shader, index, axis) => shader.rows[index * shader.axes.length + axis];
const rowOf = ({ shader, index }) => shader.axes.map((_, axis) => valueOf(shader, index, axis));

function stagesIn(shader, variant) {
  return variant.stages.map(([module, header, cost], at) => ({
    name: shader.stages[at],
    module,
    code: data.modules[module],
    header: data.headers[header],
    gpu: data.costs[cost],
  }));
}

const stagesOf = (permutation) => stagesIn(permutation.shader, variantOf(permutation));
const everyStage = (shader) => (shader.everyStage ??= shader.variants.flatMap((each) => stagesIn(shader, each)));

// These two count a module once, however many of the shaders share it.
const modulesOf = (list) => [...new Set(list.flatMap((shader) => everyStage(shader).map((stage) => stage.code)))];
const spirvBytesOf = (list) => sum(modulesOf(list), (each) => each.size);

// Returns the values that are not defaults, as [axis, value].
function choicesOf(permutation) {
  const { axes } = permutation.shader;
  return rowOf(permutation).flatMap((value, axis) => (value ? [[axes[axis].name, axes[axis].values[value]]] : []));
}

const spellChoices = (choices) => choices.map(([axis, value]) => `${axis}=${spell(value)}`).join(" ") || "the defaults";

// Returns the index of the permutation with this row, or -1. Rows are sorted.
function findRow(shader, row) {
  let [low, high] = [0, sizeOf(shader)];
  while (low < high) {
    const middle = (low + high) >> 1;
    const axis = row.findIndex((value, at) => value !== valueOf(shader, middle, at));
    if (axis < 0) return middle;
    if (valueOf(shader, middle, axis) < row[axis]) low = middle + 1;
    else high = middle;
  }
  return -1;
}

// Returns the permutation that differs from the row in the fewest axes, and if possible not in the axis `kept`.
function nearest(shader, row, kept) {
  let best = findRow(shader, row);
  for (let index = 0, shortest = best < 0 ? Infinity : 0; index < sizeOf(shader) && shortest; index++) {
    let distance = 0;
    for (let axis = 0; axis < row.length; axis++) {
      if (valueOf(shader, index, axis) !== row[axis]) distance += axis === kept ? row.length : 1;
    }
    if (distance < shortest) [best, shortest] = [index, distance];
  }
  return { shader, index: best };
}

// Returns the same permutation in the old cook, or null if that lacks it.
function earlier({ shader, index }) {
  const before = shader.before[index];
  return isShown(before) ? { shader: oldShaders.get(shader.name), index: before } : null;
}

// The figures of a driver. `better` is 1 where more is better.
const GPU_FIGURES = [
  { key: "vgprs", title: "VGPRs", better: -1 },
  { key: "waves", title: "waves", better: 1 },
  { key: "spills", title: "spills", better: -1 },
  { key: "instructions", title: "GPU instructions", better: -1 },
  { key: "lds", title: "LDS bytes", better: -1 },
  { key: "scratch", title: "scratch bytes", better: -1 },
  { key: "code_size", title: "code bytes", better: -1 },
].filter(({ key }) => data.costs.some((cost) => key in cost));
const isRare = (key) => key === "lds" || key === "scratch"; // most stages have none
const mainFigures = (stages) => GPU_FIGURES.filter(({ key }) => key !== "code_size" && (!isRare(key) || stages.some(({ gpu }) => gpu?.[key])));
const FULL_OCCUPANCY = most(data.costs.map((cost) => cost.waves));

const worstOf = (stages, { key, better }) => (better > 0 ? least : most)(stages.map((stage) => stage.gpu?.[key]));

// Returns "bad" or "poor" for a figure that deserves a look, and otherwise false.
function verdict(key, value) {
  if (key === "spills" || key === "scratch") return value > 0 && "bad";
  return key === "waves" && value < FULL_OCCUPANCY && (value * 2 < FULL_OCCUPANCY ? "bad" : "poor");
}

const judged = (key, value) => make(`span.${verdict(key, value) || "plain"}`, {}, number(value));
