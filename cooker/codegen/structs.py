"""A buffer's members as C structs with the very same offsets."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec.structs import replace

from cooker.codegen.names import Scope
from cooker.model.header import Member

_SCALARS = {
    **{"float": ("float", 4), "double": ("double", 8), "half": ("uint16_t", 2)},
    **{"int": ("int32_t", 4), "uint": ("uint32_t", 4), "bool": ("uint32_t", 4)},
    **{f"{sign}int{bits}_t": (f"{sign}int{bits}_t", bits // 8) for sign in ("", "u") for bits in (8, 16, 64)},
}


def shape_of(members: Sequence[Member]) -> tuple[Member, ...]:
    """Without what does not affect a struct."""
    return tuple(replace(member, used=False, members=shape_of(member.members)) for member in members)


def _with_words(members: Sequence[Member]) -> Iterator[Member]:
    """C leaves the layout of bit fields to each compiler. So those that share a word become that word, `a_b_c`."""
    for (offset, is_bits), group in groupby(members, lambda member: (member.offset, bool(member.bit_width))):
        fields = list(group)
        name, kind = "_".join(each.name for each in fields), {2: "uint16_t", 8: "uint64_t"}.get(fields[0].size, "uint")
        yield from [Member(name=name, type=kind, offset=offset, size=fields[0].size, used=False)] if is_bits else fields


class StructWriter:
    """In a cbuffer the last element of an array has no padding, and the next member may lie there. No C array can
    say that, so such an array is split: `Name` has all elements but the last, which is `Name_last`. So for matrices.
    """

    def __init__(self, scope: Scope, lines: list[str]) -> None:
        self._scope, self._lines = scope, lines
        self._written: dict[object, str] = {}
        self._bodies: dict[tuple[str, ...], str] = {}

    def struct(self, wanted_name: str, hlsl_name: str, members: Sequence[Member], size: int) -> str:
        """Writes it after the structs that it needs, and returns its name.

        One with the HLSL name and the members of an earlier one is another name for that. It is a macro, which unlike
        a typedef can follow `struct`.
        """
        if (key := (wanted_name, shape_of(members), size)) in self._written:
            return self._written[key]
        name = self._written[key] = self._scope.claim(wanted_name)
        ordered = sorted((member for member in _with_words(members) if member.size), key=lambda member: member.offset)
        scope, body, checks, end = self._scope.inner(), [], [], 0
        names = [scope.claim(member.name or "value") for member in ordered]
        for index, member in enumerate(ordered):
            room = (ordered[index + 1].offset if index + 1 < len(ordered) else size) - member.offset
            if member.offset > end:
                body.append(f"uint8_t {scope.claim('padding', str(end))}[{member.offset - end}];")
            end = member.offset
            for declaration, length in self._declare(name, member, names[index], room, scope):
                body.append(declaration)
                end += length
            checks.append(f"offsetof({name}, {names[index]}) == {member.offset}")
        if size > end:
            body.append(f"uint8_t {scope.claim('padding', str(end))}[{size - end}];")
        if (first := self._bodies.setdefault((hlsl_name, *body), name)) != name:
            self._lines += [f"#define {name} {first}", ""]
            self._written[key] = first
            return first
        self._lines += [f"typedef struct {name} {{", *(f"    {line}" for line in body), f"}} {name};"]
        self._lines += [*(f"COOKER_CHECK({check});" for check in (*checks, f"sizeof({name}) == {size}")), ""]
        return name

    def _declare(self, owner: str, member: Member, name: str, room: int, scope: Scope) -> Iterator[tuple[str, int]]:
        """Each declaration with its size."""
        if not member.array or not member.array_stride:
            yield from self._declare_one(owner, member, name, room, scope)
            return
        count, stride = math.prod(member.array), member.array_stride
        element = replace(member, array=(), array_stride=None, offset=0, size=member.size - (count - 1) * stride)
        whole = count * stride <= room
        lengths = "".join(f"[{length}]" for length in (member.array if whole else (count - 1,)))
        if whole or count > 1:
            yield self._element(owner, element, name + lengths, stride), (count if whole else count - 1) * stride
        if not whole:
            last = scope.claim(name, "last") if count > 1 else name
            yield from self._declare_one(owner, element, last, room - (count - 1) * stride, scope)

    def _element(self, owner: str, element: Member, declarator: str, stride: int) -> str:
        name = f"{owner}_{element.name or 'value'}"
        if element.type == "struct":
            return f"struct {self.struct(name, element.struct or element.name, element.members, stride)} {declarator};"
        [(declaration, size), *rest] = self._declare_one(owner, element, declarator, stride, self._scope.inner())
        if size == stride and not rest:
            return declaration
        return f"struct {self.struct(name, element.name, [replace(element, name='value')], stride)} {declarator};"

    def _declare_one(self, owner: str, member: Member, name: str, room: int, scope: Scope) -> Iterator[tuple[str, int]]:
        if member.type == "struct":
            struct = self.struct(f"{owner}_{member.name}", member.struct or member.name, member.members, member.size)
            yield f"struct {struct} {name};", member.size
            return
        scalar, width = _SCALARS[member.type]
        if not (stride := member.matrix_stride):
            yield f"{scalar} {name}{f'[{member.columns}]' * (member.columns > 1)};", width * member.columns
            return
        count, length = (member.rows, member.columns) if member.row_major else (member.columns, member.rows)
        whole = count * stride <= room
        remark = f"/* {member.type}{member.rows}x{member.columns}, by {'rows' if member.row_major else 'columns'} */"
        vectors = count if whole else count - 1
        yield f"{scalar} {name}[{vectors}][{stride // width}]; {remark}", vectors * stride
        if not whole:
            yield f"{scalar} {scope.claim(name, 'last')}[{length}];", length * width
