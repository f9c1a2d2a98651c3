"""Gives each type of HLSL the lowered type that carries its values. The scalars keep their order."""

from functools import cache, lru_cache
from weakref import WeakKeyDictionary

from cooker.hlsl.tree import nodes
from cooker.hlsl.tree import types as hlsl
from cooker.hlsl.tree.symbols import Typed, Variable
from cooker.lowered.expressions import Binary, Constant, Convert, Expression, Specialization
from cooker.lowered.operations import Operator
from cooker.lowered.types import BOOL, FLOAT, INT, UINT, VOID, Array, Field, Scalar, Struct, Type, Vector

HANDLE = UINT.vector(2)
"""The type that stands for a resource in a variable. Its numbers tell which global it is, and which element of that."""

_SCALARS = {(each.kind, each.bits, each.is_relaxed): each for each in Scalar}
_STRUCTS: WeakKeyDictionary[hlsl.Struct, Struct] = WeakKeyDictionary()


def scalar_of(scalar: hlsl.Scalar) -> Scalar:
    if scalar.is_literal:
        return FLOAT if scalar.kind == "float" else INT
    return _SCALARS[scalar.kind, scalar.bits, scalar.is_minimum]


def integer(kind: str, bits: int) -> Scalar:
    return next(each for key, each in _SCALARS.items() if key == (kind, bits, False))


def in_full(scalar: Scalar) -> Scalar:
    """Returns the scalar that is stored like this one, but is never computed with fewer bits."""
    return _SCALARS[scalar.kind, scalar.bits, False]


def lowered(type: hlsl.Type) -> Type:
    if isinstance(type, hlsl.Numeric):
        return _of_numeric(type)
    if isinstance(type, hlsl.Array):
        return Array(lowered(type.element), type.length, _length(type.sized_by) if type.sized_by else None)
    if isinstance(type, hlsl.Struct):
        return struct_of(type)
    return HANDLE if isinstance(type, hlsl.Object) else VOID


def struct_of(struct: hlsl.Struct) -> Struct:
    """Returns the lowered struct. It has no base, and in place of bit fields it has the words that hold them."""
    if struct not in _STRUCTS:
        fields = [
            Field(each.stored_name, lowered(each.stored_type)) if each.bits else field_of(each) for each in struct.words
        ]
        _STRUCTS[struct] = Struct(struct.name, struct.path, fields)
    return _STRUCTS[struct]


def field_of(member: Typed) -> Field:
    return Field(member.name, lowered(member.type), "precise" in member.modifiers)


def from_rows(row: Vector, count: int) -> Type:
    """Returns the type with this many rows. SPIR-V has matrices only of floats, so any other matrix is an array."""
    return row.scalar.matrix(count, row.size) if row.scalar.is_float else Array(row, count)


def texel_scalar(element: hlsl.Type) -> Scalar:
    """Returns the scalar type of the channels of a texture that has this element type.

    A single 64-bit integer has a format of its own. Any other 64-bit number lies in two 32-bit channels.
    """
    first = (next(element.scalars()) or hlsl.FLOAT).underlying
    scalar = scalar_of(hlsl.WIDENED.get(first, first))
    is_split = scalar.bits == 64 and (scalar.is_float or element.size > 1)
    return UINT if scalar is BOOL or is_split else scalar


@cache
def pair(first: Vector, second: Vector) -> Struct:
    """Returns the struct in which an instruction gives two results."""
    path = ("", "pair", *(f"{each.scalar.name} {each.size}" for each in (first, second)))
    return Struct("Pair", path, [Field("first", first), Field("second", second)])


def specialization(variable: Variable) -> Specialization:
    assert isinstance(variable.value, nodes.Constant) and variable.placement.constant_id is not None
    id, [default] = variable.placement.constant_id, variable.value.values
    return Specialization(lowered(variable.type), variable.full_name, variable.path, id, default)


@lru_cache(maxsize=1024)
def _of_numeric(type: hlsl.Numeric) -> Type:
    scalar = scalar_of(type.scalar)
    if min(type.rows, type.columns) == 1:
        return scalar.vector(type.size)
    return from_rows(scalar.vector(type.columns), type.rows)


def _length(length: nodes.Expression) -> Expression:
    """Lowers the arithmetic on specialization constants that gives an array its length."""
    type = lowered(length.type)
    if isinstance(length, nodes.Reference):
        return specialization(length.variable)
    if isinstance(length, nodes.Binary):
        return Binary(type, Operator(length.operator), _length(length.left), _length(length.right))
    if isinstance(length, nodes.Convert):
        return Convert(type, _length(length.operand))
    assert isinstance(length, nodes.Constant)
    return Constant(type, length.values)
