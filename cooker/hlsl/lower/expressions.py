"""Lowers expressions."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from cooker.hlsl.check.operators import why_not_writable
from cooker.hlsl.lower.accesses import Accesses
from cooker.hlsl.lower.aggregates import part_of
from cooker.hlsl.lower.arithmetic import row_count, spread_value, swizzle
from cooker.hlsl.lower.intrinsics import lower_intrinsic
from cooker.hlsl.lower.methods import lower_method
from cooker.hlsl.lower.places import Direct, OutArgument, Place
from cooker.hlsl.lower.subset import Invoke, Routine, plain
from cooker.hlsl.tree import build, nodes
from cooker.hlsl.tree.nodes import Constant, Expression, Reference
from cooker.hlsl.tree.symbols import Function, Variable
from cooker.hlsl.tree.types import STREAMS, VOID, Numeric, Object, Struct
from cooker.model import causes

MAX_DEPTH = 48  # of one expression in the subset


class Expressions(Accesses):
    def __init__(self, routines: Mapping[Function, Routine], buffers: Sequence[Variable]) -> None:
        super().__init__(buffers)
        self.callees: dict[Routine, None] = {}
        self._routines = routines
        self._depth = 0

    def value(self, expression: Expression) -> Expression:
        self._depth += 1
        found = _LOWERINGS[type(expression)](self, expression)
        self._depth -= 1
        is_deep = self._depth % MAX_DEPTH == MAX_DEPTH - 1 and isinstance(found.type, Numeric)
        return self.copy(found) if is_deep else found

    def effect(self, expression: Expression) -> None:
        """Of an expression whose value nobody reads."""
        if isinstance(expression, nodes.Assign):
            self._assign(expression, gives_value=False)
        elif isinstance(expression, nodes.Update):
            self._update(expression, gives_value=False)
        elif isinstance(expression, nodes.Sequence):
            self.effect(expression.first)
            self.effect(expression.second)
        else:
            self.value(expression)

    def _read(self, found: Expression) -> Expression:
        return self.place(found).load()

    def _reference(self, found: Reference) -> Expression:
        variable = found.variable
        if variable.storage == "local" or (
            variable.storage in ("uniform", "static") and isinstance(found.type, Numeric)
        ):
            return Reference(plain(found.type), variable)
        if variable.storage == "resource" and isinstance(found.type, Struct):
            return self._block_as_struct(found)
        return self._read(found)

    def _member(self, found: nodes.Member) -> Expression:
        base = found.base
        if isinstance(base, Reference) and base.variable.storage == "local" and not found.field.bits:  # as most are
            return part_of(self._reference(base), found.field.word)
        return self._read(found)

    def _swizzle(self, found: nodes.Swizzle) -> Expression:
        if isinstance(found.base, Reference) and not build.numeric(found.base).is_matrix:
            return swizzle(self.value(found.base), found.components)
        return self._read(found)

    def _index(self, found: nodes.Index) -> Expression:
        is_block = isinstance(found.base, Reference) and found.base.variable.storage == "resource"
        if is_block and isinstance(found.type, Struct) and not isinstance(found.base.type, Object):
            return self._block_as_struct(found)
        return self._read(found)

    def _block_as_struct(self, found: Expression) -> Expression:
        """A `ConstantBuffer<T>` that is used whole."""
        assert isinstance(found.type, Struct)
        place = self.place(found, lasting=True)
        words = [place.part(partial(part_of, index=index)).load() for index in range(len(found.type.words))]
        return self.temporary(plain(found.type), nodes.Construct(plain(found.type), words) if words else None)

    def _convert(self, found: nodes.Convert) -> Expression:
        return self.convert(self.value(found.operand), found.operand.type, found.type)

    def _construct(self, found: nodes.Construct) -> Expression:
        types = [part.type for part in found.parts]
        return self.construct(found.type, list(zip(self.values(found.parts), types, strict=True)))

    def _unary(self, found: nodes.Unary) -> Expression:
        return self.by_rows(partial(build.unary, found.operator), self.value(found.operand))

    def _binary(self, found: nodes.Binary) -> Expression:
        if found.operator == "*" and (factor := _factor_of_matrix(found.left)):
            scalar, matrix = self.values([factor, found.right])
            return self._scale(matrix, scalar)
        left, right = self.values([found.left, _factor_of_matrix(found.right, found.operator) or found.right])
        return self._operate(found.operator, left, right)

    def _operate(self, operator: str, left: Expression, right: Expression) -> Expression:
        if not row_count(left.type):
            return self.binary(operator, left, right)
        if not row_count(right.type):
            return self._scale(left, right)
        return self.by_rows(partial(self.binary, operator), left, right)

    def _scale(self, matrix: Expression, factor: Expression) -> Expression:
        if isinstance(matrix, Constant) and isinstance(factor, Constant):
            factor = self.temporary(factor.type, factor)
        return nodes.Binary(matrix.type, "*", matrix, factor)

    def _select(self, found: nodes.Select) -> Expression:
        condition, first, second = self.values([found.condition, found.first, found.second])
        if first.type.holds_objects:
            self.doubt(causes.TEXTURE_VARIABLE)
        return self.by_rows(self.select, condition, first, second)

    def _branch(self, found: nodes.Branch) -> Expression:
        condition = self.value(found.condition)
        if isinstance(condition, Constant):
            return self.value(found.first if condition.values[0] else found.second)
        chosen = self.temporary(plain(found.type))

        def evaluate(side: Expression) -> None:
            self.store(chosen, self.value(side))

        self.choose([(condition, partial(evaluate, found.first)), (None, partial(evaluate, found.second))])
        return chosen

    def _sequence(self, found: nodes.Sequence) -> Expression:
        self.effect(found.first)
        return self.value(found.second)

    def _value_then_place(self, value: Expression, target: Expression, lasting: bool) -> tuple[Expression, Place]:
        """As in DXC, an assignment's right side comes first."""
        lowered, mark = self.value(value), self.mark()
        place = self.place(target, lasting)
        return self.keep([lowered], [mark])[0], place

    def _assign(self, found: nodes.Assign, gives_value: bool = True) -> Expression:
        value, place = self._value_then_place(
            found.value, found.target, lasting=gives_value or not isinstance(found.type, Numeric)
        )
        if value.type.holds_objects:
            self.doubt(causes.TEXTURE_VARIABLE)
        return self._store(place, value, found.target, gives_value)

    def _update(self, found: nodes.Update, gives_value: bool = True) -> Expression:
        type, computed = found.type, found.value.type
        operand = _factor_of_matrix(found.value, found.operator) or found.value
        value, place = self._value_then_place(operand, found.target, lasting=True)
        old = self.copy(place.load()) if gives_value and found.gives_old_value else place.load()
        new = self.convert(self._operate(found.operator, self.convert(old, type, computed), value), computed, type)
        new = self._store(place, new, found.target, gives_value and not found.gives_old_value)
        return old if found.gives_old_value else new

    def _store(self, place: Place, value: Expression, target: Expression, gives_value: bool) -> Expression:
        if gives_value:
            value = self.copy(value)
        elif isinstance(target, Reference) and isinstance(value.type, Numeric):
            value = self.unwrap(value)
        place.store(value)
        is_cut = isinstance(target, nodes.Member) and target.field.bits
        return place.load() if gives_value and is_cut else value

    def _call(self, found: nodes.Call) -> Expression:
        routine = self._routines[found.function]
        self.callees[routine] = None
        given = list(found.arguments)
        is_changed = bool(found.function.owner) and routine.parameters[0][1] == "inout"
        if found.function.owner and not why_not_writable(given[0]):  # the object is read after the arguments
            given[0] = nodes.Output(given[0].type, given[0], is_read=True)
        given = [each.target if isinstance(each, nodes.Output) and _is_stream(each) else each for each in given]
        values, targets = self.arguments(given)
        if found.function.owner and isinstance(given[0], nodes.Output) and not is_changed:
            given[0], values = found.arguments[0], [targets.pop(0).read(), *values]
        is_direct = all(map(_is_plain_variable, targets))
        inputs, outputs = iter(values), iter(targets)
        arguments: list[Expression] = []
        copies: list[tuple[OutArgument, Expression]] = []
        for argument, (parameter, how) in zip(given, routine.parameters, strict=True):
            if not isinstance(argument, nodes.Output):
                value = next(inputs)
                arguments.append(
                    self.temporary(value.type, value) if how == "inout" and not _is_stream(value) else value
                )
                continue
            target = next(outputs)
            if is_direct:
                arguments.append(target.place.load())
            else:
                arguments.append(self.temporary(parameter.type, target.read() if argument.is_read else None))
                copies.append((target, arguments[-1]))
        call: Expression = Invoke(routine.result, routine, arguments)
        if not routine.acts and not targets and routine.result is not VOID:
            return call
        if routine.result is VOID:
            self.block.append(nodes.Evaluate(self.at, call))
        result = Constant(VOID, ()) if routine.result is VOID else self.temporary(call.type, call)
        if routine.acts:
            self.note_action()
        for target in targets if is_direct else ():
            self.note_write(target.place.load())
        for target, copy in copies:
            target.write(copy)
        return result


