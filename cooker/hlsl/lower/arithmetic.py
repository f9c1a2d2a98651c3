"""Operators on lowered values. A matrix goes row by row, and no operation is left with only constant operands."""

from collections.abc import Callable
from functools import reduce

from cooker.hlsl.lower.emitter import Emitter
from cooker.hlsl.lower.subset import from_rows
from cooker.hlsl.tree import build, nodes
from cooker.hlsl.tree.build import numeric
from cooker.hlsl.tree.nodes import Constant, Expression
from cooker.hlsl.tree.types import BOOL, INT, Array, Numeric, Scalar, Type

Operand = Expression | float
"""A plain number takes the type of the other operand."""


class Arithmetic(Emitter):
    def binary(self, operator: str, left: Expression, right: Operand) -> Expression:
        """Of scalars or vectors."""
        type = numeric(left)
        right = right if isinstance(right, Expression) else build.constant(type, right)
        if operator in ("<<", ">>"):  # Direct3D uses the amount's low bits. In Vulkan, too large a one is undefined
            right = self.binary("&", right, type.scalar.bits - 1)
            if isinstance(right, Constant) and not any(right.values):
                return left
        if operator == "%" and type.scalar.kind == "int":  # Vulkan's is undefined for negative operands
            left, right = self.reusable(left), self.reusable(right)
            return self.binary("-", left, self.binary("*", self.binary("/", left, right), right))
        if operator == "*" and type.scalar.kind == "float" and type.shape:
            for vector, other in ((left, right), (right, left)):
                if not isinstance(vector, Constant) and (factor := spread_value(other)):
                    return nodes.Binary(type, "*", vector, factor)
        found = build.binary(operator, left, right)
        if isinstance(found, nodes.Binary) and isinstance(left, Constant) and isinstance(right, Constant):
            found.left = self.temporary(left.type, left)
        return found

    def call(self, type: Type, name: str, *arguments: Expression) -> Expression:
        found = build.intrinsic(type, name, list(arguments))
        if isinstance(found, nodes.Intrinsic) and arguments and all(isinstance(each, Constant) for each in arguments):
            found.arguments[0] = self.temporary(arguments[0].type, arguments[0])
        return found

    def apply(self, name: str, first: Expression, *rest: Expression) -> Expression:
        """An intrinsic whose result has its first argument's type."""
        return self.call(first.type, name, first, *rest)

    def select(self, condition: Expression, first: Expression, second: Expression) -> Expression:
        type = first.type
        if isinstance(condition, Constant) and len(set(condition.values)) == 1:
            return first if condition.values[0] else second
        if isinstance(type, Numeric) and not type.is_matrix and not is_wide_integer(type):
            return build.select(condition, first, second)
        first, second = self.reusable(first), self.reusable(second)  # a derivative must not move into a branch
        chosen = self.temporary(type)
        self.choose([(condition, lambda: self.store(chosen, first)), (None, lambda: self.store(chosen, second))])
        return chosen

    def by_rows(self, operation: Callable[..., Expression], *operands: Expression) -> Expression:
        """Applies an operation on vectors to operands that may be matrices."""
        if not (count := row_count(operands[0].type)):
            return operation(*operands)
        rows = [self.rows(each) if row_count(each.type) else [self.reusable(each)] * count for each in operands]
        return self.matrix([operation(*each) for each in zip(*rows, strict=True)])

    def rows(self, matrix: Expression) -> list[Expression]:
        if isinstance(matrix, nodes.Construct):
            return matrix.parts
        matrix = self.reusable(matrix)
        return [element(matrix, row) for row in range(row_count(matrix.type))]

    def matrix(self, rows: list[Expression]) -> Expression:
        whole = build.construct(from_rows(numeric(rows[0]), len(rows)), rows)
        return self.copy(whole) if isinstance(whole.type, Array) else whole

    def components(self, vector: Expression) -> list[Expression]:
        size = vector.type.size
        vector = self.reusable(vector) if size > 1 else vector
        return [swizzle(vector, [each]) for each in range(size)]

    def by_components(self, operation: Callable[..., Expression], *vectors: Expression) -> Expression:
        return joined([operation(*each) for each in zip(*map(self.components, vectors), strict=True)])

    def total(self, operator: str, terms: list[Expression]) -> Expression:
        return reduce(lambda left, right: self.binary(operator, left, right), terms)


def cast(scalar: Scalar, value: Expression) -> Expression:
    """Of a scalar or a vector."""
    type = numeric(value)
    inner = value.operand if isinstance(value, nodes.Convert) and type.scalar is INT else None
    if isinstance(inner, nodes.Intrinsic) and inner.name == "sign" and inner.type is scalar.of(type.shape):
        return inner  # a float's sign is a whole number already
    return build.convert(scalar.of(type.shape), value)


def spread(value: Expression, size: int) -> Expression:
    return build.convert(numeric(value).scalar.vector(size), value)


def spread_value(vector: Expression) -> Expression | None:
    """The scalar that fills it, if one plainly does."""
    if isinstance(vector, nodes.Convert) and vector.operand.type is numeric(vector).scalar.one:
        return vector.operand
    if isinstance(vector, Constant) and len(set(map(repr, vector.values))) == 1:
        return Constant(numeric(vector).scalar.one, vector.values[:1])
    return None


def swizzle(vector: Expression, components: list[int] | tuple[int, ...]) -> Expression:
    size = vector.type.size
    if size == 1:
        return spread(vector, len(components))
    found = build.swizzle(vector, components)
    is_whole = isinstance(found, nodes.Swizzle) and found.components == tuple(range(found.base.type.size))
    return found.base if isinstance(found, nodes.Swizzle) and is_whole else found


def joined(parts: list[Expression]) -> Expression:
    """One vector, of scalars and vectors of one kind."""
    return build.construct(numeric(parts[0]).scalar.vector(sum(part.type.size for part in parts)), parts)


def element(whole: Expression, position: Expression | int) -> Expression:
    """Of an array, or a row of a matrix, or a component of a vector."""
    type = whole.type
    position = position if isinstance(position, Expression) else Constant(INT.one, (position,))
    if isinstance(type, Array):
        return build.index(type.element, whole, position)
    assert isinstance(type, Numeric)
    return build.index(type.scalar.of(type.shape[1:]), whole, position) if type.shape else whole


def row_count(type: Type) -> int:
    """Of a lowered matrix. 0 for a scalar or a vector."""
    if isinstance(type, Array):
        return type.length
    return type.rows if isinstance(type, Numeric) and type.is_matrix else 0


def is_wide_integer(type: Numeric) -> bool:
    return type.scalar.bits == 64 and type.scalar.is_integer


def truth(value: Expression) -> Expression:
    return cast(BOOL, value)
