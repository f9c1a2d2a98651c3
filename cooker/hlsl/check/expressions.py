"""Gives each expression its type."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, Any

from cooker.base.notes import ShaderFault
from cooker.hlsl import layout, literals
from cooker.hlsl.check import accesses, conversions, heaps, operators, type_names
from cooker.hlsl.check.initializers import from_parts, places_in
from cooker.hlsl.check.invocations import CallChecker
from cooker.hlsl.check.names import check_name, member_of
from cooker.hlsl.parse import syntax
from cooker.hlsl.parse.expressions import ASSIGNMENTS, parse_value
from cooker.hlsl.tree import build, nodes, types
from cooker.hlsl.tree.nodes import Constant, Expression
from cooker.hlsl.tree.symbols import Typed
from cooker.hlsl.tree.types import BOOL, INT, UINT, Array, Numeric, Object, Struct, Type

if TYPE_CHECKING:
    from cooker.hlsl.check.checker import Checker

_INTEGER_SUFFIXES = {"": types.LITERAL_INT, "l": INT, "u": UINT, "lu": UINT, "ll": types.INT64, "llu": types.UINT64}
_FLOAT_SUFFIXES = {"": types.LITERAL_FLOAT, "f": types.FLOAT, "h": types.HALF, "l": types.DOUBLE, "lf": types.DOUBLE}
_ZERO = Constant(UINT.one, (0,))


def converted(checker: Checker, node: syntax.Expression, type: Type, place: Typed | None = None) -> Expression:
    """Checks an initializer or an assigned value, which may be in braces, and converts it to `type`.

    If `type` is an array without a length, the result has the value's length.
    """
    if isinstance(node, syntax.Deferred):
        node = parse_value(node, checker.scope)
    if isinstance(node, syntax.Braces):
        return from_parts(type, _typed_items(checker, list(_items(checker, node)), place), node.at)
    value = heaps.typed(passed_on(checker, node), place, checker.heap_uses)
    if isinstance(type, Array) and not type.length and isinstance(value.type, Array):
        type = Array(type.element, value.type.length)
    if isinstance(type, Struct) and not checker.scope.dialect.is_2021 and conversions.are_alike(value.type, type):
        return build.convert(type, value)
    return conversions.convert(value, type, node.at)


def _items(checker: Checker, braces: syntax.Braces) -> Iterator[Expression]:
    for item in braces.items:
        if isinstance(item, syntax.Braces):
            yield from _items(checker, item)
        else:
            yield passed_on(checker, item)


def passed_on(checker: Checker, node: syntax.Expression) -> Expression:
    """Checks a value that goes straight to a place with a type. Only such a value may be an element of a heap."""
    if isinstance(node, syntax.Conditional):
        return _choice(checker, node)
    if isinstance(node, syntax.Index) and isinstance(base := node.base, syntax.Name) and base.path in heaps.HEAPS:
        if checker.scope.find(base.path):
            return checker.expression(node)
        index = conversions.integer_index(checker.expression(node.index), node.at) if checker.is_strict else _ZERO
        return heaps.HeapElement(heaps.UNTYPED, heaps.HEAPS[base.path], index, base.at)
    return checker.expression(node)


def _typed_items(checker: Checker, items: list[Expression], whole: Typed | None) -> list[Expression]:
    if all(each.type is not heaps.UNTYPED for each in items):
        return items
    places = places_in(whole) if whole else iter(())
    taken = ([*islice(places, max(each.type.size, 1)), None][0] for each in items)
    return [heaps.typed(each, place, checker.heap_uses) for each, place in zip(items, taken, strict=True)]


def _check_deferred(checker: Checker, deferred: syntax.Deferred) -> Expression:
    return checker.expression(parse_value(deferred, checker.scope))


def _check_braces(checker: Checker, braces: syntax.Braces) -> Expression:
    raise ShaderFault("values in braces can only initialize a variable", braces.at)


def _check_literal(checker: Checker, literal: syntax.Literal) -> Expression:
    if not (value := _literal(literal.text, checker.scope.dialect.native_16bit)):
        raise ShaderFault(f"'{literal.text[:40]}' is not a valid number", literal.at)
    return value


def _check_unary(checker: Checker, unary: syntax.Unary) -> Expression:
    operand = checker.expression(unary.operand)
    if isinstance(operand.type, Struct):
        return _call_operator(checker, unary.operator, operand, [], unary.at)
    if unary.operator in ("++", "--"):
        checker.effects += 1
        one = Constant(types.LITERAL_INT.one, (1,))
        return operators.update(unary.operator[0], operand, one, unary.at, unary.postfix)
    return operators.unary(unary.operator, operand, unary.at)


def _check_binary(checker: Checker, binary: syntax.Binary) -> Expression:
    operator, left = binary.operator, checker.expression(binary.left)
    if operator == "=":
        checker.effects += 1
        operators.check_writable(left, binary.at)
        return nodes.Assign(left.type, left, converted(checker, binary.right, left.type, heaps.holder_of(left)))
    if isinstance(left.type, Struct) and (operator != "," or "operator," in left.type.symbols):
        return _call_operator(checker, operator, left, [binary.right], binary.at)
    if operator in ("&&", "||"):
        return _check_logical(checker, binary, left)
    right = checker.expression(binary.right)
    if operator in ASSIGNMENTS:
        checker.effects += 1
        return operators.update(operator[:-1], left, right, binary.at)
    if operator == ",":
        right = conversions.concrete(right)
        return nodes.Sequence(right.type, left, right)
    return operators.binary(operator, left, right, binary.at)


def _check_logical(checker: Checker, binary: syntax.Binary, left: Expression) -> Expression:
    dialect, is_and = checker.scope.dialect, binary.operator == "&&"
    right = _skippable(checker, binary.right, left, is_and, dialect.short_circuits)
    result = operators.binary(binary.operator, left, heaps.typed(right, None, checker.heap_uses), binary.at)
    if dialect.is_2021 and result.type.size > 1:
        message = f"in HLSL 2021, '{binary.operator}' takes scalars: write {'and' if is_and else 'or'}(a, b)"
        raise ShaderFault(f"{message}, or set 'hlsl_version: 2018'", binary.at)
    return operators.short_circuited(result) if dialect.short_circuits else result


def _skippable(
    checker: Checker, node: syntax.Expression, condition: Expression, outcome: bool, may_be_dead: bool = True
) -> Expression:
    """Checks an operand that HLSL 2021 evaluates only if the condition has this outcome."""
    dialect, effects = checker.scope.dialect, checker.effects
    with checker.only_if(condition, outcome) if may_be_dead else nullcontext():
        value = passed_on(checker, node)
    is_doubtful = dialect.warns_of_version and not dialect.short_circuits and checker.effects != effects
    if is_doubtful and condition.type.size == 1 and not isinstance(value, Constant) and value.type is not heaps.UNTYPED:
        return nodes.Eager(value.type, value, node.at)
    return value


def _check_conditional(checker: Checker, conditional: syntax.Conditional) -> Expression:
    return heaps.typed(_choice(checker, conditional), None, checker.heap_uses)


def _choice(checker: Checker, conditional: syntax.Conditional) -> Expression:
    condition = checker.expression(conditional.condition)
    if checker.scope.dialect.is_2021 and condition.type.size > 1:
        message = "in HLSL 2021, the condition of '?:' is a scalar: write select(condition, a, b)"
        raise ShaderFault(f"{message}, or set 'hlsl_version: 2018'", conditional.at)
    first, second = (
        _skippable(checker, conditional.first, condition, True),
        _skippable(checker, conditional.second, condition, False),
    )
    if heaps.UNTYPED in (first.type, second.type):
        return heaps.chosen(
            conversions.condition(condition, conditional.at), first, second, checker.heap_uses, conditional.at
        )
    result = operators.conditional(condition, first, second, conditional.at)
    return operators.short_circuited(result) if checker.scope.dialect.short_circuits else result


def _check_cast(checker: Checker, cast: syntax.Cast) -> Expression:
    value, (type, modifiers) = passed_on(checker, cast.operand), type_names.resolve(checker, cast.type)
    if value.type is heaps.UNTYPED:
        return heaps.typed(value, heaps.holder(type, modifiers), checker.heap_uses)
    return conversions.cast(value, type, cast.at)


def _check_construction(checker: Checker, construction: syntax.Construction) -> Expression:
    type, parts = (
        type_names.resolve(checker, construction.type)[0],
        [checker.expression(each) for each in construction.arguments],
    )
    if len(parts) == 1 and parts[0].type.size != type.size:
        return conversions.cast(parts[0], type, construction.at)
    return from_parts(type, parts, construction.at)


def _check_size_of(checker: Checker, size_of: syntax.SizeOf) -> Expression:
    operand = size_of.operand
    if isinstance(operand, syntax.TypeName):
        type = type_names.resolve(checker, operand)[0]
    else:
        type = conversions.concrete(checker.expression(operand)).type
    if type.holds_objects or not isinstance(type, Numeric | Array | Struct):
        raise ShaderFault(f"{type} has no size", size_of.at)
    return build.constant(UINT.one, layout.size_of(type))


def _check_member(checker: Checker, access: syntax.Member) -> Expression:
    return member_of(checker.expression(access.base), access)


def _check_index(checker: Checker, indexing: syntax.Index) -> Expression:
    inner, inner_base = indexing.base, indexing.base.base if isinstance(indexing.base, syntax.Index) else None
    if not isinstance(inner, syntax.Index) or not isinstance(inner_base, syntax.Member):
        return _indexed(checker, checker.expression(inner), indexing)
    whole = checker.expression(inner_base.base)
    keyword = whole.type.keyword if isinstance(whole.type, Object) else ""
    has_slices = keyword.startswith(("Texture", "RWTexture2DMS")) and "Cube" not in keyword
    if has_slices and inner_base.name == ("sample" if "MS" in keyword else "mips"):
        slice, texel = checker.expression(inner.index), checker.expression(indexing.index)
        return accesses.in_slice(whole, texel, slice, indexing.at)
    return _indexed(checker, _indexed(checker, member_of(whole, inner_base), inner), indexing)


def _indexed(checker: Checker, base: Expression, indexing: syntax.Index) -> Expression:
    if isinstance(base.type, Struct):
        return _call_operator(checker, "[]", base, [indexing.index], indexing.at)
    return accesses.index(base, checker.expression(indexing.index), indexing.at, checker.never_runs)


def _call_operator(
    checker: Checker, symbol: str, left: Expression, rest: list[syntax.Expression], at: int
) -> Expression:
    """Calls an operator that a struct defines."""
    assert isinstance(left.type, Struct)
    if f"operator{symbol}" not in left.type.symbols:
        if symbol.endswith("=") and f"operator{symbol[:-1]}" in left.type.symbols and symbol not in ("<=", ">=", "!="):
            raise ShaderFault(f"a struct cannot define operator{symbol}: write 'a = a {symbol[:-1]} b'", at)
        raise ShaderFault(f"'{symbol}' needs numbers, not {left.type}, which has no operator{symbol}", at)
    return _with_arguments(checker, syntax.Call(at, (f"operator{symbol}",), rest)).on(left)


def _check_call(checker: Checker, call: syntax.Call) -> Expression:
    if call.receiver:
        receiver = checker.expression(call.receiver)
        return _with_arguments(checker, call).on(receiver)
    return _with_arguments(checker, call).by_name()


def _with_arguments(checker: Checker, call: syntax.Call) -> CallChecker:
    """Checks a call's arguments, and returns the object that works out what is called with them."""
    return CallChecker(checker, call, [passed_on(checker, each) for each in call.arguments])


