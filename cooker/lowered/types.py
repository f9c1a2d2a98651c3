"""The types of values. There is one object for each vector, matrix and struct type, so `is` compares those."""

from collections.abc import Iterator
from enum import Enum
from itertools import repeat
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from cooker.lowered.expressions import Expression

Path = tuple[str, ...]
"""The identity of a global or a struct. It is unique within its program, and the same in each compile."""


class Vector:
    """One to four numbers. A scalar is a vector of size 1."""

    def __init__(self, scalar: "Scalar", size: int) -> None:
        self.scalar, self.size = scalar, size


class Matrix:
    """Two to four rows, each of two to four floats. An index gives a row, which SPIR-V and GLSL call a column."""

    def __init__(self, row: Vector, rows: int) -> None:
        self.row, self.rows, self.scalar, self.size = row, rows, row.scalar, rows * row.size


class Scalar(Enum):
    """The types that vectors and matrices are made of.

    A driver may compute a relaxed scalar with only 16 of its 32 bits.
    """

    BOOL = "bool", 32
    INT16 = "int", 16
    INT = "int", 32
    INT64 = "int", 64
    UINT16 = "uint", 16
    UINT = "uint", 32
    UINT64 = "uint", 64
    FLOAT16 = "float", 16
    FLOAT = "float", 32
    DOUBLE = "float", 64
    RELAXED_INT = "int", 32, True
    RELAXED_UINT = "uint", 32, True
    RELAXED_FLOAT = "float", 32, True

    def __init__(self, kind: Literal["bool", "int", "uint", "float"], bits: int, is_relaxed: bool = False) -> None:
        self.kind, self.bits, self.is_relaxed = kind, bits, is_relaxed
        self.is_float, self.is_integer = kind == "float", kind in ("int", "uint")
        self._vectors = [Vector(self, size) for size in range(1, 5)]
        self._matrices = {(rows, row.size): Matrix(row, rows) for rows in range(2, 5) for row in self._vectors[1:]}
        self.one = self._vectors[0]

    __hash__ = object.__hash__  # an enum's own hash is several times slower

    def vector(self, size: int) -> Vector:
        return self._vectors[size - 1]

    def matrix(self, rows: int, columns: int) -> Matrix:
        assert self.is_float
        return self._matrices[rows, columns]


class Array:
    def __init__(self, element: "Type", length: int, sized_by: "Expression | None" = None) -> None:
        self.element: Type = element
        self.size: int = element.size * length
        self.length = length
        """The number of elements. It is 0 for the array that fills a storage buffer."""
        self.sized_by = sized_by
        """The arithmetic on specialization constants that gives the length, if any. `length` is then the default."""
        self.is_specialized: bool = bool(sized_by) or is_specialized(element)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Array) and (self.element, self.length) == (other.element, other.length)

    def __hash__(self) -> int:
        return hash((self.element, self.length))


class Field(NamedTuple):
    name: str
    type: "Type"
    is_precise: bool = False


class Struct:
    def __init__(self, name: str, path: Path, fields: list[Field]) -> None:
        self.name, self.path, self.fields = name, path, fields
        self.size: int = sum(field.type.size for field in fields)
        self.is_specialized: bool = any(is_specialized(field.type) for field in fields)


class Void:
    size = 0


Type = Vector | Matrix | Array | Struct | Void
"""Any lowered type. The `size` of a type is the number of scalars in it."""

VOID = Void()
BOOL, INT, UINT, FLOAT, DOUBLE = Scalar.BOOL, Scalar.INT, Scalar.UINT, Scalar.FLOAT, Scalar.DOUBLE


def is_specialized(type: Type) -> bool:
    """Whether the type has an array whose length comes from a specialization constant."""
    return isinstance(type, (Array, Struct)) and type.is_specialized


def parts(type: Type) -> Iterator[Type]:
    """Yields the type of each member of a struct, each element of an array, or each row of a matrix."""
    if isinstance(type, Struct):
        return (field.type for field in type.fields)
    if isinstance(type, Array):
        return repeat(type.element, type.length)
    return repeat(type.row, type.rows) if isinstance(type, Matrix) else iter(())


def innermost(type: Type) -> Type:
    while isinstance(type, Array):
        type = type.element
    return type


def scalars_in(type: Type) -> set[Scalar]:
    type = innermost(type)
    if isinstance(type, Vector | Matrix):
        return {type.scalar}
    return {scalar for part in parts(type) for scalar in scalars_in(part)}
