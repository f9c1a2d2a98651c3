"""Reads the contents of buffers from SPIR-V types into fields, and writes packed fields to decorations and headers."""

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
"""The indices of an access into a buffer. An index that is not constant is None."""


def read_field(module: Module, type_id: int, facts: MemberFacts | None, owner: tuple[int, int] = (0, 0)) -> Field:
    """Returns a type as a field, with the layout that the module gives it now.

    `owner` is the struct and the index of the member that has this type. A matrix has its decorations there.
    """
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
    numeric = Number("uint", 8) if op == Op.TypePointer else number(module, type_id)
    if not numeric:
        raise ShaderFault("a struct in a buffer holds a texture, a sampler or another buffer: declare that apart")
    if numeric.rows == 1:
        numeric = replace(numeric, kind="bool") if facts and facts.is_bool else numeric
        numeric = replace(numeric, kind="float") if facts and facts.is_float else numeric
        return Field(
            number=numeric, size=numeric.width * numeric.columns, odd_matrix=odd if odd and odd.vectors == 1 else None
        )
    # SPIR-V's columns are HLSL's rows.
    row_major = facts.row_major if facts else Decoration.RowMajor not in module.decorated(*owner)
    stride = module.decoration(owner[0], Decoration.MatrixStride, owner[1]) or 0
    count, length = (numeric.rows, numeric.columns) if row_major else (numeric.columns, numeric.rows)
    return Field(number=numeric, row_major=row_major, stride=stride, size=stride * (count - 1) + length * numeric.width)


def _read_member(module: Module, struct: int, index: int, parent: MemberFacts | None) -> Field:
    name = module.name(struct, index)
    inline = bool(parent) and not name
    facts = parent if inline else parent and parent.members.get(name)
    field = read_field(module, module[struct].operands[1 + index], facts, (struct, index))
    offset = module.decoration(struct, Decoration.Offset, index) or 0
    if facts and not inline:
        # A type of minimum precision that has real 16 bits is packed like any other.
        is_minimum = facts.is_minimum and not (field.number and field.number.width == 2)
        field = replace(
            field, packoffset=facts.packoffset, leads=facts.leads, is_minimum=is_minimum, bit_fields=facts.bit_fields
        )
    return replace(field, name=name, offset=offset, inline=inline)


class LayoutWriter:
    """Writes the layout of fields into the module's types, as decorations.

    A compiler may use one type in buffers that are packed differently. The second layout then gets a copy of the type.
    """

    def __init__(self, module: Module) -> None:
        self._module = module
        self._variants: dict[int, dict[object, int]] = {}

    def write(self, type_id: int, field: Field, crowded: bool = False) -> int:
        """Returns the id of a type that has the field's layout.

        `crowded` says that another member lies in the padding after the field's last row.
        """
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
        """Returns an array of the matrix's rows, so that another member can lie in the padding after the last row.

        In SPIR-V a row_major matrix owns that padding, even in the scalar layout. An array does not.
        """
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
    """Returns the bytes of padding after the last row if the field ends in a row_major matrix, and otherwise 0."""
    while below := field.element or (field.members[-1] if field.members else None):
        field = below
    return field.stride * field.number.rows - field.size if field.number and field.row_major else 0


def _matrix_layout(field: Field) -> tuple[bool, int] | None:
    while field.element:
        field = field.element
    return (field.row_major, field.stride) if field.number and field.number.rows > 1 else None


def describe_members(struct: Field, paths: Iterable[Path]) -> tuple[Member, ...]:
    """Returns a struct's members for the header, and marks those that the code uses.

    `paths` are the code's accesses, starting at this struct. An empty path uses the whole struct.
    """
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
    numeric, matrix = inner.number, _matrix_layout(inner)
    if odd := inner.odd_matrix:
        vector = (inner.element or inner).number
        numeric = vector and replace(vector, rows=odd.rows, columns=odd.columns)
        matrix = odd.row_major, inner.stride or inner.size
    return Member(
        name=field.name,
        type=numeric.base if numeric else "struct",
        rows=numeric.rows if numeric else 1,
        columns=numeric.columns if numeric else 1,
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
    """Returns whether a buffer's array has a stride that only the scalar layout allows. Some validators miss that."""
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
        if not (numeric := number(module, type_id)):
            return 1
        # The shorter side gives an alignment that holds whether the matrix is stored by rows or by columns.
        length = numeric.columns if numeric.rows == 1 else min(numeric.rows, numeric.columns)
        return numeric.width * (4 if length == 3 else length)

    for variable in module.variables(StorageClass.Uniform, StorageClass.StorageBuffer, StorageClass.PushConstant):
        alignment(module.pointee(variable))
    return is_tight
