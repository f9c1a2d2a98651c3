// A buffer's members: as a map of its 16-byte registers, and as a table.

const REGISTER = 16;
const LONG = 4 * REGISTER; // of an array that is longer, only the first element is drawn

function typeOf(member) {
  const shape = member.rows > 1 ? `${member.rows}x${member.columns ?? 1}` : (member.columns ?? "");
  const lengths = (member.array ?? []).map((length) => `[${length || ""}]`).join("");
  const bits = member.bit_width ? ` : ${member.bit_width}` : "";
  return `${member.row_major ? "row_major " : ""}${member.struct ?? member.type}${shape}${lengths}${bits}`;
}

// Each member with its whole name and offset. Those of an array are its first element's.
function* flattened(members, base = 0, prefix = "") {
  for (const member of members.toSorted((a, b) => a.offset - b.offset)) {
    const [name, offset] = [prefix + (member.name || "element"), base + member.offset];
    yield { ...member, name, offset };
    yield* flattened(member.members ?? [], offset, `${name}${"[0]".repeat(member.array?.length ?? 0)}.`);
  }
}

// The runs of bytes that hold something, in the order of offsets.
function* pieces(members, base, prefix) {
  for (const member of members.toSorted((a, b) => a.offset - b.offset)) {
    const [name, start] = [prefix + (member.name || "element"), base + member.offset];
    const length = (member.array ?? []).reduce((product, each) => product * (each || 1), 1);
    const drawn = member.size > LONG ? 1 : length;
    for (let at = 0; at < drawn; at++) {
      yield* piecesOfOne(member, start + at * (member.array_stride ?? 0), member.array ? `${name}[${at}]` : name);
    }
    if (drawn < length) {
      const rest = `${name}: ${count(length - 1, "more element")}`;
      yield { name: rest, start: start + member.array_stride, end: start + member.size, used: member.used };
    }
  }
}

function* piecesOfOne(member, offset, name) {
  if (member.members) return yield* pieces(member.members, offset, `${name}.`);
  const width = /64|double/.test(member.type) ? 8 : /16|half/.test(member.type) ? 2 : /8/.test(member.type) ? 1 : 4;
  const shape = [member.rows ?? 1, member.columns ?? 1];
  const [vectors, length] = member.row_major === false ? shape.reverse() : shape;
  const isSolid = member.matrix_stride === length * width;
  for (let vector = 0; vector < (isSolid ? 1 : vectors); vector++) {
    const start = offset + vector * (member.matrix_stride ?? 0);
    yield { name, start, end: start + length * width * (isSolid ? vectors : 1), used: member.used };
  }
}

// Whole registers of one piece fold into one line.
function drawRegisters(members, size) {
  const cells = [];
  let at = 0;
  const fill = (end, kind, label) => {
    while (at < end) {
      if (at % REGISTER === 0) cells.push(make("span.offset", {}, number(at)));
      const whole = at % REGISTER ? 0 : Math.floor((end - at) / REGISTER) * REGISTER;
      const length = whole || Math.min(end - at, REGISTER - (at % REGISTER));
      const attributes = { title: `${label || "padding"}: ${count(length, "byte")} at ${number(at)}`, style: { gridColumn: `span ${Math.min(length, REGISTER)}` } };
      cells.push(make(`span.${kind}`, attributes, label, length > REGISTER && faint(` · ${count(length, "byte")}`)));
      at += length;
    }
  };
  for (const piece of pieces(members, 0, "")) {
    fill(piece.start, "padding", "");
    fill(piece.end, piece.used ? "used" : "unused", piece.name);
  }
  fill(size, "padding", "");
  return make("div.registers", {}, cells);
}

function drawLegend() {
  const entry = (kind, text) => make("span", {}, make(`i.${kind}`, {}), text);
  return make("p.legend", {}, entry("used", "used"), entry("unused", "not used by this stage"), entry("padding", "padding"), faint("a line is 16 bytes"));
}

// Those with members, each with the `label` of what it is.
function buffersOf(header) {
  return [
    ...header.descriptors.map((each) => ({ ...each, label: words(each.kind) })),
    { ...header.push_constants, label: "push constants" },
    { ...header.shader_record, label: "shader record" },
    ...(header.addressed_structs ?? []).map((each) => ({ ...each, label: "at an address" })),
  ].filter((each) => each.members);
}

function drawBuffer(stage, buffer) {
  const size = buffer.size ?? buffer.stride;
  const title = [buffer.name, " ", tag(buffer.label), " ", faint(count(size, "byte"), buffer.stride ? " an element" : "")];
  const row = (each) => [number(each.offset), number(each.size), each.used ? each.name : faint(each.name), typeOf(each), each.array_stride && number(each.array_stride)];
  const content = () => make("div.buffer", {},
    table(["offset#", "bytes#", "member", "type", "stride#"], [...flattened(buffer.members)].map(row)),
    make("div", {}, drawRegisters(buffer.members, size), drawLegend()),
  );
  return section(`${stage.name} buffer ${buffer.name}`, false, title, content);
}
