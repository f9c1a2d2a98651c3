"""The contents of buffers: from SPIR-V types to fields, and from packed fields back to decorations and headers."""

from collections.abc import Iterable

from msgspec.structs import replace

from cooker.facts import MemberFacts
from cooker.header import Member
from cooker.notes import ShaderFault
from cooker.spirv.accesses import copy_type
from cooker.spirv.enums import Decoration, Op
from cooker.spirv.module import Module
from cooker.spirv.packing import Field
from cooker.spirv.types import ARRAYS, Number, array_length, number

Path = tuple[int | None, ...]
"""The indices of an access, with None for one that is not constant."""


def read_field(module: Module, type_id: int, facts: MemberFacts | None, owner: tuple[int, int] = (0, 0)) -> Field:
    """A type with the layout that the module gives it now. `owner` is the struct and index of the member it is in."""
    op, operands = module[type_id].op, module[type_id].operands
    if op in ARRAYS:
        element, length = read_field(module, operands[1], facts, owner), array_length(module, type_id)
        stride = module.decoration(type_id, Decoration.ArrayStride) or 0
        size = stride * (length - 1) + element.size if length else 0
        return Field(element=element, length=length, stride=stride, size=size)
    if op == Op.TypeStruct:
        members = tuple(_read_member(module, type_id, index, facts) for index in range(len(operands) - 1))
        size = max((member.offset + member.size for member in members), default=0)
        return Field(members=members, size=size, struct=facts.struct if facts else module.name(type_id) or None)
    found = Number("uint", 8) if op == Op.TypePointer else number(module, type_id)
    if not found:
        raise ShaderFault("a struct in a buffer holds a texture, a sampler or another buffer: declare that apart")
    if found.rows == 1:
        found = replace(found, kind="bool") if facts and facts.is_bool else found
        return Field(number=found, size=found.width * found.columns)
    # SPIR-V's columns are HLSL's rows.
    row_major = facts.row_major if facts else Decoration.RowMajor not in module.decorated(*owner)
    stride = module.decoration(owner[0], Decoration.MatrixStride, owner[1]) or 0
    count, length = (found.rows, found.columns) if row_major else (found.columns, found.rows)
    return Field(number=found, row_major=row_major, stride=stride, size=stride * (count - 1) + length * found.width)


def _read_member(module: Module, struct: int, index: int, parent: MemberFacts | None) -> Field:
    name = module.name(struct, index)
    facts = parent and parent.members.get(name)
    if parent and not facts and not name:
        facts = parent  # a compiler makes a base struct the first, nameless member
    field = read_field(module, module[struct].operands[1 + index], facts, (struct, index))
    offset = module.decoration(struct, Decoration.Offset, index) or 0
    return replace(field, name=name, offset=offset, packoffset=facts.packoffset if facts else None)


class LayoutWriter:
    """Decorates types. A compiler may use one type in buffers that pack differently: the second then gets a copy."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self._variants: dict[int, dict[object, int]] = {}

    def write(self, type_id: int, field: Field) -> int:
        """Returns the type that has this layout."""
        if field.number:
            return type_id
        module = self._module
        children = [field.element] if field.element else field.members
        parts = [self.write(part, child) for part, child in zip(module[type_id].operands[1:], children, strict=False)]
        layout = (field.stride, *parts, *((member.offset, _matrix_layout(member)) for member in field.members))
        variants = self._variants.setdefault(type_id, {})
        if layout not in variants:
            in_place = not variants and parts == module[type_id].operands[1 : 1 + len(parts)]
            variants[layout] = type_id if in_place else copy_type(module, type_id, parts)
            self._decorate(variants[layout], field)
        return variants[layout]

    def _decorate(self, type_id: int, field: Field) -> None:
        if field.element:
            self._module.decorated(type_id)[Decoration.ArrayStride] = [field.stride]
        for index, member in enumerate(field.members):
            decorations = self._module.decorated(type_id, index)
            decorations[Decoration.Offset] = [member.offset]
            if matrix := _matrix_layout(member):
                decorations.pop(Decoration.RowMajor, None)
                decorations.pop(Decoration.ColMajor, None)
                decorations[Decoration.ColMajor if matrix[0] else Decoration.RowMajor] = []
                decorations[Decoration.MatrixStride] = [matrix[1]]


def _matrix_layout(field: Field) -> tuple[bool, int] | None:
    while field.element:
        field = field.element
    return (field.row_major, field.stride) if field.number and field.number.rows > 1 else None


def describe_members(struct: Field, paths: Iterable[Path]) -> tuple[Member, ...]:
    """`paths` are the accesses of the code, from this struct down. An empty one uses all of it."""
    below: dict[int | None, list[Path]] = {}
    for path in paths:
        below.setdefault(path[0] if path else None, []).append(path[1:])
    whole = below.get(None, [])
    return tuple(describe_member(member, whole or below.get(at, [])) for at, member in enumerate(struct.members))


def describe_member(field: Field, paths: list[Path]) -> Member:
    inner, lengths, stride = field, [], None
    while inner.element:
        lengths.append(inner.length)
        inner, stride = inner.element, inner.stride
    found, matrix = inner.number, _matrix_layout(inner)
    return Member(
        name=field.name,
        type=found.base if found else "struct",
        rows=found.rows if found else 1,
        columns=found.columns if found else 1,
        offset=field.offset,
        size=field.size,
        used=bool(paths),
        array=tuple(lengths),
        array_stride=stride,
        row_major=matrix[0] if matrix else None,
        matrix_stride=matrix[1] if matrix else None,
        struct=inner.struct,
        members=describe_members(inner, (path[len(lengths) :] for path in paths)),
    )
