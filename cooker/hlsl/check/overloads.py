"""Chooses among functions of one name. Each argument's conversion has a cost, and the least sum wins."""

from collections.abc import Sequence
from enum import IntEnum

from cooker.hlsl.check.conversions import FLOATS_BY_WIDTH, are_alike, common_scalar, concrete, converts
from cooker.hlsl.tree.nodes import Expression
from cooker.hlsl.tree.symbols import Function, mode
from cooker.hlsl.tree.types import Numeric, Pointer, Scalar, Struct, Type, innermost

_MAX_LISTED = 8


class _Cost(IntEnum):
    """The cost of each kind of conversion.

    No number of cheaper conversions outweighs a dearer one. A value is converted first to the common scalar (`BEFORE`),
    and then to the target's scalar (`AFTER`).
    """

    SPREAD = 1
    PROMOTION = 1 << 8
    SIGN_AFTER = 1 << 16
    SIGN_BEFORE = 1 << 24
    CAST_AFTER = 1 << 32
    CAST_BEFORE = 1 << 40
    TRUNCATION = 1 << 48


def cost(source: Type, target: Type) -> int | None:
    """Returns the cost of converting `source` to `target`, or None if that needs a cast or is impossible."""
    if source is target or source == target:
        return 0
    if not converts(source, target):
        return None
    if isinstance(source, Struct) and isinstance(target, Struct):
        return list(source.ancestors()).index(target) * _Cost.PROMOTION
    total = _Cost.SPREAD * (source.size < target.size) + _Cost.TRUNCATION * (source.size > target.size)
    source, target = innermost(source), innermost(target)
    if not isinstance(source, Numeric) or not isinstance(target, Numeric):
        return total + _Cost.PROMOTION
    if source.scalar is target.scalar:
        return total
    if isinstance(source.scalar, Pointer) and isinstance(target.scalar, Pointer):  # A struct may be declared twice.
        return total + _Cost.PROMOTION if source.scalar.target.name == target.scalar.target.name else None
    if target.scalar.underlying is not target.scalar:
        return None  # Only a cast makes an enum.
    common = common_scalar(source.scalar, target.scalar)
    before = _step(source.scalar, common, _Cost.SIGN_BEFORE, _Cost.CAST_BEFORE)
    return total + before + _step(common, target.scalar, _Cost.SIGN_AFTER, _Cost.CAST_AFTER)


def _step(source: Scalar, target: Scalar, sign: int, cast: int) -> int:
    if source is target:
        return 0
    if source.underlying is target:
        return _Cost.PROMOTION
    if source.kind == target.kind == "float":
        if source.is_literal:
            return cast if target.is_minimum else 0
        return _Cost.PROMOTION if FLOATS_BY_WIDTH.index(source) < FLOATS_BY_WIDTH.index(target) else cast
    if not (source.is_integer and target.is_integer) or target.is_minimum:
        return cast
    if source.is_literal:
        return 0
    if source.is_minimum:
        return _Cost.PROMOTION if source.kind == target.kind else cast
    return _Cost.PROMOTION if source.bits < target.bits else sign if source.bits == target.bits else cast


def cost_of_call(function: Function, arguments: Sequence[Type], mixes_structs: bool) -> int | None:
    parameters = function.parameters
    if len(arguments) > len(parameters) or not all(function.defaults[len(arguments) :]):
        return None
    total = 0
    for type, parameter in zip(arguments, parameters, strict=False):
        if mixes_structs and are_alike(type, parameter.type):
            total += _Cost.CAST_BEFORE
            continue
        how = mode(parameter)
        going_in = cost(type, parameter.type) if how != "out" else 0
        coming_out: int | None
        if how == "in":
            coming_out = 0
        elif isinstance(type, Struct):  # A struct that stands in for its base gets those members back.
            coming_out = cost(type, parameter.type)
        else:
            coming_out = cost(parameter.type, type)
        if going_in is None or coming_out is None:
            return None
        total += going_in + coming_out
    return total


def cheapest(
    functions: Sequence[Function], arguments: list[Expression], mixes_structs: bool = False
) -> tuple[list[Function], int]:
    """Returns the functions that take the arguments at the least cost, and that cost."""
    best, least = _cheapest(functions, [each.type for each in arguments], mixes_structs)
    if len(best) > 1:  # DXC gives up here. FXC goes on with 1 as an int and 1.0 as a float.
        best, _ = _cheapest(best, [concrete(each).type for each in arguments], mixes_structs)
    return best, least


def _cheapest(functions: Sequence[Function], arguments: list[Type], mixes_structs: bool) -> tuple[list[Function], int]:
    costs = {each: total for each in functions if (total := cost_of_call(each, arguments, mixes_structs)) is not None}
    least = min(costs.values(), default=0)
    return [each for each, total in costs.items() if total == least], least


def describe_call(name: str, arguments: Sequence[Expression]) -> str:
    return f"{name}({', '.join(str(each.type) for each in arguments)})"


def describe_candidates(candidates: Sequence[object]) -> str:
    more = f"; and {len(candidates) - _MAX_LISTED} more" if len(candidates) > _MAX_LISTED else ""
    noun = "candidates are" if len(candidates) > 1 else "candidate is"
    return f"the {noun} {'; '.join(map(str, candidates[:_MAX_LISTED]))}{more}"
