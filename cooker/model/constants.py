"""Describes the axes whose values are specialization constants, so that their permutations share modules."""

import struct
from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import Meta, Struct

from cooker.model.axes import Axis, Row

FIRST_ID = 1000  # the ids start above those that sources give their own constants
MAX_CONSTANTS = 64

ConstantType = Literal["int", "uint", "float"]
FORMATS = {"int": "<i", "uint": "<I", "float": "<f"}
_Word = Annotated[int, Meta(ge=0, lt=2**32)]


class Constant(Struct, frozen=True):
    """A specialization constant, with the value that an engine must give it to select a permutation."""

    name: str
    id: int
    type: ConstantType
    value: int | float


class Word(Struct, frozen=True):
    """A specialization constant with its value as 32 bits, which is how bundles and Vulkan hold it."""

    name: str
    id: int
    type: ConstantType
    bits: int

    def constant(self) -> Constant:
        [value] = struct.unpack(FORMATS[self.type], struct.pack("<I", self.bits))
        return Constant(self.name, self.id, self.type, value)


class SpecializedAxis(Struct, frozen=True, array_like=True):
    name: str
    position: _Word
    """The index of this axis among the shader's axes."""
    id: _Word
    type: ConstantType
    words: tuple[_Word, ...]
    """The constant's bits for each of the axis's values."""

    def word(self, row: Row) -> Word:
        return Word(self.name, self.id, self.type, self.words[row[self.position]])

    def fits(self, axes: Sequence[Axis]) -> bool:
        return self.position < len(axes) and len(axes[self.position].values) == len(self.words)
