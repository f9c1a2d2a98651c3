"""Decides which types convert to which, and what two types have in common."""

from functools import lru_cache

from cooker.base.notes import ShaderFault
from cooker.hlsl.tree import build, nodes
from cooker.hlsl.tree.nodes import Constant, Expression
from cooker.hlsl.tree.types import (
    BOOL,
    DOUBLE,
    FLOAT,
    FLOAT16,
    HALF,
    INT,
    INT16,
    INT64,
    LITERAL_FLOAT,
    LITERAL_INT,
    MIN_FLOAT,
    MIN_INT,
    MIN_UINT,
    UINT,
    UINT16,
    UINT64,
    VOID,
    Array,
    Numeric,
    Object,
    Scalar,
    Shape,
    Struct,
    Type,
)

MAX_SCALARS = 1 << 20  # This limits the scalars that a cast or an initializer takes apart or puts together.

FLOATS_BY_WIDTH = (FLOAT16, MIN_FLOAT, HALF, FLOAT, DOUBLE)
_INTEGERS_BY_WIDTH = ((INT16, UINT16), (MIN_INT, MIN_UINT), (INT, UINT), (INT64, UINT64))


@lru_cache(maxsize=256)
def common_scalar(a: Scalar, b: Scalar) -> Scalar:
    a, b = a.underlying, b.underlying
    if a is b:
        return a
    if a.is_literal and b.is_literal:
        return LITERAL_FLOAT
    if a.kind == "float" or b.kind == "float":
        return next((each for each in reversed(FLOATS_BY_WIDTH) if each in (a, b)), FLOAT)
    signed, unsigned = next((pair for pair in reversed(_INTEGERS_BY_WIDTH) if a in pair or b in pair), (INT, UINT))
    return unsigned if "uint" in (a.kind, b.kind) else signed


@lru_cache(maxsize=1024)
def common_shape(a: Numeric, b: Numeric) -> Shape | None:
    """Returns the shape in which two operands meet, or None if there is none.

    A single number spreads to the other's shape. Otherwise the larger operand is truncated.
    """
    larger, smaller = (a, b) if a.size >= b.size else (b, a)
    if a.size == b.size == 1:
        return max(a.shape, b.shape, key=len)
    if _reshapes(smaller, larger):
        return larger.shape
    return smaller.shape if _reshapes(larger, smaller) else None


def concrete(expression: Expression) -> Expression:
    """Gives a literal the type that it has when nothing else decides. Any other expression is returned as it is."""
    type = expression.type
    if not isinstance(type, Numeric) or not type.scalar.is_literal:
        return expression
    is_large = isinstance(expression, Constant) and max(expression.values) >= 2**31
    scalar = FLOAT if type.scalar is LITERAL_FLOAT else UINT if is_large else INT
    return build.convert(scalar.of(type.shape), expression)


def converts(source: Type, target: Type) -> bool:
    """Whether `source` converts to `target` without a cast."""
    if isinstance(source, Numeric) and isinstance(target, Numeric):
        return _reshapes(source, target)
    if isinstance(source, Struct) and isinstance(target, Struct):
        return target in source.ancestors()
    if isinstance(source, Object) and isinstance(target, Object):
        return source == target or _same_texels(source, target)
    if isinstance(source, Array) and isinstance(target, Array) and source.length == target.length:
        return source.element.size == target.element.size and converts(source.element, target.element)
    return source == target


def are_alike(a: Type, b: Type) -> bool:
    """Whether two unrelated structs hold the same scalars in order. HLSL 2018 converts those without a cast."""
    if not isinstance(a, Struct) or not isinstance(b, Struct) or a.size != b.size or b in a.ancestors():
        return False
    return not a.holds_objects and a.size <= MAX_SCALARS and list(a.scalars()) == list(b.scalars())


def convert(expression: Expression, target: Type, at: int) -> Expression:
    source = expression.type
    if source is target:
        return expression
    if not converts(source, target):
        hint = ": it needs a cast" if _casts(source, target) else ""
        raise ShaderFault(f"cannot convert {source} to {target}{hint}", at)
    return build.convert(target, expression)


def cast(expression: Expression, target: Type, at: int) -> Expression:
    if target is VOID:
        return nodes.Sequence(VOID, expression, Constant(VOID, ()))
    if expression.type != target and not converts(expression.type, target):
        check_flat(target, at)
        check_flat(expression.type, at)
        if not _casts(expression.type, target):
            raise ShaderFault(f"cannot convert {expression.type} to {target}", at)
    return build.convert(target, expression)


def condition(expression: Expression, at: int) -> Expression:
    if not isinstance(expression.type, Numeric) or expression.type.size > 1:
        hint = ": use any() or all()" if isinstance(expression.type, Numeric) else ""
        raise ShaderFault(f"a condition must be a scalar, not {expression.type}{hint}", at)
    return build.convert(BOOL.one, expression)


def integer_index(expression: Expression, at: int) -> Expression:
    type = expression.type
    if not isinstance(type, Numeric):
        raise ShaderFault(f"an index must be a number, not {type}", at)
    return build.convert((INT if type.scalar in (LITERAL_INT, INT, MIN_INT, INT16) else UINT).one, expression)


def check_flat(type: Type, at: int) -> None:
    """Refuses a type whose scalars cannot be listed one by one, as a cast or an initializer needs."""
    if type.size > MAX_SCALARS:
        raise ShaderFault(f"{type} has more than {MAX_SCALARS:,} numbers, too many to cast or initialize", at)
    while isinstance(type, Array):
        if type.sized_by:
            raise ShaderFault(
                "a specialization constant sizes this array, so it cannot be used as a whole: use its elements",
                at,
            )
        type = type.element


def _reshapes(source: Numeric, target: Numeric) -> bool:
    if source.size == 1 or target.size == 1:
        return True
    if source.is_matrix and target.is_matrix:
        return source.rows >= target.rows and source.columns >= target.columns
    is_line = 1 in (source.rows, source.columns) and 1 in (target.rows, target.columns)
    return source.size == target.size or (is_line and source.size > target.size)


def _casts(source: Type, target: Type) -> bool:
    """Whether a cast converts `source` to `target`.

    Among structs, arrays and numbers, a cast takes the scalars in order, or spreads a single one.
    """
    if not isinstance(source, Numeric | Array | Struct) or not isinstance(target, Numeric | Array | Struct):
        return False
    if isinstance(source, Numeric) and (isinstance(target, Numeric) or source.size == 1):
        return converts(source, target) or source.size == 1
    return source.size >= target.size and not (source.holds_objects or target.holds_objects)


def _same_texels(a: Object, b: Object) -> bool:
    """Whether two textures differ only in how their texels' type is spelt, as with `half4` and `float4`."""
    x, y = a.element, b.element
    if a.title != b.title or a.kind != "texture" or not isinstance(x, Numeric) or not isinstance(y, Numeric):
        return False
    return (x.scalar.kind, x.scalar.bits > 32, x.size) == (y.scalar.kind, y.scalar.bits > 32, y.size)
