"""Implements Direct3D's stream output, which Vulkan calls transform feedback."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from cooker.base.errors import suggest
from cooker.base.notes import ShaderFault
from cooker.model.header import Capture, CaptureBuffer
from cooker.spirv.accesses import splice
from cooker.spirv.enums import BuiltIn, Capability, Decoration, ExecutionMode, Op, StorageClass
from cooker.spirv.module import WHOLE, Instruction, Module, from_text
from cooker.spirv.types import Number, number, part_types
from cooker.spirv.varyings import ports


class _Row(Struct, frozen=True):
    """One register of the outputs."""

    variable: int
    path: tuple[int, ...]
    type_id: int
    stream: int


def capture_outputs(
    module: Module, stage: str, buffers: Sequence[Sequence[str]], transposed: Sequence[str]
) -> tuple[CaptureBuffer, ...]:
    """Makes the stage write outputs to transform feedback buffers, and returns a description of each buffer.

    Each buffer is a list of entries. An entry is a semantic with its index and perhaps a mask, such as `COLOR0.xy`, or
    a number of bytes to skip.
    """
    for semantic in sorted({entry.partition(".")[0] for entries in buffers for entry in entries} & {*transposed}):
        message = f"this compiler puts a row of the matrix in {semantic}, where Direct3D puts a column"
        raise ShaderFault(f"{message}: declare it row_major")
    capturer = _Capturer(module, stage)
    described = tuple(capturer.fill(at, entries) for at, entries in enumerate(buffers) if entries)
    module.modes.append(Instruction(Op.ExecutionMode, [module.entry.function, ExecutionMode.Xfb]))
    module.require(Capability.TransformFeedback)
    return described


class _Capturer:
    def __init__(self, module: Module, stage: str) -> None:
        self._module, self._stage = module, stage
        outputs = ports(module, stage, output=True)
        self._free_location = max((port.location + len(port.rows) for port in outputs.values()), default=0)
        self._rows = dict(self._positions())
        for variable, port in outputs.items():
            parts = enumerate(_parts(module, module.pointee(variable)))
            self._rows |= {port.semantic(row): _Row(variable, *part, port.stream) for row, part in parts}

    def fill(self, buffer: int, entries: Sequence[str]) -> CaptureBuffer:
        captures, variables, streams, offset = [], [], set(), 0
        for entry in entries:
            if entry.isdecimal():
                offset += int(entry)
                continue
            semantic, _, mask = entry.partition(".")
            row, whole, components = self._find(semantic, mask)
            variable = row.variable
            is_taken = Decoration.Offset in self._module.decorated(variable)
            # The position's y is flipped for the rasterizer, and must not be for the buffer.
            if mask or row.path or is_taken or semantic == "SV_POSITION0":
                variable = self._copy(semantic, row, components)
            self._module.decorated(variable).update({Decoration.XfbBuffer: [buffer], Decoration.Offset: [offset]})
            format = Number(whole.kind, whole.width, len(components)).vk_format
            captures.append(Capture(semantic=semantic, offset=offset, format=format))
            variables.append(variable)
            streams.add(row.stream)
            offset += 4 * len(components)
        if len(streams) != 1:
            raise ShaderFault(f"buffer {buffer} of 'stream_output' needs the outputs of exactly one stream")
        for variable in variables:
            self._module.decorated(variable)[Decoration.XfbStride] = [offset]
        return CaptureBuffer(buffer=buffer, stream=streams.pop(), stride=offset, captures=tuple(captures))

    def _find(self, semantic: str, mask: str) -> tuple[_Row, Number, list[int]]:
        if not (row := self._rows.get(semantic)):
            lacks = f"'stream_output' names {semantic}, which the {self._stage} stage does not write"
            raise ShaderFault(f"{lacks}; {suggest(semantic, self._rows)}")
        whole = number(self._module, row.type_id)
        assert whole
        components = ["xyzw".index(letter) for letter in mask] or list(range(whole.columns))
        if whole.width != 4 or max(components) >= whole.columns:
            raise ShaderFault(
                f"{semantic} is a {whole.base}{whole.columns}, "
                + ("and 'stream_output' takes only 32-bit numbers" if whole.width != 4 else f"which has no .{mask}")
            )
        return row, whole, components

    def _positions(self) -> Iterator[tuple[str, _Row]]:
        module = self._module
        for variable in module.variables(StorageClass.Output):
            type_id, stream = module.pointee(variable), module.decoration(variable, Decoration.Stream) or 0
            members = enumerate(part_types(module, type_id)) if module[type_id].op == Op.TypeStruct else ()
            for target, member, part in ((variable, WHOLE, type_id), *((type_id, *each) for each in members)):
                if module.decoration(target, Decoration.BuiltIn, member) == BuiltIn.Position:
                    yield "SV_POSITION0", _Row(variable, () if member == WHOLE else (member,), part, stream)

    def _copy(self, semantic: str, row: _Row, components: list[int]) -> int:
        """Returns a new output that gets a copy of these components at the end of each vertex.

        A copy is needed because Vulkan captures only whole variables, and each only once.
        """
        module = self._module
        is_vector = module[row.type_id].op == Op.TypeVector
        scalar = module[row.type_id].operands[1] if is_vector else row.type_id
        type_id = module.intern(Op.TypeVector, scalar, len(components)) if len(components) > 1 else scalar
        copy = module.add(Op.Variable, module.intern(Op.TypePointer, StorageClass.Output, type_id), StorageClass.Output)
        module.entry.interface.append(copy)
        decorations = {
            Decoration.Location: [self._free_location],
            Decoration.UserSemantic: from_text(f"CAPTURED_{semantic}"),
        }
        module.decorated(copy).update(decorations | ({Decoration.Stream: [row.stream]} if row.stream else {}))
        self._free_location += 1

        def code() -> Iterator[Instruction]:
            whole, value, parts = module.new_id(), module.new_id(), [module.new_id() for _ in components]
            yield Instruction(Op.Load, [module.pointee(row.variable), whole, row.variable])
            for part, component in zip(parts, components, strict=True):
                path = [*row.path, component] if is_vector else row.path
                yield Instruction(Op.CompositeExtract if path else Op.CopyObject, [scalar, part, whole, *path])
            yield Instruction(Op.CompositeConstruct if len(parts) > 1 else Op.CopyObject, [type_id, value, *parts])
            yield Instruction(Op.Store, [copy, value])

        splice(module, {id(end): list(code()) for end in self._ends_of_a_vertex()}, {})
        return copy

    def _ends_of_a_vertex(self) -> Iterator[Instruction]:
        function = 0
        for each in self._module.body:
            function = each.operands[1] if each.op == Op.Function else function
            is_return = each.op == Op.Return and function == self._module.entry.function and self._stage != "geometry"
            if is_return or each.op in (Op.EmitVertex, Op.EmitStreamVertex):
                yield each


def _parts(module: Module, type_id: int) -> Iterator[tuple[tuple[int, ...], int]]:
    """Yields the scalars and vectors in a type, each after the indices that lead to it."""
    if (numeric := number(module, type_id)) and numeric.rows == 1:
        yield (), type_id
        return
    for index, part in enumerate(part_types(module, type_id)):
        yield from (((index, *path), inner) for path, inner in _parts(module, part))
