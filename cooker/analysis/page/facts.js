// A header and a pipeline in words, which serve both to show one and to compare two.

const registerOf = ({ register, space }) => joined([register, space && `space${space}`]);
const lengthOf = (each) => (each.count === 1 ? "" : `[${each.count || ""}]`);
const stagesInWords = (stages) => (stages.length === 14 ? "all stages" : stages.join(", "));

// Returns the descriptor's type, much as HLSL spells it.
function kindOf(descriptor) {
  const { kind, writable, arrayed, multisampled, sampled_type, struct, format, sampler } = descriptor;
  const texture = kind.match(/^texture_(.*)/)?.[1];
  const shape = texture && `Texture${texture === "cube" ? "Cube" : texture.toUpperCase()}${multisampled ? "MS" : ""}${arrayed ? "Array" : ""}`;
  const name = shape ?? { structured_buffer: "StructuredBuffer", byte_address_buffer: "ByteAddressBuffer", texel_buffer: "Buffer" }[kind];
  const element = sampled_type ? ` of ${sampled_type}` : kind === "structured_buffer" && struct ? `<${struct}>` : "";
  const spelt = name ? `${writable ? "RW" : ""}${name}${element}` : words(kind);
  return joined([spelt, format, sampler && `with ${sampler}`, descriptor.immutable && "immutable"]);
}

// Returns the inputs or the outputs, each as [name, what it is]. A vertex stage lists all the attributes that it declares.
function interfaceOf(header, side) {
  const varying = (each) => [each.semantic, joined([`location ${each.location}`, each.format, each.patch && "patch", each.index && "second source", each.stream && `stream ${each.stream}`])];
  const attribute = (each) => [each.semantic, joined([`location ${each.location}`, each.format, `offset ${each.offset}`, each.used ? "used" : "unused"])];
  const located = (side === "inputs" && header.vertex_attributes?.map(attribute)) || header[side].map(varying);
  return [...located, ...header[`builtin_${side}`].map((name) => [name, "built-in"])];
}

// Returns the header's other facts, each as [name, value].
function propertiesOf(header) {
  const bytes = (size) => size && count(size, "byte");
  const constant = (each) => [`specialization constant ${each.name || each.id}`, `${each.type}, id ${each.id}, default ${each.default}`];
  const captured = (each) => [`stream output ${each.buffer}`, `stride ${each.stride}: ${joined(each.captures.map((at) => `${at.semantic} at ${at.offset}`))}`];
  return [
    ["vertex stride", bytes(header.vertex_stride)],
    ["workgroup size", header.workgroup_size?.join(" × ")],
    ["groupshared memory", bytes(header.shared_memory)],
    ["wave size", header.wave_size],
    ["patch control points", header.patch_control_points],
    ["input primitive", header.input_primitive],
    ["output vertices", header.output_vertices],
    ["output primitives", header.output_primitives],
    ["payload", bytes(header.payload_size)],
    ["hit attributes", bytes(header.attribute_size)],
    ["callable data", bytes(header.callable_data_size)],
    ...header.specialization_constants.map(constant),
    ...(header.stream_output ?? []).map(captured),
    ["requires", joined([`Vulkan ${header.vulkan}`, ...header.requires])],
  ].filter(([, value]) => value);
}

function* factsOfHeader(header) {
  for (const each of header.descriptors) {
    yield [each.name, joined([kindOf(each) + lengthOf(each), registerOf(each), `set ${each.set}`, `binding ${each.binding}`, each.size && count(each.size, "byte"), each.stride && `stride ${each.stride}`])];
  }
  for (const buffer of buffersOf(header)) {
    if (!buffer.kind) yield [buffer.name, `${buffer.label}, ${count(buffer.size, "byte")}`];
    for (const each of flattened(buffer.members)) {
      yield [`${buffer.name}.${each.name}`, joined([typeOf(each), `offset ${each.offset}`, each.used ? "used" : "unused"])];
    }
  }
  for (const side of ["input", "output"]) yield* interfaceOf(header, `${side}s`).map(([name, what]) => [`${side} ${name}`, what]);
  yield* propertiesOf(header);
}

function remarksOn(binding) {
  const types = binding.mutable_types && `any of ${binding.mutable_types.map(words).join(", ")}`;
  const parameter = isShown(binding.root_parameter) && `root parameter ${binding.root_parameter}`;
  return joined([parameter, binding.sampler && "immutable sampler", types, ...(binding.flags ?? []).map(words)]);
}

function placeOf({ set, binding, size, offset }) {
  return isShown(set) ? joined([`set ${set}`, isShown(binding) && `binding ${binding}`]) : `${count(size, "byte")} at ${offset}`;
}

const stagesOfGroup = (shader, group) => joined(["general", "closesthit", "anyhit", "intersection"].map((role) => shader.stages[group[role]]));

// Returns the specialized axes, each as [axis, type, id, value].
function constantsOf(permutation) {
  const { axes, specialized } = permutation.shader;
  return specialized.map(({ axis, type, id }) => [axes[axis].name, type, id, spell(axes[axis].values[rowOf(permutation)[axis]])]);
}

function* factsOfPipeline(permutation) {
  const { layout, push_range, root_parameters = [], groups = [] } = pipelineOf(permutation);
  for (const each of layout) {
    yield [placeOf(each), joined([words(each.descriptor_type) + lengthOf(each), stagesInWords(each.stages), remarksOn(each)])];
  }
  if (push_range) yield ["push constants", `${count(push_range.size, "byte")}, ${stagesInWords(push_range.stages)}`];
  yield* root_parameters.map((each, at) => [`root parameter ${at}`, `${each.kind}, ${placeOf(each)}`]);
  yield* groups.map((each, at) => [`group ${at}`, `${each.name}: ${stagesOfGroup(permutation.shader, each)}`]);
  yield* constantsOf(permutation).map(([axis, type, id, value]) => [`specialized ${axis}`, `${type} constant ${id} is ${value}`]);
}

// Draws the facts that come, go or change. The members of a buffer that comes or goes are left out.
function drawDifferences(oldFacts, newFacts) {
  const [olds, news] = [new Map(oldFacts), new Map(newFacts)];
  const only = (these, those) => [...these].filter(([name]) => {
    const parent = name.replace(/(\[0\])*\.[^.]*$/, "");
    return !those.has(name) && (parent === name || !these.has(parent) || those.has(parent));
  });
  const changed = [...news].filter(([name, what]) => olds.has(name) && olds.get(name) !== what);
  const rows = [
    ...only(news, olds).map(([name, what]) => [tag("added", "added"), name, what]),
    ...only(olds, news).map(([name, what]) => [tag("removed", "removed"), name, what]),
    ...changed.map(([name, what]) => [tag("changed"), name, drawChangedFact(olds.get(name), what)]),
  ];
  return rows.length > 0 && make("div.differences", {}, table(["", "what", "how"], rows));
}

// Draws only the parts that differ, unless that would leave one side empty.
function drawChangedFact(before, now) {
  const own = (text, other) => String(text).split(", ").filter((part) => !String(other).split(", ").includes(part)).join(", ");
  const [gone, come] = [own(before, now), own(now, before)];
  return gone && come ? [faint(gone, " → "), come] : [faint(before, " → "), now];
}
