// A buffer's members: as a map of its 16-byte registers, and as a table.

const REGISTER = 16;
const LONG = 4 * REGISTER; // bytes. The middle of a longer array is folded

function typeOf(member) {
  const shape = member.rows > 1 ? `${member.rows}x${member.columns ?? 1}` : (member.columns ?? "");
  const lengths = (member.array ?? []).map((length) => `[${length || ""}]`).join("");
  const bits = member.bit_width ? ` : ${member.bit_width}` : "";
  return `${member.row_major ? "row_major " : ""}${member.struct ?? member.type}${shape}${lengths}${bits}`;
}

// Yields each member with its whole name and offset. An array of structs yields the members of its first element.
function* flattened(members, base = 0, prefix = "") {
  for (const member of members.toSorted((a, b) => a.offset - b.offset)) {
    const [name, offset] = [prefix + (member.name || "element"), base + member.offset];
    yield { ...member, name, offset };
    yield* flattened(member.members ?? [], offset, `${name}${"[0]".repeat(member.array?.length ?? 0)}.`);
  }
}

// Yields the runs of bytes that hold something, in the order of offsets. A piece has a `start`, an `end`, a `kind`,
// and a `label` for any range of its bytes.
function* pieces(members, base, prefix) {
  const sorted = members.toSorted((a, b) => a.offset - b.offset);
  for (const [at, member] of sorted.entries()) {
    const isInSameWord = (other) => member.bit_width && other?.bit_width && other.offset === member.offset;
    if (isInSameWord(sorted[at - 1])) continue;
    const names = member.bit_width ? sorted.filter(isInSameWord).map((each) => each.name).join(", ") : member.name;
    yield* (member.array ? piecesOfArray : piecesOfOne)(member, base + member.offset, prefix + (names || "element"));
  }
}

// A long array has its first and its last element drawn, and one piece for those between them.
function* piecesOfArray(member, start, name) {
  const stride = member.array_stride;
  const lengths = member.array.map((each) => each || 1);
  const length = lengths.reduce((product, each) => product * each);
  const nameOf = (index) => name + subscripts(index, lengths);
  const element = (index) => [...piecesOfOne(member, start + index * stride, nameOf(index))];
  if (length <= 3 || member.size <= LONG) {
    for (let index = 0; index < length; index++) yield* element(index);
    return;
  }
  const first = element(0);
  const isUniform = sum(first, (each) => each.end - each.start) === stride && first.every(({ kind }) => kind === first[0].kind);
  const label = (from, to) => [...new Set([from, to - 1].map((byte) => nameOf(Math.floor((byte - start) / stride))))].join(" to ");
  yield* first;
  yield { start: start + stride, end: start + (length - 1) * stride, kind: isUniform ? first[0].kind : "repeated", label };
  yield* element(length - 1);
}

// Spells the position of an array's element, as in "[1][3]".
function subscripts(index, lengths) {
  return lengths.length ? `${subscripts(Math.floor(index / lengths.at(-1)), lengths.slice(0, -1))}[${index % lengths.at(-1)}]` : "";
}

function* piecesOfOne(member, offset, name) {
  if (member.members) return yield* pieces(member.members, offset, `${name}.`);
  const width = /64|double/.test(member.type) ? 8 : /16|half/.test(member.type) ? 2 : /8/.test(member.type) ? 1 : 4;
  const shape = [member.rows ?? 1, member.columns ?? 1];
  const [vectors, length] = member.row_major === false ? shape.reverse() : shape;
  const isSolid = member.matrix_stride === length * width;
  for (let vector = 0; vector < (isSolid ? 1 : vectors); vector++) {
    const start = offset + vector * (member.matrix_stride ?? 0);
    yield { start, end: start + length * width * (isSolid ? vectors : 1), kind: member.used ? "used" : "unused", label: () => name };
  }
}

// Whole registers of one piece fold into one line.
function drawRegisters(members, size) {
  const cells = [];
  let at = 0;
  const fill = (end, kind, labelOf = () => "") => {
    while (at < end) {
      if (at % REGISTER === 0) cells.push(make("span.offset", {}, number(at)));
      const whole = at % REGISTER ? 0 : Math.floor((end - at) / REGISTER) * REGISTER;
      const length = whole || Math.min(end - at, REGISTER - (at % REGISTER));
      const label = labelOf(at, at + length);
      const attributes = { title: `${label || "padding"}: ${count(length, "byte")} at ${number(at)}`, style: { gridColumn: `span ${Math.min(length, REGISTER)}` } };
      cells.push(make(`span.${kind}`, attributes, label, length > REGISTER && faint(` · ${count(length, "byte")}`)));
      at += length;
    }
  };
  for (const piece of pieces(members, 0, "")) {
    fill(piece.start, "padding");
    fill(piece.end, piece.kind, piece.label);
  }
  fill(size, "padding");
  return make("div.registers", {}, cells);
}

function drawLegend(registers) {
  const entry = (kind, text) => make("span", {}, make(`i.${kind}`, {}), text);
  const repeated = registers.querySelector(".repeated") && entry("repeated", "each laid out like the first element");
  return make("p.legend", {}, entry("used", "used"), entry("unused", "not used by this stage"), entry("padding", "padding"), repeated, faint("a line is 16 bytes"));
}

// Returns the header's buffers that have members, each with a `label` that says what it is.
function buffersOf(header) {
  return [
    ...header.descriptors.map((each) => ({ ...each, label: words(each.kind) })),
    { ...header.push_constants, label: "push constants" },
    { ...header.shader_record, label: "shader record" },
    ...(header.addressed_structs ?? []).map((each) => ({ ...each, label: "at an address" })),
  ].filter((each) => each.members);
}

const sectionKeyOf = (stage, buffer) => `${stage.name} buffer ${buffer.name}`;

function drawBuffer(stage, buffer) {
  const size = buffer.size ?? buffer.stride;
  const title = [markable(buffer.name, buffer.name), " ", tag(buffer.label), " ", faint(count(size, "byte"), buffer.stride ? " an element" : "")];
  const nameOf = (each) => markable(`${buffer.name}.${each.name}`, each.used ? each.name : faint(each.name));
  const row = (each) => [number(each.offset), number(each.size), nameOf(each), typeOf(each), each.array_stride && number(each.array_stride)];
  const content = () => {
    const registers = drawRegisters(buffer.members, size);
    return make("div.buffer", {},
      table(["offset#", "bytes#", "member", "type", "stride#"], [...flattened(buffer.members)].map(row)),
      make("div", {}, registers, drawLegend(registers)),
    );
  };
  return section(sectionKeyOf(stage, buffer), false, title, content);
}
