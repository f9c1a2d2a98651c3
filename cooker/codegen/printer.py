"""What the generator hands to a language: constants, and structs whose layout is already worked out."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, Literal

from msgspec import Struct

Scalar = Literal["f32", "f64", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64"]


def size_of(scalar: Scalar) -> int:
    return int(scalar[1:]) // 8


class Field(Struct, frozen=True):
    """One field of a generated struct. A struct's fields follow each other without gaps."""

    name: str
    element: "Scalar | HostStruct"
    """The field's type or, for an array, the type of its elements."""
    lengths: tuple[int, ...]
    """The dimensions of an array, outermost first. A vector or a matrix is an array of scalars."""
    offset: int = 0
    role: Literal["member", "last", "padding"] = "member"
    """`last` is the final element of a member that had to be split in two."""
    remark: str = ""

    @property
    def count(self) -> int:
        return math.prod(self.lengths)

    @property
    def size(self) -> int:
        return self.count * (self.element.size if isinstance(self.element, HostStruct) else size_of(self.element))


class HostStruct(Struct, frozen=True, cache_hash=True):
    name: str
    fields: tuple[Field, ...]
    size: int


class Printer(ABC):
    """Collects the lines of one source file. Every name that it gets is a valid identifier already."""

    texts_are_macros: ClassVar[bool] = False
    """Whether the name of a text constant is also taken inside every struct."""
    fields_may_repeat_struct_name: ClassVar[bool] = True

    def __init__(self) -> None:
        self.lines: list[str] = []

    @staticmethod
    @abstractmethod
    def is_reserved(name: str) -> bool: ...

    @abstractmethod
    def comment(self, text: str) -> None: ...

    @abstractmethod
    def text(self, name: str, value: str) -> None:
        """Adds a string constant."""

    @abstractmethod
    def numbers(self, constants: Sequence[tuple[str, int]]) -> None:
        """Adds a group of integer constants."""

    @abstractmethod
    def struct(self, struct: HostStruct) -> None: ...

    @abstractmethod
    def alias(self, name: str, struct: HostStruct) -> None:
        """Adds another name for a struct that was added earlier."""

    @abstractmethod
    def source(self) -> str:
        """Returns the whole file."""

    def indented(self) -> list[str]:
        """Returns the lines as the body of a block."""
        return [line and f"    {line}" for line in "\n".join(self.lines).rstrip().split("\n")]