@lru_cache(maxsize=4096)
def _literal(text: str, native_16bit: bool) -> Expression | None:
    if whole := literals.integer(text):
        scalar = _INTEGER_SUFFIXES["".join(sorted(whole[1]))]
        # As in C, an octal or hexadecimal literal may be unsigned.
        if text[0] == "0" and whole[0] >> scalar.bits - 1 and whole[1]:
            scalar = UINT if scalar.bits == 32 else types.UINT64
        return build.constant(scalar.one, whole[0])
    if real := literals.real(text):
        scalar = types.FLOAT16 if native_16bit and real[1] == "h" else _FLOAT_SUFFIXES[real[1]]
        return build.constant(scalar.one, real[0])
    if text in ("true", "false"):
        return Constant(BOOL.one, (text == "true",))
    if (code := literals.character(text)) is not None:
        return Constant(types.LITERAL_INT.one, (code,))
    return nodes.Text(types.STRING, text) if text[0] == '"' else None


CHECKS: dict[type, Callable[[Checker, Any], Expression]] = {
    syntax.Deferred: _check_deferred,
    syntax.Braces: _check_braces,
    syntax.Literal: _check_literal,
    syntax.Name: check_name,
    syntax.Unary: _check_unary,
    syntax.Binary: _check_binary,
    syntax.Conditional: _check_conditional,
    syntax.Cast: _check_cast,
    syntax.Construction: _check_construction,
    syntax.SizeOf: _check_size_of,
    syntax.Member: _check_member,
    syntax.Index: _check_index,
    syntax.Call: _check_call,
}
"""The function that checks each kind of expression. `Checker.expression` looks it up here."""