def _factor_of_matrix(operand: Expression, operator: str = "*") -> Expression | None:
    """The scalar that is spread over a matrix of floats. To multiply by it is one instruction."""
    type = operand.type
    if (
        operator != "*"
        or not isinstance(type, Numeric)
        or type.scalar.kind != "float"
        or min(type.rows, type.columns) < 2
    ):
        return None
    if isinstance(operand, nodes.Convert) and operand.operand.type.size == 1:
        return build.convert(type.scalar.one, operand.operand)
    return spread_value(operand)


def _is_stream(value: Expression) -> bool:
    return isinstance(value.type, Object) and value.type.keyword in STREAMS


def _is_plain_variable(target: OutArgument) -> bool:
    place, output = target.place, target.output
    if not isinstance(place, Direct) or not isinstance(place.expression, Reference):
        return False
    return output.type == output.target.type and place.expression.variable.storage == "local"


_LOWERINGS: dict[type, Callable[[Expressions, Any], Expression]] = {
    nodes.Constant: Expressions.constant,
    nodes.Text: lambda out, found: found,
    nodes.Reference: Expressions._reference,
    nodes.Member: Expressions._member,
    nodes.Index: Expressions._index,
    nodes.Swizzle: Expressions._swizzle,
    nodes.Convert: Expressions._convert,
    nodes.Construct: Expressions._construct,
    nodes.Unary: Expressions._unary,
    nodes.Binary: Expressions._binary,
    nodes.Select: Expressions._select,
    nodes.Branch: Expressions._branch,
    nodes.Sequence: Expressions._sequence,
    nodes.Assign: Expressions._assign,
    nodes.Update: Expressions._update,
    nodes.Call: Expressions._call,
    nodes.Intrinsic: lower_intrinsic,
    nodes.Method: lower_method,
}
