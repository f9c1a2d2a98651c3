// The card of what belongs to no one stage: sets, root parameters, groups and specialized axes.

let shadersBySet = null;

// Returns the names of the shaders in which some set has this layout.
function shadersWith(digest) {
  if (!shadersBySet) {
    shadersBySet = new Map();
    for (const shader of data.shaders) {
      for (const each of new Set(shader.variants.flatMap(({ pipeline }) => data.pipelines[pipeline].digests))) {
        if (!shadersBySet.has(each)) shadersBySet.set(each, []);
        shadersBySet.get(each).push(shader.name);
      }
    }
  }
  return shadersBySet.get(digest);
}

function drawSet(permutation, set) {
  const { layout, digests, root_parameters } = pipelineOf(permutation);
  const bindings = layout.filter((each) => each.set === set);
  const descriptors = stagesOf(permutation).flatMap(({ header }) => header.descriptors.filter((each) => each.set === set));
  const row = (each) => {
    const users = [...new Set(descriptors.filter(({ binding }) => binding === each.binding).map(({ name }) => name))];
    const name = users.length ? breakable(users.join(", ")) : faint(each.name, " (unused)");
    return [each.binding, name, registerOf(each), words(each.descriptor_type) + lengthOf(each), stagesInWords(each.stages), remarksOn(each)];
  };
  const isShared = !root_parameters && bindings.every((each) => each.name);
  const others = shadersWith(digests[set]).length - 1;
  const facts = joined([count(bindings.length, "binding"), `digest ${digests[set]}`, others && `the same layout in ${count(others, "other shader")}`]);
  const content = () => table(["binding#", "name", "register", "type", "stages", "remarks"], bindings.map(row));
  return bindings.length > 0 && section(`set ${set}`, isShared, [`Set ${set} `, isShared && tag("shared set"), " ", faint(facts)], content);
}

function drawPipeline(permutation, other) {
  const { digests, push_range, root_parameters = [], groups = [], requires } = pipelineOf(permutation);
  const parts = [
    other && drawDifferences(factsOfPipeline(other), factsOfPipeline(permutation)),
    ...digests.map((_, set) => drawSet(permutation, set)),
    push_range && make("p", {}, faint("push constants: "), `${count(push_range.size, "byte")}, for ${stagesInWords(push_range.stages)}`),
    requires && make("p", {}, faint("requires: "), requires.join(", ")),
    table(["root parameter#", "kind", "register", "place", "stages"], root_parameters.map((each, at) => [at, each.kind, registerOf(each), placeOf(each), stagesInWords(each.stages)])),
    table(["group#", "kind", "name", "stages", "record bytes#"], groups.map((each, at) => [at, each.kind, each.name, stagesOfGroup(permutation.shader, each), each.record_size])),
    table(["specialized axis", "type", "constant id#", "value"], constantsOf(permutation)),
  ].filter(Boolean);
  return parts.length > 0 && make("article.pipeline", {}, make("h2", {}, "pipeline"), parts);
}
