"""Computes the offsets and strides of buffer members, by Direct3D's rules or by Vulkan's.

Compilers, and versions of one compiler, disagree on these, so the cooker works them out itself.
"""

import math
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from cooker.model.facts import BitField
from cooker.model.options import Packing
from cooker.spirv.types import Number

REGISTER = 16


class Rules(Struct, frozen=True):
    in_registers: bool
    """Whether each array element, struct and matrix vector starts a 16-byte register, as in a cbuffer."""
    d3d: bool = True
    relaxed: bool = True
    """Whether Vulkan's rules let a vector start at any component, as they do from Vulkan 1.1 on."""
    like_dxc: bool = False
    """Whether Vulkan's rules are relaxed as DXC does it: in every struct, but not for vectors of 64-bit numbers."""


def rules_for(packing: Packing, vulkan_minor: int, in_registers: bool) -> Rules:
    if packing == "vulkan":
        return Rules(in_registers, d3d=False, relaxed=vulkan_minor > 0)
    return Rules(in_registers, d3d=packing == "d3d", like_dxc=packing == "dxc")


class OddMatrix(Struct, frozen=True):
    """A matrix that SPIR-V has no type for: one of integers or bools, or one with a single row or column."""

    rows: int
    columns: int
    row_major: bool
    is_in_struct: bool = False

    @property
    def vectors(self) -> int:
        return self.rows if self.row_major else self.columns


class Field(Struct, frozen=True, cache_hash=True):
    """A part of a buffer, which is a number, an array (with `element`) or a struct (with `members`).

    `pack` fills in `offset`, `size`, `alignment` and `stride`.
    """

    name: str = ""
    number: Number | None = None
    row_major: bool = False
    element: "Field | None" = None
    length: int = 0
    members: tuple["Field", ...] = ()
    struct: str | None = None
    packoffset: int | None = None
    leads: bool = False
    """Whether the members after this one continue from its offset. `MemberFacts.leads` has the details."""
    inline: bool = False
    """Whether this is a member that the source does not declare, such as a base struct or a compiler's wrapper."""
    is_minimum: bool | None = None
    bit_fields: tuple[BitField, ...] = ()
    odd_matrix: OddMatrix | None = None
    """The matrix that this vector, or this array of vectors, stands for, if any."""

    offset: int = 0
    size: int = 0
    alignment: int = 1
    stride: int = 0
    """The bytes from one element of an array, or one vector of a matrix, to the next."""


class BadPackoffset(Exception):
    def __init__(self, member: str, fault: str) -> None:
        super().__init__(f"the packoffset of '{member}' {fault}")
        self.member = member


def round_up(value: int, multiple: int) -> int:
    return -(-value // multiple) * multiple


@lru_cache(maxsize=1024)
def pack(field: Field, rules: Rules) -> Field:
    if field.odd_matrix and rules.d3d and rules.in_registers:
        packed = replace(pack(replace(field, odd_matrix=None), rules), odd_matrix=field.odd_matrix)
        vector = (packed.element or packed).number
        return _with_a_wide_end(packed, vector.columns) if vector and vector.width == 2 else packed
    if field.element:
        element = pack(field.element, rules)
        return replace(_repeat(field, element, field.length, rules), element=element)
    if not (number := field.number):
        return _pack_struct(field, rules)
    if number.rows == 1:
        alignment = number.width * (1 if rules.d3d else 4 if number.columns == 3 else number.columns)
        return replace(field, size=number.width * number.columns, alignment=alignment)
    count, length = (number.rows, number.columns) if field.row_major else (number.columns, number.rows)
    matrix = _repeat(field, pack(Field(number=Number(number.kind, number.width, length)), rules), count, rules)
    return _with_a_wide_end(matrix, length) if rules.d3d and rules.in_registers and number.width == 2 else matrix


def _with_a_wide_end(matrix: Field, length: int) -> Field:
    """Enlarges a 16-bit matrix in a cbuffer. DXIL measures its last vector there as if its numbers had 32 bits."""
    return replace(matrix, size=matrix.size + 2 * length)


def differences(ours: Field, d3d: Field, path: str) -> Iterator[tuple[str, str]]:
    """Yields each member that lies elsewhere in `ours` than in `d3d`, as its path and a phrase that says how."""
    if ours.offset != d3d.offset:
        yield path, f"is at offset {ours.offset}, where Direct3D has {d3d.offset}"
    if ours.stride != d3d.stride:
        yield path, f"has a stride of {ours.stride}, where Direct3D has {d3d.stride}"
    if ours.element and d3d.element:
        yield from differences(ours.element, d3d.element, path)
    for member, d3d_member in zip(ours.members, d3d.members, strict=True):
        yield from differences(member, d3d_member, f"{path}.{member.name}" if member.name else path)


def _repeat(field: Field, element: Field, count: int, rules: Rules) -> Field:
    alignment = max(element.alignment, REGISTER if rules.in_registers else 1)
    stride = round_up(element.size, alignment)
    last = element.size if rules.d3d else stride  # Direct3D lets the next member use the padding
    return replace(field, alignment=alignment, stride=stride, size=stride * (count - 1) + last if count else 0)


def _pack_struct(field: Field, rules: Rules) -> Field:
    members = [pack(member, rules) for member in field.members]
    alignment = max([REGISTER if rules.in_registers else 1, *(member.alignment for member in members)])
    # If a struct may start in the middle of a register, only an aligned vector is sure not to straddle two.
    squeeze = rules.in_registers if rules.d3d else rules.relaxed and alignment >= REGISTER
    order = sorted(range(len(members)), key=list(_ranks(members)).__getitem__)
    end, in_minimum_row = 0, False
    for index in order:
        member = members[index]
        if rules.d3d and member.packoffset is None and member.is_minimum is not None:
            # Members of minimum precision share no register with others.
            end = round_up(end, REGISTER) if member.is_minimum != in_minimum_row else end
            in_minimum_row = member.is_minimum
        if rules.like_dxc:
            squeeze = bool(member.number and member.number.width <= 4)
        offset = _first_place(member, max(end, member.packoffset or 0), squeeze, rules.d3d)
        if rules.d3d and member.packoffset not in (None, offset):
            overlaps = (member.packoffset or 0) < end
            raise BadPackoffset(member.name, "overlaps another member" if overlaps else "does not suit its type")
        members[index], end = replace(member, offset=offset), offset + member.size
    size = end if rules.d3d and rules.in_registers else round_up(end, alignment)
    return replace(field, members=tuple(members), size=size, alignment=alignment)


def _ranks(members: list[Field]) -> Iterator[float]:
    """Yields a key for each member, by which the members are sorted before they are placed.

    A member without an offset comes after all those that have a packoffset. After a `vk::offset`, it instead follows
    the member that is declared before it.
    """
    rank = math.inf if any(each.packoffset is not None and not each.leads for each in members) else -1
    for each in members:
        rank = each.packoffset or 0 if each.leads else rank
        yield rank if each.packoffset is None else each.packoffset


def _first_place(member: Field, start: int, squeeze: bool, d3d: bool) -> int:
    if not (squeeze and member.number and member.number.rows == 1):
        return round_up(start, member.alignment)
    offset, size = round_up(start, member.number.width), member.size
    if (odd := member.odd_matrix) and odd.is_in_struct and d3d:
        size = REGISTER if odd.columns > 1 else member.number.width * odd.rows
    return round_up(offset, REGISTER) if offset % REGISTER + size > REGISTER else offset
