"""Lays out a buffer's members as plain structs with the very same offsets, for any language."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec.structs import replace

from cooker.codegen.names import Scope
from cooker.codegen.printer import Field, HostStruct, Printer, Scalar, size_of
from cooker.model.header import Member

_SCALARS: dict[str, Scalar] = {
    **{"float": "f32", "double": "f64", "half": "u16", "int": "i32", "uint": "u32", "bool": "u32"},
    **{"int8_t": "i8", "int16_t": "i16", "int64_t": "i64", "uint8_t": "u8", "uint16_t": "u16", "uint64_t": "u64"},
}


def shape_of(members: Sequence[Member]) -> tuple[Member, ...]:
    """Returns the members with `used` cleared, so that those with the same layout compare equal."""
    return tuple(replace(member, used=False, members=shape_of(member.members)) for member in members)


def _with_words(members: Sequence[Member]) -> Iterator[Member]:
    """Replaces the bit fields that share a word with that word, named `a_b_c`.

    C leaves the layout of bit fields to each compiler, and Rust and C# have none.
    """
    for (offset, is_bits), group in groupby(members, lambda member: (member.offset, bool(member.bit_width))):
        fields = list(group)
        name, kind = "_".join(each.name for each in fields), {2: "uint16_t", 8: "uint64_t"}.get(fields[0].size, "uint")
        yield from [Member(name=name, type=kind, offset=offset, size=fields[0].size, used=False)] if is_bits else fields


class StructWriter:
    """Turns members into structs, and hands each struct to the printer once.

    In a cbuffer the last element of an array has no padding, and the next member may lie where that would be. An array
    of the host language cannot express this, so such a member is split: `Name` has all elements but the last, and
    `Name_last` is the last. The same goes for the last row or column of a matrix.

    In the methods below, `owner` is the name of the struct that is being written, and `room` is the number of bytes
    from a member's start to the next member.
    """

    def __init__(self, scope: Scope, printer: Printer) -> None:
        self._scope, self._printer = scope, printer
        self._by_request: dict[tuple[str, tuple[Member, ...], int], HostStruct] = {}
        self._by_layout: dict[tuple[str, tuple[Field, ...]], HostStruct] = {}

    def struct(self, wanted_name: str, hlsl_name: str, members: Sequence[Member], size: int) -> HostStruct:
        """Prints a struct after the structs that it needs, and returns it.

        A struct with the same HLSL name and fields as an earlier one becomes another name for that earlier one.
        """
        if (request := (wanted_name, shape_of(members), size)) not in self._by_request:
            name = self._scope.claim(wanted_name)
            fields = tuple(self._fields(name, members, size))
            struct = self._by_request[request] = self._by_layout.setdefault(
                (hlsl_name, fields), HostStruct(name, fields, size)
            )
            if struct.name == name:
                self._printer.struct(struct)
            else:
                self._printer.alias(name, struct)
        return self._by_request[request]

    def _fields(self, owner: str, members: Sequence[Member], size: int) -> Iterator[Field]:
        """Yields the fields of all members at their offsets, with padding in the gaps."""
        ordered = sorted((member for member in _with_words(members) if member.size), key=lambda member: member.offset)
        scope, end = self._scope.inner(), 0
        if not self._printer.fields_may_repeat_struct_name:
            scope.claim(owner)
        names = [scope.claim(member.name or "value") for member in ordered]

        def padding(start: int, stop: int) -> Field:
            return Field(scope.claim("padding", str(start)), "u8", (stop - start,), start, "padding")

        for index, member in enumerate(ordered):
            room = (ordered[index + 1].offset if index + 1 < len(ordered) else size) - member.offset
            if member.offset > end:
                yield padding(end, member.offset)
            end = member.offset
            for field in self._member(owner, member, names[index], room, scope):
                yield replace(field, offset=end, role="member" if field.name == names[index] else "last")
                end += field.size
        if size > end:
            yield padding(end, size)

    def _member(self, owner: str, member: Member, name: str, room: int, scope: Scope) -> Iterator[Field]:
        """Yields the fields for one member, without their offsets."""
        if not member.array or not member.array_stride:
            yield from self._single(owner, member, name, room, scope)
            return
        count, stride = math.prod(member.array), member.array_stride
        element = replace(member, array=(), array_stride=None, offset=0, size=member.size - (count - 1) * stride)
        if count * stride <= room:
            yield self._array(owner, element, name, member.array, stride)
            return
        if count > 1:
            yield self._array(owner, element, name, (count - 1,), stride)
            name = scope.claim(name, "last")
        yield from self._single(owner, element, name, room - (count - 1) * stride, scope)

    def _array(self, owner: str, element: Member, name: str, lengths: tuple[int, ...], stride: int) -> Field:
        """Returns an array field. An element that is smaller than the stride is wrapped in a struct with padding."""
        struct_name = f"{owner}_{element.name or 'value'}"
        if element.type == "struct":
            struct = self.struct(struct_name, element.struct or element.name, element.members, stride)
            return Field(name, struct, lengths)
        [field, *rest] = self._single(owner, element, name, stride, self._scope.inner())
        if field.size == stride and not rest:
            return replace(field, lengths=(*lengths, *field.lengths))
        return Field(name, self.struct(struct_name, element.name, [replace(element, name="value")], stride), lengths)

    def _single(self, owner: str, member: Member, name: str, room: int, scope: Scope) -> Iterator[Field]:
        """Yields the fields for a struct, a scalar, a vector or a matrix."""
        if member.type == "struct":
            struct = self.struct(f"{owner}_{member.name}", member.struct or member.name, member.members, member.size)
            yield Field(name, struct, ())
            return
        scalar = _SCALARS[member.type]
        if not (stride := member.matrix_stride):
            yield Field(name, scalar, (member.columns,) if member.columns > 1 else ())
            return
        count, length = (member.rows, member.columns) if member.row_major else (member.columns, member.rows)
        is_whole = count * stride <= room
        remark = f"{member.type}{member.rows}x{member.columns}, by {'rows' if member.row_major else 'columns'}"
        yield Field(name, scalar, (count if is_whole else count - 1, stride // size_of(scalar)), remark=remark)
        if not is_whole:
            yield Field(scope.claim(name, "last"), scalar, (length,))
