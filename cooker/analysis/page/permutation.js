// One permutation: the picker, what it is compared with, and its cards.

function drawPicker(permutation) {
  const { shader } = permutation;
  const row = rowOf(permutation);
  const select = ({ name, values }, axis) => {
    const option = (value, at) => {
      const exists = findRow(shader, row.with(axis, at)) >= 0;
      return make("option", { value: value ?? "", selected: at === row[axis] && "" }, spell(value), !exists && " (not with these)");
    };
    const onchange = ({ target }) => {
      const choices = choicesOf(permutation).filter(([each]) => each !== name);
      if (target.selectedIndex) choices.push([name, values[target.selectedIndex]]);
      location.hash = addressOf(shader, choices, { changed: findRow(shader, row.with(axis, target.selectedIndex)) < 0 ? name : null });
    };
    const isSpecialized = shader.specialized.some((each) => each.axis === axis);
    return make(row[axis] ? "label.chosen" : "label", {},
      make("span", {}, name, isSpecialized && [" ", tag("specialized")]),
      make("select", { name, onchange, "data-key": `axis ${name}` }, values.map(option)),
    );
  };
  return shader.axes.length > 0 && make("div", { id: "picker" }, shader.axes.map(select));
}

// Returns the permutation that the address names to compare with, and its `title`, or null if there is none.
function counterpartOf(permutation) {
  if (state.has("old") && data.old) {
    const before = earlier(permutation);
    return before && { ...before, title: `the same in ${data.old.title}`, notes: [] };
  }
  const shader = shaders.get(state.get("pin"));
  const pinned = shader && sizeOf(shader) > 0 && readPermutation(shader, "pin.");
  return pinned ? { ...pinned, title: `${shader.name} with ${spellChoices(choicesOf(pinned))}` } : null;
}

function drawPin(permutation, other) {
  const action = (text, isPossible, changes) => button(text, text, isPossible && address(changes));
  const unpinned = { old: null, pin: null, ...without("pin.") };
  const pinned = { ...unpinned, pin: permutation.shader.name, ...keysOf(choicesOf(permutation), "pin.") };
  const isPinned = other?.shader === permutation.shader && other.index === permutation.index;
  const isAgainstOld = state.has("old") && data.old !== null;
  let status = faint("Pin this permutation, and then choose another, or another shader, to compare them.");
  if (isPinned) status = "Pinned. Now choose another permutation, or another shader.";
  else if (other) status = ["Compared with ", make("strong", {}, other.title)];
  else if (isAgainstOld) status = `${data.old.title} does not have this permutation.`;
  return make(other || isAgainstOld ? "div.comparing" : "div", { id: "pin" },
    action("Pin", !isPinned, pinned),
    data.old && action("Compare with the old cook", !isAgainstOld, { ...unpinned, old: 1 }),
    action("Stop comparing", other || isAgainstOld, unpinned),
    make("span", { role: "status" }, status),
  );
}

function drawPermutation(permutation) {
  const counterpart = counterpartOf(permutation);
  const other = counterpart?.shader === permutation.shader && counterpart.index === permutation.index ? null : counterpart;
  const [stages, others] = [stagesOf(permutation), other ? stagesOf(other) : []];
  const card = (stage) => drawStage(stage, other ? (others.find(({ name }) => name === stage.name) ?? null) : undefined);
  const gone = others.filter(({ name }) => !permutation.shader.stages.includes(name));
  return [
    drawPicker(permutation),
    make("div", { id: "notice" }, permutation.notes.map(warning), counterpart?.notes.map((note) => warning(`The pin: ${note}`))),
    drawPin(permutation, counterpart),
    make("div", { id: "stages" },
      stages.map(card),
      gone.map(({ name }) => make("article", {}, make("h2", {}, name, " ", tag("removed", "removed")))),
      drawPipeline(permutation, other),
    ),
  ];
}
