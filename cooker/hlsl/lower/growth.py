"""Refuses an `[unroll]` that would make more code than the optimizer can take within the time-out.

Only the loops that SPIRV-Tools unrolls count. Such a loop compares a counter with a constant, adds a constant to it,
has no jump out of its body, and holds no loop that stays. Any other `[unroll]` stays a loop, however long it runs.
"""

from collections.abc import Iterator, Sequence

from msgspec import Struct as Record
from msgspec.structs import astuple

from cooker.base.notes import ShaderFault
from cooker.hlsl.lower import values
from cooker.hlsl.lower.evaluator import MAX_CALLS, TOO_MANY_CALLS, Version
from cooker.hlsl.memory import remembered
from cooker.lowered import statements as s
from cooker.lowered.expressions import (
    Bias,
    Binary,
    Call,
    Constant,
    Convert,
    Expression,
    Gradients,
    Level,
    Local,
    Texel,
    Unary,
    Use,
)
from cooker.lowered.operations import Hint, Operator
from cooker.lowered.program import Passing
from cooker.lowered.types import Vector

# All the unrolled loops of one stage may take this many steps together.
MAX_STEPS = 32_768

_Known = dict[Local, Constant]
_HOLDING_CALLS = (Expression, Use, Texel, Bias, Level, Gradients, s.Ray)
_DIRECTIONS = {Operator.LESS: 1, Operator.AT_MOST: 1, Operator.GREATER: -1, Operator.AT_LEAST: -1}


class _Growth(Record):
    """What some code becomes once its calls are inlined and its loops are unrolled."""

    steps: int = 0
    calls: int = 0
    keeps_a_loop: bool = False

    def add(self, other: "_Growth") -> None:
        self.steps += other.steps
        self.calls += other.calls
        self.keeps_a_loop |= other.keeps_a_loop


def check_unrolling(entry: Version) -> None:
    if entry.unrolls:
        _of_routine(entry, ())


@remembered
def _of_routine(version: Version, arguments: tuple[tuple[Local, int], ...]) -> _Growth:
    """Measures the growth of a routine.

    `arguments` has the parameters whose values are known, which may bound a loop.
    """
    known = {parameter: Constant(parameter.type, (value,)) for parameter, value in arguments}
    return _Counter(version).block(version.own.routine.statements, known)


class _Counter:
    def __init__(self, version: Version) -> None:
        self._callees = {each.own.routine.path: each for each in version.callees}

    def block(self, statements: Sequence[s.Statement], known: _Known) -> _Growth:
        known, total = dict(known), _Growth()
        for statement in statements:
            total.add(self._statement(statement, known))
            if total.steps > MAX_STEPS:
                message = f"[unroll] makes {total.steps:,} steps up to here, and a stage may have {MAX_STEPS:,}"
                raise ShaderFault(f"{message}: use [loop] instead", statement.at)
            if total.calls > MAX_CALLS:
                raise ShaderFault(TOO_MANY_CALLS, statement.at)
            _follow(statement, known)
        return total

    def _statement(self, statement: s.Statement, known: _Known) -> _Growth:
        if isinstance(statement, s.Loop):
            return self._loop(statement, known)
        growth = self._calls(statement, known)
        for block in _blocks(statement):  # the optimizer unrolls before it drops a dead branch
            growth.add(self.block(block, known))
        return growth

    def _loop(self, loop: s.Loop, known: _Known) -> _Growth:
        written = list(_written(loop))
        steady = {variable: known[variable] for variable in known.keys() - written}
        turn = self.block([*loop.body, *loop.step], steady)
        turn.add(self._calls(loop.condition, steady))
        may_unroll = loop.hint is Hint.UNROLL and not turn.keeps_a_loop and not _leaves(loop.body)
        turns = _turns(loop, written, known, steady) if may_unroll else None
        if turns is None:
            return _Growth(turn.steps, turn.calls, keeps_a_loop=True)
        return _Growth(turns * max(turn.steps, 1), turns * turn.calls)

    def _calls(self, holder: Expression | s.Statement, known: _Known) -> _Growth:
        growth = _Growth()
        if not self._callees:
            return growth
        for call in _calls_in(holder):
            callee = self._callees[call.routine.path]
            growth.calls += 1
            if not callee.unrolls:
                growth.add(_Growth(calls=callee.calls, keeps_a_loop=callee.has_loops))
                continue
            pairs = zip(callee.own.routine.parameters, call.arguments, strict=True)
            arguments = ((parameter.variable, _value(each, known)) for parameter, each in pairs)
            growth.add(_of_routine(callee, tuple((name, int(value.values[0])) for name, value in arguments if value)))
        return growth


