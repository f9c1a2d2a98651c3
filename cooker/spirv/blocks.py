"""The contents of buffers: from SPIR-V types to fields, and from packed fields back to decorations and headers."""

from collections.abc import Iterable
from functools import cache
from itertools import pairwise

from msgspec.structs import replace

from cooker.base.notes import ShaderFault
from cooker.model.facts import BitField, MemberFacts
from cooker.model.header import Member
from cooker.spirv.accesses import copy_type
from cooker.spirv.enums import Decoration, Op, StorageClass
from cooker.spirv.module import Module
from cooker.spirv.packing import Field, OddMatrix
from cooker.spirv.types import ARRAYS, Number, array_length, number

Path = tuple[int | None, ...]
"""The indices of an access, with None for one that is not constant."""


def read_field(module: Module, type_id: int, facts: MemberFacts | None, owner: tuple[int, int] = (0, 0)) -> Field:
    """A type with the layout that the module gives it now. `owner` is the struct and index of the member it is in."""
    op, operands = module[type_id].op, module[type_id].operands
    odd = OddMatrix(*facts.odd_matrix, facts.row_major, facts.is_in_struct) if facts and facts.odd_matrix else None
    if op in ARRAYS:
        element, length = read_field(module, operands[1], facts, owner), array_length(module, type_id)
        stride = module.decoration(type_id, Decoration.ArrayStride) or 0
        size = stride * (length - 1) + element.size if length else 0
        odd = odd if element.number and not element.odd_matrix else None
        return Field(element=element, length=length, stride=stride, size=size, odd_matrix=odd)
    if op == Op.TypeStruct:
        members = tuple(_read_member(module, type_id, index, facts) for index in range(len(operands) - 1))
        size = max((member.offset + member.size for member in members), default=0)
        return Field(members=members, size=size, struct=facts.struct if facts else module.name(type_id) or None)
    found = Number("uint", 8) if op == Op.TypePointer else number(module, type_id)
    if not found:
        raise ShaderFault("a struct in a buffer holds a texture, a sampler or another buffer: declare that apart")
    if found.rows == 1:
        found = replace(found, kind="bool") if facts and facts.is_bool else found
        found = replace(found, kind="float") if facts and facts.is_float else found
        return Field(
            number=found, size=found.width * found.columns, odd_matrix=odd if odd and odd.vectors == 1 else None
        )
    # SPIR-V's columns are HLSL's rows.
    row_major = facts.row_major if facts else Decoration.RowMajor not in module.decorated(*owner)
    stride = module.decoration(owner[0], Decoration.MatrixStride, owner[1]) or 0
    count, length = (found.rows, found.columns) if row_major else (found.columns, found.rows)
    return Field(number=found, row_major=row_major, stride=stride, size=stride * (count - 1) + length * found.width)


def _read_member(module: Module, struct: int, index: int, parent: MemberFacts | None) -> Field:
    name = module.name(struct, index)
    inline = bool(parent) and not name
    facts = parent if inline else parent and parent.members.get(name)
    field = read_field(module, module[struct].operands[1 + index], facts, (struct, index))
    offset = module.decoration(struct, Decoration.Offset, index) or 0
    if facts and not inline:
        is_minimum = facts.is_minimum and not (field.number and field.number.width == 2)  # else it has real 16 bits
        field = replace(
            field, packoffset=facts.packoffset, leads=facts.leads, is_minimum=is_minimum, bit_fields=facts.bit_fields
        )
    return replace(field, name=name, offset=offset, inline=inline)


