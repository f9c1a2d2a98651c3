// Draws the report. Every string goes into a text node or an attribute, never into markup.

const REGISTER = 16;
const MAX_REGISTERS = 48; // drawn of one buffer
const packs = document.querySelectorAll('script[type="text/plain"]');
const byId = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en-US");
const signed = (value) => (value < 0 ? "" : "+") + number(value);
const spell = (value) => value ?? "(undefined)";
const sum = (items, of) => items.reduce((total, item) => total + of(item), 0);

async function unpack(index) {
  const bytes = Uint8Array.from(atob(packs[index].textContent), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const row = (tag, cells) => make("tr", {}, ...cells.map((cell) => make(tag, {}, ...[cell].flat())));
const rows = (heads, body) => [row("th", heads), ...body.map((cells) => row("td", cells))];
const table = (heads, body) => (body.length ? make("table", {}, ...rows(heads, body)) : "");

// A treemap: halve the shaders by weight, and the rectangle along its longer side.
function* tiles(shaders, x, y, width, height) {
  if (shaders.length === 1) return yield [shaders[0], x, y, width, height];
  const weight = (shader) => shader.footprint.stored_bytes + 1;
  const total = sum(shaders, weight);
  let count = 0;
  let share = 0;
  while (count < shaders.length - 1 && share < 0.4) share += weight(shaders[count++]) / total;
  const wide = width * byId("map").clientWidth > height * byId("map").clientHeight;
  const [w, h] = wide ? [width * share, height] : [width, height * share];
  yield* tiles(shaders.slice(0, count), x, y, w, h);
  yield* tiles(shaders.slice(count), wide ? x + w : x, wide ? y : y + h, wide ? width - w : w, wide ? h : height - h);
}

function drawMap(shaders) {
  const buttons = [...tiles(shaders, 0, 0, 100, 100)].map(([shader, left, top, width, height], index) => {
    const label = `${shader.name}\n${number(shader.footprint.stored_bytes)} bytes`;
    const button = make("button", { title: label, onclick: () => showShader(index) }, label);
    Object.assign(button.style, { left: `${left}%`, top: `${top}%`, width: `${width}%`, height: `${height}%` });
    return button;
  });
  byId("map").replaceChildren(...buttons);
}

function drawCosts(costs) {
  const largest = Math.max(1, ...costs.map((cost) => cost.stored_bytes));
  const body = costs.toSorted((a, b) => b.stored_bytes - a.stored_bytes).map((cost) => {
    const bar = make("span", { className: "bar" });
    bar.style.width = `${(75 * cost.stored_bytes) / largest}%`;
    const effects = cost.effects.slice(0, 8).map((effect) => {
      const samples = effect.samples ? `, ${signed(effect.samples)} samples` : "";
      return `${spell(effect.value)}: ${effect.stage} ${signed(effect.instructions)}${samples}`;
    });
    const stages = cost.stages.join(", ") || (cost.idle ? "nothing" : cost.specialized ? "a constant" : "(one value)");
    return [cost.axis, stages, signed(cost.modules), [bar, signed(cost.stored_bytes)], effects.join(" · ")];
  });
  byId("costs").replaceChildren(...rows(["axis", "changes", "modules", "stored bytes", "instructions by value"], body));
}

// Each scalar or vector of a buffer, in the order of offsets.
function* pieces(members, base, prefix) {
  for (const member of members.toSorted((a, b) => a.offset - b.offset)) {
    const count = (member.array ?? []).reduce((product, length) => product * (length || 1), 1);
    for (let element = 0; element < count; element++) {
      const offset = base + member.offset + element * (member.array_stride ?? 0);
      const name = prefix + (member.name || "element") + (member.array ? `[${element}]` : "");
      if (member.members) {
        yield* pieces(member.members, offset, `${name}.`);
        continue;
      }
      const width = /64|double/.test(member.type) ? 8 : /16|half/.test(member.type) ? 2 : /8/.test(member.type) ? 1 : 4;
      const shape = [member.rows ?? 1, member.columns ?? 1];
      const [vectors, length] = member.row_major === false ? shape.reverse() : shape;
      for (let vector = 0; vector < vectors; vector++) {
        const start = offset + vector * (member.matrix_stride ?? 0);
        yield { name, start, end: start + length * width, used: member.used };
      }
    }
  }
}

function drawLayout(block) {
  const size = block.size ?? block.stride;
  const limit = Math.min(size, REGISTER * MAX_REGISTERS);
  const grid = make("div", { className: "layout" });
  let at = 0;
  const fill = (end, className, label) => {
    while (at < Math.min(end, limit)) {
      if (at % REGISTER === 0) grid.append(make("span", { className: "offset" }, at));
      const length = Math.min(end - at, REGISTER - (at % REGISTER));
      const cell = make("span", { className, title: `${label || "padding"}: ${length} bytes at ${at}` }, label);
      cell.style.gridColumn = `span ${length}`;
      grid.append(cell);
      at += length;
    }
  };
  for (const piece of pieces(block.members, 0, "")) {
    if (at >= limit) break;
    fill(piece.start, "padding", "");
    fill(piece.end, piece.used ? "used" : "unused", piece.name);
  }
  fill(size, "padding", "");
  const title = make("summary", {}, `${block.name}, ${number(size)} bytes${block.stride ? " an element" : ""}`);
  return make("details", { open: size <= 256 }, title, grid, limit < size ? make("p", {}, `and ${size - limit} more bytes`) : "");
}

function drawDisassembly(module) {
  const code = make("pre", {});
  const ontoggle = async () => {
    code.textContent ||= (await unpack(1 + Math.floor(module / data.chunk)))[module % data.chunk];
  };
  return make("details", { className: "disassembly", ontoggle }, make("summary", {}, "Disassembly"), code);
}

function drawStage(name, [moduleIndex, headerIndex]) {
  const [module, header] = [data.modules[moduleIndex], data.headers[headerIndex]];
  const descriptors = header.descriptors.map((each) => [
    each.set,
    each.binding,
    (each.register ?? "") + (each.space ? `, space${each.space}` : ""),
    each.name + (each.count === 1 ? "" : `[${each.count || ""}]`),
    each.descriptor_type,
  ]);
  const varyings = (list) => list.map((each) => `${each.location} ${each.semantic}`).join(", ") || "none";
  const blocks = [...header.descriptors, header.push_constants].filter((each) => each?.members);
  return make(
    "article",
    {},
    make("h3", {}, `${name}: ${header.entry_point}`),
    make("p", {}, `${number(module.size)} bytes, ${number(module.code.instructions)} instructions, ${module.code.samples} samples`),
    make("p", {}, `inputs: ${varyings(header.inputs)}; outputs: ${varyings(header.outputs)}`),
    header.requires.length ? make("p", {}, `requires ${header.requires.join(", ")}`) : "",
    table(["set", "binding", "register", "name", "type"], descriptors),
    ...blocks.map(drawLayout),
    drawDisassembly(moduleIndex),
  );
}

// Where the choice is no permutation, take the nearest that keeps the axis just changed.
function showPermutation(shader, wanted, changed) {
  const distance = ([values]) => values.reduce((total, value, axis) => total + (value === wanted[axis] ? 0 : axis === changed ? 1000 : 1), 0);
  const nearest = shader.permutations.reduce((best, each) => (distance(each) < distance(best) ? each : best));
  const [values, stages] = nearest;
  byId("notice").textContent = distance(nearest) && changed >= 0 ? "That permutation does not exist. This is the nearest." : "";
  byId("picker").querySelectorAll("select").forEach((select, axis) => (select.selectedIndex = values[axis]));
  byId("stages").replaceChildren(...shader.stages.map((name, index) => drawStage(name, stages[index])));
}

function showShader(index) {
  const shader = shaders[index];
  const { modules, bytes, stored_bytes } = shader.footprint;
  byId("shader").selectedIndex = index;
  [...byId("map").children].forEach((tile, at) => tile.setAttribute("aria-pressed", at === index));
  byId("facts").textContent = `${number(shader.permutations.length)} permutations, ${number(modules)} distinct modules, ${number(bytes)} bytes of SPIR-V, ${number(stored_bytes)} stored`;
  drawCosts(shader.costs);
  const selects = shader.axes.map(([name, values], axis) => {
    const select = make("select", { name, onchange: () => showPermutation(shader, selects.map((each) => each.selectedIndex), axis) });
    for (const value of values) select.append(make("option", {}, spell(value)));
    return select;
  });
  byId("picker").replaceChildren(...selects.map((select) => make("label", {}, `${select.name} `, select)));
  showPermutation(shader, selects.map(() => 0), -1);
}

const data = await unpack(0);
const shaders = data.shaders.toSorted((a, b) => b.footprint.stored_bytes - a.footprint.stored_bytes);
const permutations = sum(shaders, (shader) => shader.permutations.length);
byId("summary").textContent = `Shaders: ${number(shaders.length)}. Permutations: ${number(permutations)}. Distinct modules: ${number(data.modules.length)}.`;
byId("shader").append(...shaders.map((shader) => make("option", {}, shader.name)));
byId("shader").onchange = (event) => showShader(event.target.selectedIndex);
if (shaders.length) {
  drawMap(shaders);
  showShader(0);
}
document.body.dataset.ready = "true";
