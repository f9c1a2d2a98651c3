"""Works out the types of operators' operands and results, and decides what may be written to."""

from cooker.base.notes import ShaderFault
from cooker.hlsl.check import conversions
from cooker.hlsl.check.conversions import common_scalar, common_shape, concrete
from cooker.hlsl.tree import build, nodes
from cooker.hlsl.tree.nodes import Constant, Expression
from cooker.hlsl.tree.types import BOOL, INT, INT64, LITERAL_INT, UINT, Array, Numeric, Object, Scalar, Struct, Type

_ON_INTEGERS = frozenset({"&", "|", "^", "<<", ">>", "~"})
_READ_ONLY = {
    "uniform": "is a uniform, which the application fills: copy it, or declare it 'static'",
    "specialization": "is a specialization constant",
    "resource": "cannot be written",
}


def unary(operator: str, operand: Expression, at: int) -> Expression:
    type = _numeric(operator, operand, at)
    scalar = BOOL if operator == "!" else INT if type.scalar is BOOL else type.scalar.underlying
    operand = build.convert(scalar.of(type.shape), operand)
    return operand if operator == "+" else build.unary(operator, operand)


def binary(operator: str, left: Expression, right: Expression, at: int) -> Expression:
    a, b = _numeric(operator, left, at), _numeric(operator, right, at)
    shape = a.shape if a.shape == b.shape else common_shape(a, b)
    if shape is None:
        hint = ": did you mean mul()?" if operator == "*" and (a.is_matrix or b.is_matrix) else ""
        raise ShaderFault(f"'{operator}' cannot combine {a} and {b}{hint}", at)
    type = _scalar_of(operator, a.scalar, b.scalar).of(shape)
    result = build.binary(operator, build.convert(type, left), build.convert(type, right))
    if type.scalar.is_literal and not isinstance(result, Constant):
        return binary(operator, concrete(left), concrete(right), at)
    return result


def conditional(condition: Expression, first: Expression, second: Expression, at: int) -> Expression:
    test, a, b = _numeric("?:", condition, at), first.type, second.type
    if not isinstance(a, Numeric) or not isinstance(b, Numeric):
        if a != b or not isinstance(a, Struct | Array | Object):
            raise ShaderFault(f"'?:' cannot choose between {a} and {b}", at)
        return build.select(conversions.condition(condition, at), first, second)
    literals = None
    if not all(isinstance(each, Constant) for each in (condition, first, second)) and _are_literals(first, second):
        literals = _literal_value(first), _literal_value(second)
        first, second = _wide_enough(first), _wide_enough(second)
        a, b = build.numeric(first), build.numeric(second)
    scalar = a.scalar if a.scalar is b.scalar else common_scalar(a.scalar, b.scalar)
    shape = common_shape(a, b)
    if shape is not None and test.size > 1:
        shape = common_shape(scalar.of(shape), test)
    if shape is None:
        raise ShaderFault(f"'?:' cannot choose between {a} and {b} by {test}", at)
    condition = build.convert(BOOL.of(shape if test.size > 1 else ()), condition)
    chosen = build.select(condition, build.convert(scalar.of(shape), first), build.convert(scalar.of(shape), second))
    if isinstance(chosen, nodes.Select):
        chosen.literals = literals
    return chosen


def _are_literals(*sides: Expression) -> bool:
    """Whether each side is a literal. A choice between literals counts as a literal."""
    return all(build.numeric(each).scalar.is_literal or build.literals_in(each) for each in sides)


def _literal_value(side: Expression) -> float | None:
    return side.values[0] if isinstance(side, Constant) and len(set(side.values)) == 1 else None


def _wide_enough(side: Expression) -> Expression:
    type = build.numeric(side)
    if isinstance(side, Constant) and type.scalar.is_integer and not all(-(2**31) <= n < 2**32 for n in side.values):
        return build.convert(INT64.of(type.shape), side)
    return concrete(side)


def short_circuited(operation: Expression) -> Expression:
    """Makes a `?:`, `&&` or `||` evaluate only the side that it needs.

    On vectors, which HLSL 2021 refuses, these operators still evaluate both sides.
    """
    if isinstance(operation, nodes.Select) and operation.condition.type.size == 1 and not operation.type.holds_objects:
        return nodes.Branch(operation.type, operation.condition, operation.first, operation.second, operation.literals)
    if isinstance(operation, nodes.Binary) and operation.operator in ("&&", "||") and operation.type.size == 1:
        decided = build.constant(operation.type, operation.operator == "||")
        sides = (decided, operation.right) if operation.operator == "||" else (operation.right, decided)
        return nodes.Branch(operation.type, operation.left, *sides)
    return operation


def update(operator: str, target: Expression, value: Expression, at: int, gives_old_value: bool = False) -> Expression:
    check_writable(target, at)
    a, b = _numeric(operator, target, at), _numeric(operator, value, at)
    value = conversions.convert(value, _scalar_of(operator, a.scalar, b.scalar).of(a.shape), at)
    return nodes.Update(a, operator, target, value, gives_old_value)


def output(target: Expression, type: Type, is_read: bool, at: int) -> nodes.Output:
    check_writable(target, at)
    return nodes.Output(type, target, is_read)


def check_writable(target: Expression, at: int) -> None:
    if reason := why_not_writable(target):
        raise ShaderFault(f"cannot write to this: {reason}", at)


def why_not_writable(target: Expression) -> str | None:
    while not isinstance(target, nodes.Reference):
        if isinstance(target, nodes.Dereference):
            return None
        if isinstance(target, nodes.Convert) and isinstance(target.type, Struct):
            if not conversions.converts(target.operand.type, target.type):
                return "it is the result of a cast"
            target = target.operand
        elif isinstance(target, nodes.Call):
            return f"it is the result of {target.function.name}, which is a copy"
        elif not isinstance(target, nodes.Member | nodes.Index | nodes.Swizzle):
            return "it is a constant" if isinstance(target, Constant) else "it is a value, not a variable"
        elif isinstance(target, nodes.Swizzle) and len(set(target.components)) < len(target.components):
            return "its swizzle names a component twice"
        elif isinstance(target.base.type, Object):
            return None if target.base.type.is_writable else f"a {target.base.type.keyword} is read-only"
        else:
            target = target.base
    variable = target.variable
    if variable.storage in _READ_ONLY:
        return f"'{variable.name}' {_READ_ONLY[variable.storage]}"
    return f"'{variable.name}' is const" if "const" in variable.modifiers else None


def _numeric(operator: str, operand: Expression, at: int) -> Numeric:
    type = operand.type
    if not isinstance(type, Numeric):
        raise ShaderFault(f"'{operator}' needs numbers, not {type}", at)
    if type.scalar.kind == "float" and operator in _ON_INTEGERS:
        raise ShaderFault(f"'{operator}' needs integers, not {type}", at)
    return type


def _scalar_of(operator: str, a: Scalar, b: Scalar) -> Scalar:
    """Returns the scalar type that an operator computes in. A comparison's result is a bool all the same."""
    if operator in ("&&", "||"):
        return BOOL
    if operator not in ("<<", ">>"):
        scalar = common_scalar(a, b)
    elif a is LITERAL_INT and b is not LITERAL_INT:
        scalar = UINT if b is UINT else INT
    else:
        scalar = a.underlying
    return INT if scalar is BOOL and operator not in ("==", "!=") else scalar