class LayoutWriter:
    """Decorates types. A compiler may use one type in buffers that pack differently: the second then gets a copy."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self._variants: dict[int, dict[object, int]] = {}

    def write(self, type_id: int, field: Field, crowded: bool = False) -> int:
        """Returns the type that has this layout. `crowded`: another member lies in the padding after its last row."""
        module = self._module
        if field.number:
            return self._as_rows(type_id, field) if crowded else type_id
        children = [field.element] if field.element else field.members
        crowding = [crowded] if field.element else _crowded_members(field, crowded)
        parts = list(map(self.write, module[type_id].operands[1:], children, crowding))
        matrices = [None if tight else _matrix_layout(each) for each, tight in zip(children, crowding, strict=True)]
        layout = (field.stride, *parts, *matrices, *(member.offset for member in field.members))
        variants = self._variants.setdefault(type_id, {})
        if layout not in variants:
            in_place = not variants and parts == module[type_id].operands[1 : 1 + len(parts)]
            variants[layout] = type_id if in_place else copy_type(module, type_id, parts)
            self._decorate(variants[layout], field, matrices)
        return variants[layout]

    def _as_rows(self, matrix: int, field: Field) -> int:
        """A row_major matrix owns that padding in SPIR-V, even in the scalar layout. An array of its rows does not."""
        module, (_, row, rows) = self._module, self._module[matrix].operands
        array = module.add(Op.TypeArray, row, module.intern(Op.Constant, module.intern(Op.TypeInt, 32, 0), rows))
        module.decorated(array)[Decoration.ArrayStride] = [field.stride]
        return array

    def _decorate(self, type_id: int, field: Field, matrices: list[tuple[bool, int] | None]) -> None:
        if field.element:
            self._module.decorated(type_id)[Decoration.ArrayStride] = [field.stride]
        for index, (member, matrix) in enumerate(zip(field.members, matrices, strict=False)):
            decorations = self._module.decorated(type_id, index)
            decorations[Decoration.Offset] = [member.offset]
            for kind in (Decoration.RowMajor, Decoration.ColMajor, Decoration.MatrixStride):
                decorations.pop(kind, None)
            if matrix:
                decorations[Decoration.ColMajor if matrix[0] else Decoration.RowMajor] = []
                decorations[Decoration.MatrixStride] = [matrix[1]]


def _crowded_members(struct: Field, is_crowded: bool) -> list[bool]:
    following = dict(pairwise(sorted(member.offset for member in struct.members)))
    return [
        following[each.offset] < each.offset + each.size + _row_padding(each)
        if each.offset in following
        else is_crowded
        for each in struct.members
    ]


def _row_padding(field: Field) -> int:
    """After the last row, if the field ends in a row_major matrix."""
    while below := field.element or (field.members[-1] if field.members else None):
        field = below
    return field.stride * field.number.rows - field.size if field.number and field.row_major else 0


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
    members: list[Member] = []
    for at, field in enumerate(struct.members):
        member = describe_member(field, whole or below.get(at, []))
        if field.inline:
            members += (replace(each, offset=each.offset + field.offset) for each in member.members)
        elif field.bit_fields:
            members += (_describe_bits(member, each) for each in field.bit_fields)
        else:
            members.append(member)
    return tuple(members)


def _describe_bits(word: Member, bits: BitField) -> Member:
    return replace(
        word, name=bits.name, type=Number(bits.kind, word.size).base, bit_offset=bits.offset, bit_width=bits.width
    )


def describe_member(field: Field, paths: list[Path]) -> Member:
    inner, lengths, stride, depth = field, [], None, 0
    while not inner.odd_matrix and (below := inner.element or _wrapped(inner)):
        if inner.element:
            lengths.append(inner.length)
            stride = inner.stride
        inner, depth = below, depth + 1
    found, matrix = inner.number, _matrix_layout(inner)
    if odd := inner.odd_matrix:
        vector = (inner.element or inner).number
        found = vector and replace(vector, rows=odd.rows, columns=odd.columns)
        matrix = odd.row_major, inner.stride or inner.size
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
        members=describe_members(inner, (path[depth:] for path in paths)),
    )


def _wrapped(field: Field) -> Field | None:
    return field.members[0] if len(field.members) == 1 and field.members[0].inline else None


def has_tight_strides(module: Module) -> bool:
    """Whether a buffer's array has a stride that only the scalar layout allows. Some validators miss that."""
    is_tight = False

    @cache
    def alignment(type_id: int) -> int:
        nonlocal is_tight
        op, (_, *parts) = module[type_id].op, module[type_id].operands
        if op == Op.TypeStruct:
            return max(map(alignment, parts), default=1)
        if op in ARRAYS:
            needed = alignment(parts[0])
            is_tight |= bool((module.decoration(type_id, Decoration.ArrayStride) or 0) % needed)
            return needed
        if not (found := number(module, type_id)):
            return 1
        length = found.columns if found.rows == 1 else min(found.rows, found.columns)  # whichever way a matrix lies
        return found.width * (4 if length == 3 else length)

    for variable in module.variables(StorageClass.Uniform, StorageClass.StorageBuffer, StorageClass.PushConstant):
        alignment(module.pointee(variable))
    return is_tight
