"""Works out the stride of a structured buffer, as the cooker will lay that buffer out."""

from cooker.hlsl.tree import types as hlsl
from cooker.hlsl.tree.symbols import Typed
from cooker.spirv.packing import Field, Rules, pack
from cooker.spirv.types import Number


def stride_of(buffer: Typed, element: hlsl.Type, rules: Rules) -> int:
    return pack(Field(element=_field(buffer, element)), rules).stride


def _field(owner: Typed, type: hlsl.Type, offset: int | None = None) -> Field:
    if isinstance(type, hlsl.Array):
        return Field(element=_field(owner, type.element), length=type.length, packoffset=offset)
    if isinstance(type, hlsl.Struct):
        members = (
            _field(each, hlsl.UINT.one if each.bits else each.type, each.placement.offset) for each in type.words
        )
        return Field(members=tuple(members), packoffset=offset)
    assert isinstance(type, hlsl.Numeric)
    number = Number(type.scalar.kind, type.scalar.bits // 8, type.columns, type.rows)
    return Field(number=number, row_major="row_major" in owner.modifiers, packoffset=offset)
