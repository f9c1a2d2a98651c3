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
        for each in statements:
            if ends(self._out.block):
                break
            self._statement(each)

    def _statement(self, found: nodes.Statement) -> None:
        self._out.at = found.at
        if isinstance(found, nodes.Evaluate):
            lower_effect(self._evaluator, found.expression)
        elif isinstance(found, nodes.Declare):
            self._declare(found)
        elif isinstance(found, nodes.Jump):
            self._jump(found)
        elif isinstance(found, nodes.If):
            self._if(found)
        elif isinstance(found, nodes.Loop):
            self._loop(found)
        else:
            assert isinstance(found, nodes.Switch)
            self._switch(found)

    def _block(self, statements: Sequence[nodes.Statement]) -> list[Statement]:
        with self._out.nested() as block:
            self.lower(statements)
        return block

    def _declare(self, found: nodes.Declare) -> None:
        variable = found.variable.variable
        value = self._stored_in(variable, found.value) if found.value else None
        self._out.block.append(Declare(found.at, self._evaluator.local(variable), value))

    def _stored_in(self, variable: Variable, found: nodes.Expression) -> Expression:
        value = self._out.unwrap(self._evaluator.value(found))
        if variable.type.holds_objects:
            self._evaluator.origins.add(variable, self._evaluator.origins.of(found))
        return self._out.precisely(value) if "precise" in variable.modifiers else value

    def _jump(self, found: nodes.Jump) -> None:
        if found.keyword == "discard":
            self._out.doubt(causes.DISCARD)
            self._out.act(Discard(found.at))
            return
        self._out.jumps += 1
        self._has_continue |= found.keyword == "continue"
        if found.keyword == "return":
            value = self._stored_in(self._evaluator.result, found.value) if found.value else None
            self._out.block.append(Return(found.at, value if value and value.type is not VOID else None))
        else:
            self._out.block.append(Break(found.at) if found.keyword == "break" else Continue(found.at))

    def _if(self, found: nodes.If) -> None:
        if shorter := shorten_chain(found):
            self.lower(shorter)
        elif isinstance(condition := self._evaluator.value(found.condition), Constant):
            self.lower(found.then if condition.values[0] else found.otherwise)
        else:
            then, otherwise = self._block(found.then), self._block(found.otherwise)
            self._out.block.append(If(found.at, condition, then, otherwise, _HINTS.get(found.hint, Hint.NONE)))

    def _loop(self, found: nodes.Loop) -> None:
        evaluator, out = self._evaluator, self._out
        evaluator.origins.open_loops += 1
        before_test = len(evaluator.calls)
        with out.nested() as test:
            condition = evaluator.value(found.condition) if found.condition else _TRUE
        before_step = len(evaluator.calls)
        step = self._block(found.step)
        # In SPIR-V, every path through a loop's step, or through the test of a `do` loop, must reach the next turn. A
        # callee with a dead end would break that rule.
        may_stall = evaluator.may_have_dead_ends(
            evaluator.calls[before_step:] if found.tests_first else evaluator.calls[before_test:before_step]
        )
        outer, self._has_continue = self._has_continue, False
        body = self._block(found.body)
        has_continue, self._has_continue = self._has_continue, outer
        evaluator.origins.open_loops -= 1
        self.has_loops = True
        self.unrolls |= found.hint == "unroll"
        out.at, tests_first = found.at, found.tests_first
        if (test or may_stall) and not tests_first:
            again = out.temporary(BOOL.one, _TRUE)
            step, test = [*test, Store(found.at, again, condition)], []
            condition, tests_first = again, True
        if may_stall and not has_continue:  # this way the loop can still be unrolled
            body, step = body if ends(body) else [*body, *step], []
        elif may_stall or not all(map(_fits_in_a_step, step)):
            # The step moves to the top of the body, and is skipped the first time.
            has_run = out.temporary(BOOL.one, _FALSE)
            step, test = [], [If(found.at, has_run, step, []), Store(found.at, has_run, _TRUE), *test]
        if test:
            body, condition = [*test, If(found.at, condition, [], [Break(found.at)]), *body], _TRUE
        actions = [each for each in self._without_declarations(step) if isinstance(each, Action)]
        out.block.append(Loop(found.at, condition, actions, body, tests_first, _HINTS.get(found.hint, Hint.NONE)))

    def _switch(self, found: nodes.Switch) -> None:
        selector = self._out.copy(self._evaluator.value(found.selector))
        cases: list[Case] = []
        for each in found.body:
            if isinstance(each, nodes.Label):
                cases.append(Case(int(each.value.values[0]) if each.value else None, []))
                continue
            if isinstance(each, nodes.Declare):  # later cases see the variable, even if they skip this line
                self._out.block.append(Declare(each.at, self._evaluator.local(each.variable.variable)))
                if not each.value:
                    continue
                each = nodes.Evaluate(each.at, nodes.Assign(each.variable.type, each.variable, each.value))
            if cases and not ends(cases[-1].body):
                cases[-1].body += self._block([each])
        if cases:
            cases[-1].body += [] if ends(cases[-1].body) else [Break(found.at)]
            self._out.block.append(Switch(found.at, selector, cases, _HINTS.get(found.hint, Hint.NONE)))

    def _without_declarations(self, statements: list[Statement]) -> Iterator[Statement]:
        """Moves each declaration to the current block, and yields the statements with stores in their place."""
        for each in statements:
            if not isinstance(each, Declare):
                yield each
                continue
            self._out.block.append(Declare(each.at, each.variable))
            if each.value:
                yield Store(each.at, each.variable, each.value)


def _fits_in_a_step(statement: Statement) -> bool:
    return isinstance(statement, Declare | Action)


def ends(statements: list[Statement]) -> bool:
    return bool(statements) and isinstance(statements[-1], Jump)
