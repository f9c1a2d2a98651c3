"""The subset's types, and what lowering adds to the tree's nodes."""

from collections.abc import Callable
from functools import lru_cache
from weakref import WeakKeyDictionary

from msgspec import Struct as Record
from msgspec.structs import replace

from cooker.hlsl.tree import types
from cooker.hlsl.tree.nodes import Expression, Reference, Statement
from cooker.hlsl.tree.symbols import Function, Variable
from cooker.hlsl.tree.types import BOOL, FLOAT, INT, UINT, Array, Numeric, Object, Scalar, Struct, Type

HANDLE = UINT.vector(2)
"""Stands for a structured or byte address buffer in a variable: which global it is, and which element of that."""

_SCALARS = {("bool", 32): BOOL, ("int", 32): INT, ("uint", 32): UINT, ("float", 32): FLOAT}
_SCALARS |= {("int", 64): types.INT64, ("uint", 64): types.UINT64, ("float", 64): types.DOUBLE}
_STRUCTS: WeakKeyDictionary[Struct, Struct] = WeakKeyDictionary()


class Routine(Record, eq=False, weakref=True):
    """A lowered function."""

    function: Function
    result: Type
    parameters: list[tuple[Reference, str]]
    """Each with how it is passed: `const`, `in` if the body changes its copy, or `inout`."""
    statements: list[Statement]
    acts: bool
    """Whether it may do more than compute its result and its `inout` parameters."""
    callees: list["Routine"]
    may_have_dead_ends: bool
    """Whether it, or a callee, has a loop or several jumps. Its SPIR-V may then have a block that is never reached."""
    doubts: dict[str, int]
    """Where it first does what is legal only if the optimizer resolves or removes it, by `cooker.model.causes`."""
    handled: list[Variable]
    """The buffers that it makes handles of."""
    uses_handles: bool


class Invoke(Expression):
    routine: Routine
    arguments: list[Expression]


def plain_scalar(scalar: Scalar) -> Scalar:
    if scalar.is_literal:
        return FLOAT if scalar.kind == "float" else INT
    return _SCALARS[scalar.kind, scalar.bits]


def plain(type: Type) -> Type:
    """The type that carries this one's values. Its scalars keep their order."""
    if isinstance(type, Numeric):
        return _plain_numeric(type)
    if isinstance(type, Array):
        return Array(plain(type.element), type.length, type.sized_by)
    if isinstance(type, Struct):
        return _STRUCTS.get(type) or _plain_struct(type)
    if isinstance(type, Object):
        return HANDLE if type.is_buffer else plain_object(type)
    return type


def holds(type: Type, is_sought: Callable[[Scalar], bool]) -> bool:
    """Whether it has such a scalar anywhere."""
    if isinstance(type, Numeric):
        return is_sought(type.scalar)
    return any(holds(part, is_sought) for part in ([type.element] if isinstance(type, Array) else type.parts()))


def from_rows(row: Numeric, count: int) -> Type:
    """SPIR-V has matrices of floats only."""
    return row.scalar.of((count, row.size)) if row.scalar.kind == "float" else Array(row, count)


def plain_object(type: Object) -> Object:
    """As a global is declared."""
    if type.kind == "texture" and type.element:
        return Object(type.keyword, texel(type.element))
    keyword = "RWStructuredBuffer" if type.kind == "structured_buffer" and type.is_writable else type.keyword
    return Object(keyword, type.element and plain(type.element), type.count)


def texel(element: Type) -> Numeric:
    scalar = plain_scalar(next(element.scalars()) or FLOAT)
    return (UINT if scalar is BOOL else scalar).vector(element.size)


@lru_cache(maxsize=1024)
def _plain_numeric(type: Numeric) -> Type:
    scalar = plain_scalar(type.scalar)
    return (
        from_rows(scalar.vector(type.columns), type.rows)
        if min(type.rows, type.columns) > 1
        else scalar.vector(type.size)
    )


def _plain_struct(struct: Struct) -> Struct:
    """It has no base and no bit fields, only their words."""
    lowered = _STRUCTS[struct] = Struct(struct.name, struct.path, struct.namespace)
    for field in struct.words:
        type = UINT.one if field.bits else plain(field.type)
        lowered.words.append(replace(field, name=field.stored_name, type=type, index=field.word, bits=None))
    lowered.fields, lowered.size = lowered.words, sum(field.type.size for field in lowered.words)
    lowered.holds_objects = any(field.type.holds_objects for field in lowered.words)
    return lowered
