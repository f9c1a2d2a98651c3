"""Lowers the statements of a function."""

from collections.abc import Iterator, Sequence

from cooker.hlsl.lower.chains import shorten_chain
from cooker.hlsl.lower.expressions import Expressions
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


class Statements(Expressions):
    has_loops = False
    unrolls = False
    _has_continue = False  # of the loop that is being lowered

    def statements(self, statements: Sequence[nodes.Statement]) -> None:
        for each in statements:
            if ends(self.block):
                break
            self._statement(each)

    def _statement(self, found: nodes.Statement) -> None:
        self.at = found.at
        if isinstance(found, nodes.Evaluate):
            self.effect(found.expression)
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
        with self.nested() as block:
            self.statements(statements)
        return block

    def _declare(self, found: nodes.Declare) -> None:
        variable = found.variable.variable
        value = self._stored_in(variable, found.value) if found.value else None
        self.block.append(Declare(found.at, self.local(variable), value))

    def _stored_in(self, variable: Variable, found: nodes.Expression) -> Expression:
        value = self.unwrap(self.value(found))
        if variable.type.holds_objects:
            self.origins.add(variable, self.origins.of(found))
        return self.precisely(value) if "precise" in variable.modifiers else value

    def _jump(self, found: nodes.Jump) -> None:
        if found.keyword == "discard":
            self.doubt(causes.DISCARD)
            self.act(Discard(found.at))
            return
        self.jumps += 1
        self._has_continue |= found.keyword == "continue"
        if found.keyword == "return":
            value = self._stored_in(self.result, found.value) if found.value else None
            self.block.append(Return(found.at, value if value and value.type is not VOID else None))
        else:
            self.block.append(Break(found.at) if found.keyword == "break" else Continue(found.at))

    def _if(self, found: nodes.If) -> None:
        if shorter := shorten_chain(found):
            self.statements(shorter)
        elif isinstance(condition := self.value(found.condition), Constant):
            self.statements(found.then if condition.values[0] else found.otherwise)
        else:
            then, otherwise = self._block(found.then), self._block(found.otherwise)
            self.block.append(If(found.at, condition, then, otherwise, _HINTS.get(found.hint, Hint.NONE)))

    def _loop(self, found: nodes.Loop) -> None:
        self.origins.open_loops += 1
        before_test = len(self.calls)
        with self.nested() as test:
            condition = self.value(found.condition) if found.condition else _TRUE
        before_step = len(self.calls)
        step = self._block(found.step)
        # In SPIR-V, every way through what ends a turn must lead on to the next turn.
        may_stall = self.may_have_dead_ends(
            self.calls[before_step:] if found.tests_first else self.calls[before_test:before_step]
        )
        outer, self._has_continue = self._has_continue, False
        body = self._block(found.body)
        has_continue, self._has_continue = self._has_continue, outer
        self.origins.open_loops -= 1
        self.has_loops = True
        self.unrolls |= found.hint == "unroll"
        self.at, tests_first = found.at, found.tests_first
        if (test or may_stall) and not tests_first:
            again = self.temporary(BOOL.one, _TRUE)
            step, test = [*test, Store(found.at, again, condition)], []
            condition, tests_first = again, True
        if may_stall and not has_continue:  # this way the loop can still be unrolled
            body, step = body if ends(body) else [*body, *step], []
        elif may_stall or not all(map(_fits_in_a_step, step)):
            # The step moves to the top of the body, and is skipped the first time.
            has_run = self.temporary(BOOL.one, _FALSE)
            step, test = [], [If(found.at, has_run, step, []), Store(found.at, has_run, _TRUE), *test]
        if test:
            body, condition = [*test, If(found.at, condition, [], [Break(found.at)]), *body], _TRUE
        actions = [each for each in self._without_declarations(step) if isinstance(each, Action)]
        self.block.append(Loop(found.at, condition, actions, body, tests_first, _HINTS.get(found.hint, Hint.NONE)))

    def _switch(self, found: nodes.Switch) -> None:
        selector = self.copy(self.value(found.selector))
        cases: list[Case] = []
        for each in found.body:
            if isinstance(each, nodes.Label):
                cases.append(Case(int(each.value.values[0]) if each.value else None, []))
                continue
            if isinstance(each, nodes.Declare):  # later cases see the variable, even if they jump over this
                self.block.append(Declare(each.at, self.local(each.variable.variable)))
                if not each.value:
                    continue
                each = nodes.Evaluate(each.at, nodes.Assign(each.variable.type, each.variable, each.value))
            if cases and not ends(cases[-1].body):
                cases[-1].body += self._block([each])
        if cases:
            cases[-1].body += [] if ends(cases[-1].body) else [Break(found.at)]
            self.block.append(Switch(found.at, selector, cases, _HINTS.get(found.hint, Hint.NONE)))

    def _without_declarations(self, statements: list[Statement]) -> Iterator[Statement]:
        """The declarations move to the current block, and leave stores behind."""
        for each in statements:
            if not isinstance(each, Declare):
                yield each
                continue
            self.block.append(Declare(each.at, each.variable))
            if each.value:
                yield Store(each.at, each.variable, each.value)


def _fits_in_a_step(statement: Statement) -> bool:
    return isinstance(statement, Declare | Action)


def ends(statements: list[Statement]) -> bool:
    return bool(statements) and isinstance(statements[-1], Jump)
