"""Lowers the statements of a function."""

from collections.abc import Iterator, Sequence

from cooker.hlsl.lower.chains import shorten_chain
from cooker.hlsl.lower.evaluator import Evaluator
from cooker.hlsl.lower.expressions import lower_effect
from cooker.hlsl.lower.values import filled
from cooker.hlsl.tree import nodes
from cooker.hlsl.tree.symbols import Variable
from cooker.lowered.expressions import Constant, Expression
from cooker.lowered.operations import Hint
from cooker.lowered.statements import (
    Action,
    Break,
    Case,
    Continue,
    Declare,
    Discard,
    If,
    Jump,
    Loop,
    Return,
    Statement,
    Store,
    Switch,
)
from cooker.lowered.types import BOOL, VOID
from cooker.model import causes

_TRUE, _FALSE = filled(BOOL.one, True), filled(BOOL.one, False)
_HINTS = {"unroll": Hint.UNROLL, "loop": Hint.DONT_UNROLL, "flatten": Hint.FLATTEN, "branch": Hint.DONT_FLATTEN}


class Statements:
    """Lowers the statements of one function. It leaves their expressions to an evaluator, and shares its emitter."""

    def __init__(self, evaluator: Evaluator) -> None:
        self.has_loops = False
        self.unrolls = False
        """Whether one of the loops has `[unroll]`."""
        self._evaluator, self._out = evaluator, evaluator.out
        self._has_continue = False  # whether the loop that is being lowered has a `continue`

    def lower(self, statements: Sequence[nodes.Statement]) -> None:
        for statement in statements:
            if ends(self._out.block):
                break
            self._statement(statement)

    def _statement(self, statement: nodes.Statement) -> None:
        self._out.at = statement.at
        if isinstance(statement, nodes.Evaluate):
            lower_effect(self._evaluator, statement.expression)
        elif isinstance(statement, nodes.Declare):
            self._declare(statement)
        elif isinstance(statement, nodes.Jump):
            self._jump(statement)
        elif isinstance(statement, nodes.If):
            self._if(statement)
        elif isinstance(statement, nodes.Loop):
            self._loop(statement)
        else:
            assert isinstance(statement, nodes.Switch)
            self._switch(statement)

    def _block(self, statements: Sequence[nodes.Statement]) -> list[Statement]:
        with self._out.nested() as block:
            self.lower(statements)
        return block

    def _declare(self, declaration: nodes.Declare) -> None:
        variable = declaration.variable.variable
        value = self._stored_in(variable, declaration.value) if declaration.value else None
        self._out.block.append(Declare(declaration.at, self._evaluator.local(variable), value))

    def _stored_in(self, variable: Variable, expression: nodes.Expression) -> Expression:
        value = self._out.unwrap(self._evaluator.value(expression))
        if variable.type.holds_objects:
            self._evaluator.origins.add(variable, self._evaluator.origins.of(expression))
        return self._out.precisely(value) if "precise" in variable.modifiers else value

    def _jump(self, jump: nodes.Jump) -> None:
        if jump.keyword == "discard":
            self._out.doubt(causes.DISCARD)
            self._out.act(Discard(jump.at))
            return
        self._out.jumps += 1
        self._has_continue |= jump.keyword == "continue"
        if jump.keyword == "return":
            value = self._stored_in(self._evaluator.result, jump.value) if jump.value else None
            self._out.block.append(Return(jump.at, value if value and value.type is not VOID else None))
        else:
            self._out.block.append(Break(jump.at) if jump.keyword == "break" else Continue(jump.at))

    def _if(self, statement: nodes.If) -> None:
        if shorter := shorten_chain(statement):
            self.lower(shorter)
        elif isinstance(condition := self._evaluator.value(statement.condition), Constant):
            self.lower(statement.then if condition.values[0] else statement.otherwise)
        else:
            then, otherwise = self._block(statement.then), self._block(statement.otherwise)
            self._out.block.append(If(statement.at, condition, then, otherwise, _HINTS.get(statement.hint, Hint.NONE)))

    def _loop(self, loop: nodes.Loop) -> None:
        evaluator, out = self._evaluator, self._out
        evaluator.origins.open_loops += 1
        before_test = len(evaluator.calls)
        with out.nested() as test:
            condition = evaluator.value(loop.condition) if loop.condition else _TRUE
        before_step = len(evaluator.calls)
        step = self._block(loop.step)
        # In SPIR-V, every path through a loop's step, or through the test of a `do` loop, must reach the next turn. A
        # callee with a dead end would break that rule.
        may_stall = evaluator.may_have_dead_ends(
            evaluator.calls[before_step:] if loop.tests_first else evaluator.calls[before_test:before_step]
        )
        outer, self._has_continue = self._has_continue, False
        body = self._block(loop.body)
        has_continue, self._has_continue = self._has_continue, outer
        evaluator.origins.open_loops -= 1
        self.has_loops = True
        self.unrolls |= loop.hint == "unroll"
        out.at, tests_first = loop.at, loop.tests_first
        if (test or may_stall) and not tests_first:
            again = out.temporary(BOOL.one, _TRUE)
            step, test = [*test, Store(loop.at, again, condition)], []
            condition, tests_first = again, True
        if may_stall and not has_continue:  # this way the loop can still be unrolled
            if not ends(body):
                body = [*body, *step]
            step = []
        elif may_stall or not all(map(_fits_in_a_step, step)):
            # The step moves to the top of the body, and is skipped the first time.
            has_run = out.temporary(BOOL.one, _FALSE)
            step, test = [], [If(loop.at, has_run, step, []), Store(loop.at, has_run, _TRUE), *test]
        if test:
            body, condition = [*test, If(loop.at, condition, [], [Break(loop.at)]), *body], _TRUE
        actions = [each for each in self._without_declarations(step) if isinstance(each, Action)]
        out.block.append(Loop(loop.at, condition, actions, body, tests_first, _HINTS.get(loop.hint, Hint.NONE)))

    def _switch(self, switch: nodes.Switch) -> None:
        selector = self._out.copy(self._evaluator.value(switch.selector))
        cases: list[Case] = []
        for statement in switch.body:
            if isinstance(statement, nodes.Label):
                cases.append(Case(int(statement.value.values[0]) if statement.value else None, []))
                continue
            if isinstance(statement, nodes.Declare):  # later cases see the variable, even if they skip this line
                self._out.block.append(Declare(statement.at, self._evaluator.local(statement.variable.variable)))
                if not statement.value:
                    continue
                assignment = nodes.Assign(statement.variable.type, statement.variable, statement.value)
                statement = nodes.Evaluate(statement.at, assignment)
            if cases and not ends(cases[-1].body):
                cases[-1].body += self._block([statement])
        if cases:
            if not ends(cases[-1].body):
                cases[-1].body.append(Break(switch.at))
            self._out.block.append(Switch(switch.at, selector, cases, _HINTS.get(switch.hint, Hint.NONE)))

    def _without_declarations(self, statements: list[Statement]) -> Iterator[Statement]:
        """Moves each declaration to the current block, and yields the statements with stores in their place."""
        for statement in statements:
            if not isinstance(statement, Declare):
                yield statement
                continue
            self._out.block.append(Declare(statement.at, statement.variable))
            if statement.value:
                yield Store(statement.at, statement.variable, statement.value)


def _fits_in_a_step(statement: Statement) -> bool:
    return isinstance(statement, Declare | Action)


def ends(statements: list[Statement]) -> bool:
    return bool(statements) and isinstance(statements[-1], Jump)