def _turns(loop: s.Loop, written: list[Local], before: _Known, steady: _Known) -> int | None:
    """Returns how often the loop runs, if it is of the form `for (i = 0; i < 8; i += 2)`."""
    test = loop.condition
    if not (loop.tests_first and isinstance(test, Binary) and test.operator in _DIRECTIONS):
        return None
    if not isinstance(counter := test.left, Local) or written.count(counter) != 1:
        return None
    stores = (each for each in (*loop.body, *loop.step) if isinstance(each, s.Store) and each.target is counter)
    change = next((each.value for each in stores), None)
    if not isinstance(change, Binary) or change.operator not in (Operator.ADD, Operator.SUBTRACT):
        return None
    first, bound, stride = before.get(counter), _value(test.right, steady), _value(change.right, steady)
    if change.left is not counter or not (first and bound and stride):
        return None
    direction = _DIRECTIONS[test.operator]
    step = int(stride.values[0]) * (1 if change.operator is Operator.ADD else -1)
    stop = int(bound.values[0]) + (direction if test.operator in (Operator.AT_MOST, Operator.AT_LEAST) else 0)
    return max(0, -((int(first.values[0]) - stop) // step)) if step * direction > 0 else None


def _value(expression: Expression, known: _Known) -> Constant | None:
    """Returns the value of an integer or a bool, if it follows from constants and known variables."""
    type = expression.type
    if not isinstance(type, Vector) or type.size > 1 or type.scalar.is_float:
        return None
    folded: Expression | None = expression
    if isinstance(expression, Local):
        folded = known.get(expression)
    elif isinstance(expression, Convert) and (operand := _value(expression.operand, known)):
        folded = values.cast(type.scalar, operand)
    elif isinstance(expression, Unary) and (operand := _value(expression.operand, known)):
        folded = values.unary(expression.operator, operand)
    elif isinstance(expression, Binary) and (left := _value(expression.left, known)):
        right = _value(expression.right, known)
        folded = right and values.binary(expression.operator, left, right)
    return folded if isinstance(folded, Constant) else None


def _follow(statement: s.Statement, known: _Known) -> None:
    """Brings the known values up to date after a statement."""
    variable = statement.variable if isinstance(statement, s.Declare) else getattr(statement, "target", None)
    value = _value(statement.value, known) if isinstance(statement, s.Declare | s.Store) and statement.value else None
    for each in _written(statement):
        known.pop(each, None)
    if isinstance(variable, Local) and value:
        known[variable] = value


def _written(statement: s.Statement) -> Iterator[Local]:
    """Yields a variable for each place where the statement changes it."""
    targets = [statement.target] if isinstance(statement, s.Store) else []
    call = statement.call if isinstance(statement, s.Invoke) else getattr(statement, "value", None)
    if isinstance(call, Call):
        pairs = zip(call.routine.parameters, call.arguments, strict=True)
        targets += (argument for (_, passing), argument in pairs if passing is Passing.IN_OUT)
    yield from (each for each in map(values.root, targets) if isinstance(each, Local))
    for block in _blocks(statement):
        for inner in block:
            yield from _written(inner)


def _leaves(statements: Sequence[s.Statement], is_in_switch: bool = False) -> bool:
    """Whether a jump leaves the body of a loop.

    A jump in an inner loop counts too. It keeps that loop from being unrolled, and so the outer one stays anyway.
    """
    for statement in statements:
        if isinstance(statement, s.Jump) and not (is_in_switch and isinstance(statement, s.Break)):
            return True
        if any(_leaves(block, is_in_switch or isinstance(statement, s.Switch)) for block in _blocks(statement)):
            return True
    return False


def _blocks(statement: s.Statement) -> list[Sequence[s.Statement]]:
    if isinstance(statement, s.If):
        return [statement.then, statement.otherwise]
    if isinstance(statement, s.Loop):
        return [statement.body, statement.step]
    return [each.body for each in statement.cases] if isinstance(statement, s.Switch) else []


def _calls_in(holder: Expression | s.Statement) -> Iterator[Call]:
    """Yields the calls in an expression, or in a statement apart from the blocks that it holds."""
    pending: list[object] = [*astuple(holder)] if isinstance(holder, s.Statement) else [holder]
    while pending:
        if isinstance(part := pending.pop(), Call):
            yield part
        if isinstance(part, list):
            pending += part
        elif isinstance(part, _HOLDING_CALLS) and not isinstance(part, Local | Constant):
            pending += astuple(part)
