"""Lays a type out as the cooker will lay out an element of a structured buffer."""

from msgspec.structs import replace

from cooker.hlsl.memory import remembered
from cooker.hlsl.resources import bit_fields_in
from cooker.hlsl.tree import symbols
from cooker.hlsl.tree import types as hlsl
from cooker.spirv.packing import Field, OddMatrix, Rules, pack
from cooker.spirv.types import Number


@remembered
def laid_out(element: hlsl.Type, by_rows: bool, rules: Rules) -> tuple[Field, int]:
    """Returns the layout of an element, and the stride of an array of such elements."""
    array = pack(Field(element=_field(element, by_rows)), rules)
    assert array.element
    return array.element, array.stride


def _field(type: hlsl.Type, by_rows: bool) -> Field:
    if isinstance(type, hlsl.Array):
        return Field(element=_field(type.element, by_rows), length=type.length)
    if isinstance(type, hlsl.Struct):
        members = tuple(_member(type, each) for each in type.words)
        return Field(members=members, struct=type.name if type.is_named else None)
    assert isinstance(type, hlsl.Numeric)
    kind, width = type.scalar.kind, type.scalar.bits // 8
    if not type.is_odd_matrix:
        return Field(number=Number(kind, width, type.columns, type.rows), row_major=by_rows)
    odd = OddMatrix(type.rows, type.columns, by_rows)
    vector = Field(number=Number(kind, width, type.size // odd.vectors))
    return replace(Field(element=vector, length=odd.vectors) if odd.vectors > 1 else vector, odd_matrix=odd)


def _member(struct: hlsl.Struct, word: symbols.Field) -> Field:
    field, placement = _field(word.stored_type, "row_major" in word.modifiers), word.placement
    bits = bit_fields_in(struct, word) if word.bits else ()
    return replace(
        field, name=word.stored_name, packoffset=placement.offset, leads=placement.has_vk_offset, bit_fields=bits
    )
