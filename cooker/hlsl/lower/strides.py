"""Works out the stride of a structured buffer, as the cooker will lay that buffer out."""

from msgspec.structs import replace

from cooker.hlsl.tree import symbols
from cooker.hlsl.tree import types as hlsl
from cooker.hlsl.tree.symbols import Typed
from cooker.spirv.packing import Field, Rules, pack
from cooker.spirv.types import Number


def stride_of(buffer: Typed, element: hlsl.Type, rules: Rules) -> int:
    return pack(Field(element=_field(buffer, element)), rules).stride


def _field(owner: Typed, type: hlsl.Type) -> Field:
    if isinstance(type, hlsl.Array):
        return Field(element=_field(owner, type.element), length=type.length)
    if isinstance(type, hlsl.Struct):
        return Field(members=tuple(map(_member, type.words)))
    assert isinstance(type, hlsl.Numeric)
    number = Number(type.scalar.kind, type.scalar.bits // 8, type.columns, type.rows)
    return Field(number=number, row_major="row_major" in owner.modifiers)


def _member(word: symbols.Field) -> Field:
    field = _field(word, hlsl.UINT.one if word.bits else word.type)
    return replace(field, packoffset=word.placement.offset, leads=word.placement.has_vk_offset)
