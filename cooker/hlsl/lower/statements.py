"""Lowers a function's body."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from cooker.hlsl.lower.chains import shorten_chain
from cooker.hlsl.lower.expressions import Expressions
from cooker.hlsl.lower.subset import Routine, plain
from cooker.hlsl.tree import build, nodes
from cooker.hlsl.tree.nodes import Body, Constant, Reference, Statement
from cooker.hlsl.tree.symbols import Function, Variable, mode
from cooker.hlsl.tree.types import BOOL, STREAMS, VOID, Numeric, Object
from cooker.model import causes

_TRUE, _FALSE = build.constant(BOOL.one, True), build.constant(BOOL.one, False)


def lower_body(body: Body, routines: Mapping[Function, Routine], buffers: Sequence[Variable]) -> Routine:
    """`routines` has its callees."""
    out, function = _Statements(routines, buffers), body.function
    result, out.at = plain(function.result.type), function.at
    out.statements(body.statements)
    if result is not VOID and not _ends(out.block):
        out.block.append(nodes.Jump(out.at, "return", out.temporary(result)))
    parameters = []
    for parameter in body.parameters:
        is_written, is_object = parameter in out.written, function.owner and parameter is body.parameters[0]
        is_stream = isinstance(parameter.type, Object) and parameter.type.keyword in STREAMS
        is_output = mode(parameter) != "in" or is_stream or (is_written and is_object)
        how = "inout" if is_output else "in" if is_written else "const"
        parameters.append((Reference(plain(parameter.type), parameter), how))
    return Routine(
        function=function,
        result=result,
        parameters=parameters,
        statements=out.block,
        acts=out.acts,
        callees=list(out.callees),
        may_have_dead_ends=out.has_loops or out.jumps > 1 or any(each.may_have_dead_ends for each in out.callees),
        doubts=out.doubts,
        handled=list(out.handled),
        uses_handles=out.uses_handles,
    )


class _Statements(Expressions):
    has_loops = False
    jumps = 0
    _has_continue = False  # the loop that is being lowered

    def statements(self, statements: Sequence[Statement]) -> None:
        for each in statements:
            if _ends(self.block):
                break
            self._statement(each)

    def _statement(self, found: Statement) -> None:
        self.at = found.at
        if isinstance(found, nodes.Evaluate):
            self.effect(found.expression)
        elif isinstance(found, nodes.Declare):
            value = self.unwrap(self.value(found.value)) if found.value else None
            self.block.append(
                nodes.Declare(found.at, Reference(plain(found.variable.type), found.variable.variable), value)
            )
        elif isinstance(found, nodes.Jump):
            self._jump(found)
        elif isinstance(found, nodes.If):
            self._if(found)
        elif isinstance(found, nodes.Loop):
            self._loop(found)
        else:
            assert isinstance(found, nodes.Switch)
            self._switch(found)

    def _block(self, statements: Sequence[Statement]) -> list[Statement]:
        with self.nested() as block:
            self.statements(statements)
        return block

    @contextmanager
    def _calls(self) -> Iterator[dict[Routine, None]]:
        """The routines that are called meanwhile."""
        before, self.callees = self.callees, {}
        yield self.callees
        before |= self.callees
        self.callees = before

    def _jump(self, found: nodes.Jump) -> None:
        self.jumps += 1
        self._has_continue |= found.keyword == "continue"
        value = self.value(found.value) if found.value else None
        if found.keyword == "discard":
            self.doubt(causes.DISCARD)
            self.note_action()
        if value and value.type.holds_objects:
            self.doubt(causes.TEXTURE_VARIABLE)
        self.block.append(nodes.Jump(found.at, found.keyword, value))

    def _if(self, found: nodes.If) -> None:
        if shorter := shorten_chain(found):
            self.statements(shorter)
        elif isinstance(condition := self.value(found.condition), Constant):
            self.statements(found.then if condition.values[0] else found.otherwise)
        else:
            self.block.append(
                nodes.If(found.at, condition, self._block(found.then), self._block(found.otherwise), found.hint)
            )

    def _loop(self, found: nodes.Loop) -> None:
        with self.nested() as test, self._calls() as of_test:
            condition = self.value(found.condition) if found.condition else _TRUE
        with self._calls() as of_step:
            step = self._block(found.step)
        outer, self._has_continue = self._has_continue, False
        body = self._block(found.body)
        has_continue, self._has_continue = self._has_continue, outer
        # In SPIR-V, every way through what ends a turn must lead on to the next.
        may_stall = any(each.may_have_dead_ends for each in (of_step if found.tests_first else of_test))
        self.has_loops = True
        self.at, tests_first = found.at, found.tests_first
        if (test or may_stall) and not tests_first:
            again = self.temporary(BOOL.one, _TRUE)
            step, test = [*test, _assignment(found.at, again, condition)], []
            condition, tests_first = again, True
        if may_stall and not has_continue:  # this way it can still be unrolled
            body, step = body if _ends(body) else [*body, *step], []
        elif may_stall or not all(map(_is_like_an_expression, step)):
            # A `for` holds only expressions. So the step moves to the top of the body, and is skipped the first time.
            has_run = self.temporary(BOOL.one, _FALSE)
            step, test = [], [nodes.If(found.at, has_run, step, []), _assignment(found.at, has_run, _TRUE), *test]
        if test:
            leave = nodes.If(found.at, condition, [], [nodes.Jump(found.at, "break")])
            body, condition = [*test, leave, *body], _TRUE
        step = self._without_declarations(step)
        self.block.append(nodes.Loop(found.at, condition, step, body, tests_first, found.hint))

    def _switch(self, found: nodes.Switch) -> None:
        selector = self.value(found.selector)
        selector = self.temporary(selector.type, selector) if isinstance(selector, Constant) else selector
        skipped: list[Statement] = []  # a declaration that is jumped over still counts
        with self.nested() as body:
            for each in found.body:
                if isinstance(each, nodes.Label):
                    body.append(each)
                elif body and not _ends(body):
                    self._statement(each)
                elif isinstance(each, nodes.Declare):
                    skipped.append(nodes.Declare(each.at, each.variable))
        self.statements(skipped)
        if body:
            body += [] if _ends(body) else [nodes.Jump(found.at, "break")]
            self.block.append(nodes.Switch(found.at, selector, body, found.hint))

    def _without_declarations(self, statements: list[Statement]) -> list[Statement]:
        """They move to the current block, and leave assignments."""
        kept = []
        for each in statements:
            if not isinstance(each, nodes.Declare):
                kept.append(each)
                continue
            self.block.append(nodes.Declare(each.at, each.variable))
            kept += [_assignment(each.at, each.variable, each.value)] if each.value else []
        return kept


def _assignment(at: int, target: Reference, value: nodes.Expression) -> Statement:
    return nodes.Evaluate(at, nodes.Assign(target.type, target, value))


def _is_like_an_expression(statement: Statement) -> bool:
    if isinstance(statement, nodes.Declare):  # values in braces cannot be assigned
        return not isinstance(statement.value, nodes.Construct) or isinstance(statement.value.type, Numeric)
    return isinstance(statement, nodes.Evaluate)


def _ends(statements: list[Statement]) -> bool:
    last = statements[-1] if statements else None
    return isinstance(last, nodes.Jump) and last.keyword != "discard"
