// The card of one stage, by itself or against the same stage of another permutation.

const SPIRV_FIGURES = [
  { key: "size", title: "SPIR-V bytes", better: -1 },
  { key: "instructions", title: "instructions", better: -1 },
  { key: "samples", title: "texture samples", better: -1 },
];

function drawFigures(figures, now, before) {
  const tile = ({ key, title, better }) => {
    const difference = now[key] - before?.[key];
    const value = [number(now[key]), difference ? [" ", make("small", { title: `was ${number(before[key])}` }, step(difference, better))] : null];
    const isDull = isRare(key) && !now[key] && !difference;
    return isShown(now[key]) && !isDull && [value, title, verdict(key, now[key])];
  };
  return tiles(figures.map(tile));
}

function drawGpuCost({ name, gpu }, before) {
  if (gpu.error) return warning(`No GPU cost: ${gpu.error}.`);
  const statistics = () => table(["statistic", "value#"], Object.entries(gpu.statistics ?? {}).map(([key, value]) => [key, number(value)]));
  return [
    drawFigures(GPU_FIGURES, gpu, before?.gpu),
    gpu.merged && make("p.faint", {}, `The GPU's figures are those of one program for ${gpu.merged.join(" + ")}.`),
    section(`${name} statistics`, false, ["All that the driver reports ", faint(gpu.wave_size && `wave size ${gpu.wave_size}`)], statistics),
  ];
}

function drawComparison(before, stage) {
  const differences = drawDifferences(factsOfHeader(before.header), factsOfHeader(stage.header));
  if (before.module === stage.module) return [differences, make("p.faint", {}, "The SPIR-V is the same.")];
  return [differences || make("p.faint", {}, "The interface is the same."), drawCodeDiff(before, stage)];
}

function drawInterface({ name, header }) {
  const sides = ["inputs", "outputs"].map((side) => [side, interfaceOf(header, side)]);
  const rows = sides.flatMap(([side, listed]) => listed.map(([what, how]) => [side.slice(0, -4), what, how]));
  const unused = new Set(header.vertex_attributes?.filter((each) => !each.used).map((each) => each.semantic));
  const marked = (side, what) => (side === "inputs" && unused.has(what) ? `${what} (unused)` : what);
  const summary = sides.map(([side, listed]) => make("p", {}, faint(`${side}: `), joined(listed.map(([what]) => marked(side, what))) || "none"));
  return rows.length > 0 && [summary, section(`${name} interface`, false, "Locations and formats", () => table(["", "name", "what"], rows))];
}

// `before` is undefined with nothing to compare, and null if the other permutation lacks this stage.
function drawStage(stage, before) {
  const { name, header } = stage;
  const descriptor = (each) => [each.set, each.binding, registerOf(each), markable(each.name, breakable(each.name + lengthOf(each))), make("span", { title: words(each.descriptor_type) }, kindOf(each))];
  return make("article", { "data-stage": name },
    make("h2", {}, markable(name, name), " ", faint(header.entry_point), " ", before === null && tag("added", "added")),
    drawFigures(SPIRV_FIGURES, stage.code, before?.code),
    stage.gpu && drawGpuCost(stage, before),
    before && make("div.comparison", {}, drawComparison(before, stage)),
    table(["set#", "binding#", "register", "resource", "kind"], header.descriptors.map(descriptor)),
    buffersOf(header).map((buffer) => drawBuffer(stage, buffer)),
    make("div.properties", {}, propertiesOf(header).map(([what, value]) => make("p", {}, faint(`${what}: `), value)), drawInterface(stage)),
    drawCode(stage),
  );
}
