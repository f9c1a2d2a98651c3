"""Describes how values lie in buffers and in groupshared memory, where that differs from how the code holds them.

A matrix that SPIR-V has no type for is stored as its rows or its columns, and a float may be stored as a uint.
"""

from typing import NamedTuple

from cooker.hlsl.lower.types import lowered, scalar_of
from cooker.hlsl.memory import remembered
from cooker.hlsl.tree import types as hlsl
from cooker.hlsl.tree.symbols import Typed
from cooker.lowered.types import UINT, Array, Field, Struct, Type


class Storage(NamedTuple):
    is_buffer: bool = True
    in_words: bool = False
    by_rows: bool = False

    def of(self, member: Typed) -> "Storage":
        return self._replace(by_rows="row_major" in member.modifiers)

    def differs(self, type: hlsl.Type) -> bool:
        """Whether a value of this type is stored in another form."""
        type = hlsl.innermost(type)
        if isinstance(type, hlsl.Struct):
            return _stored_struct(type, self._replace(by_rows=False)) is not None
        if not isinstance(type, hlsl.Numeric):
            return False
        if type.is_matrix:
            return type.is_odd_matrix and self.is_buffer
        return self.in_words and type.scalar.kind == "float" and type.scalar.bits == 32

    def type(self, type: hlsl.Type) -> Type:
        plain = lowered(type)
        if not self.differs(type):
            return plain
        if isinstance(type, hlsl.Array) and isinstance(plain, Array):
            return Array(self.type(type.element), plain.length, plain.sized_by)
        if isinstance(type, hlsl.Struct):
            return _stored_struct(type, self._replace(by_rows=False)) or plain
        assert isinstance(type, hlsl.Numeric)
        if not type.is_matrix:
            return UINT.vector(type.size)
        count, length = (type.rows, type.columns) if self.by_rows else (type.columns, type.rows)
        vector = scalar_of(type.scalar).vector(length)
        return Array(vector, count) if count > 1 else vector


@remembered
def _stored_struct(struct: hlsl.Struct, storage: Storage) -> Struct | None:
    if not any(storage.of(each).differs(each.type) for each in struct.words):
        return None
    fields = [Field(each.stored_name, storage.of(each).type(each.stored_type)) for each in struct.words]
    return Struct(struct.name, (*struct.path, repr(storage)), fields)
