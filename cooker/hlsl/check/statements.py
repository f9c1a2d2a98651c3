"""Checks a function's body."""

from collections.abc import Callable, Sequence
from typing import Any

from msgspec import Struct as Record

from cooker.base.notes import Note, ShaderFault
from cooker.hlsl.check import conversions, declarations, expressions, type_names
from cooker.hlsl.check.checker import Checker
from cooker.hlsl.check.declarations import Definition, Static
from cooker.hlsl.check.heaps import HeapUses
from cooker.hlsl.check.inquiry import ProgramInquiry
from cooker.hlsl.check.scope import Scope
from cooker.hlsl.parse import syntax
from cooker.hlsl.parse.statements import parse_body
from cooker.hlsl.tree import build, nodes
from cooker.hlsl.tree.nodes import Body, Constant, Expression, Statement
from cooker.hlsl.tree.symbols import Symbol, Variable
from cooker.hlsl.tree.types import BOOL, INT, STREAMS, UINT, VOID, Numeric, Object, Struct, Type


class Checked(Record, eq=False):
    body: Body
    statics: list[Static]
    definitions: list[Definition]
    """The methods of the structs that the body defines."""
    notes: list[Note]
    heap_uses: HeapUses
    addressed: dict[Struct, None]


def check_body(definition: Definition, inquiry: ProgramInquiry) -> Checked:
    function, own = definition.function, definition.own
    checker = BodyChecker(definition, inquiry)
    statements = checker.block(parse_body(definition.body, checker.scope))
    if own.result.type is not VOID and not _always_leaves(statements):
        if not checker.returns:
            raise ShaderFault(f"'{own.name}' must return {own.result.type}, but has no 'return'", own.at)
        checker.notes.append(Note("warning", f"'{own.name}' may end without returning a value", own.at))
    parameters = [checker.this, *own.parameters] if checker.this else own.parameters
    body = Body(function, parameters, statements, checker.calls, checker.passes_memory, checker.has_atomic_parameter)
    return Checked(body, checker.statics, checker.definitions, checker.notes, checker.heap_uses, checker.addressed)


class BodyChecker(Checker):
    """Checks statements, and makes local variables of what they declare."""

    def __init__(
        self, definition: Definition, inquiry: ProgramInquiry, skipped: list[ShaderFault] | None = None
    ) -> None:
        """With a list in `skipped`, the check is lenient: it adds each error to that list, and goes on."""
        function, own = definition.function, definition.own
        super().__init__(definition.scope.inner(path=function.path), inquiry)
        self.skipped = skipped
        self.returns = False
        self._result = own.result
        self._output: list[Statement] = []
        self._declared = 0
        self._in_loop = self._in_switch = False
        if function.owner:
            self.this = Variable(name="this", at=own.at, type=function.owner)
        for parameter in own.parameters:
            if parameter.name:
                self.add(parameter)

    def path_of(self, name: str) -> syntax.Path:
        """Returns the path of a local symbol. Blocks have no names, so what they declare is numbered."""
        if self.scope.path[-1].endswith(")"):  # The scope is a block of the function, and not a local struct.
            self._declared += 1
        return (*self.scope.path, f"{name} {self._declared}")

    def add(self, symbol: Symbol) -> None:
        """Adds a local symbol.

        In HLSL 2018, the variable of a `for` loop belongs to the block around it, and may be declared again.
        """
        if self.leaked and any(each in self.leaked for each in self.scope.here(symbol.name)):
            del self.scope.symbols[symbol.name]
        super().add(symbol)

    def block(self, statements: Sequence[syntax.Statement]) -> list[Statement]:
        output, scope = self._output, self.scope
        self._output, self.scope = [], scope.inner()
        for statement in statements:
            self.statement(statement)
        inside, self._output, self.scope = self._output, output, scope
        return inside

    def statement(self, statement: syntax.Statement) -> None:
        scope = self.scope
        try:
            if check := _CHECKS.get(type(statement)):
                check(self, statement)
            elif isinstance(statement, syntax.Function | syntax.Buffer):
                raise ShaderFault(f"'{statement.head.name}' must be declared outside functions", statement.at)
            elif isinstance(statement, syntax.Template):
                raise ShaderFault("a template must be declared outside functions", statement.at)
            # The function's declaration has already applied the pragma.
            elif not isinstance(statement, syntax.PackMatrix):
                declarations.declare(self, statement)
        except ShaderFault as fault:
            if self.skipped is None:
                raise
            self.skipped.append(fault)
            self.scope = scope

    def define(self, definition: syntax.Structure | syntax.Enumeration) -> Type:
        """Defines a local struct or enum.

        A struct's methods are checked later, but see the blocks around them as those are now.
        """
        count = len(self.definitions)
        defined = super().define(definition)
        for each in self.definitions[count:]:
            if each.scope.outer is self.scope and self.scope.path[-1].endswith(")"):
                each.scope.outer = self.scope.as_seen_by_a_struct()
        return defined

    def declare_function(self, declaration: syntax.Function, owner: Struct | None) -> None:
        """Declares a method of a local struct, whose head must not replace the calls that the body has made."""
        calls = self.calls
        super().declare_function(declaration, owner)
        self.calls = calls

    def declare_variable(self, variable: Variable, declarator: syntax.Declarator) -> None:
        if "groupshared" in variable.modifiers:
            raise ShaderFault(f"groupshared '{variable.name}' must be declared outside functions", variable.at)
        if isinstance(variable.type, Object) and variable.type.keyword in STREAMS:
            raise ShaderFault(f"{variable.type.keyword} can only be a parameter's type", variable.at)
        value = declarations.initial_value(
            self, variable, _without_assignment_to(variable.name, declarator.initializer)
        )
        self.add(variable)
        if variable.value:
            return
        if "static" not in variable.modifiers:
            self._output.append(nodes.Declare(variable.at, build.reference(variable), value))
            return
        variable.storage = "static"
        self.statics.append(Static(variable, value if isinstance(value, Constant) else None, {}))
        if value and not isinstance(value, Constant):
            self._initialize_once(variable, value)

    def _initialize_once(self, variable: Variable, value: Expression) -> None:
        at = variable.at
        flag = Variable(name="initialized", at=at, path=self.path_of("initialized"), type=BOOL.one, storage="static")
        self.statics.append(Static(flag, None, {}))
        done = build.reference(flag)
        stores = [(build.reference(variable), value), (done, build.constant(BOOL.one, True))]
        first_time: list[Statement] = [nodes.Evaluate(at, nodes.Assign(each[0].type, *each)) for each in stores]
        self._output.append(nodes.If(at, build.unary("!", done), first_time, []))

    def _compound(self, block: syntax.Block) -> None:
        self._output += self.block(block.statements)

    def _evaluate(self, statement: syntax.Evaluate) -> None:
        self._output.append(nodes.Evaluate(statement.at, self.expression(statement.expression)))

    def condition(self, node: syntax.Expression) -> Expression:
        try:
            return conversions.condition(self.expression(node), node.at)
        except ShaderFault:
            if self.skipped is None:
                raise
            return Expression(UINT.one)

    def _branch(self, branch: syntax.Statement | None) -> list[Statement]:
        """Checks a branch of an `if` or the body of a loop, and refuses a `case` inside it."""
        if not branch:
            return []
        statements = self.block(branch.statements if isinstance(branch, syntax.Block) else [branch])
        if label := next((each for each in statements if isinstance(each, nodes.Label)), None):
            raise ShaderFault("a 'case' or 'default' must stand directly in its switch", label.at)
        return statements

    def _if(self, statement: syntax.If) -> None:
        outer = self.scope
        if statement.start:
            self.scope = outer.inner()
            self.statement(statement.start)
        condition, hint = self.condition(statement.condition), _hint(statement.hints, "branch", "flatten")
        with self.only_if(condition, True):
            then = self._branch(statement.then)
        with self.only_if(condition, False):
            otherwise = self._branch(statement.otherwise)
        self._output.append(nodes.If(statement.at, condition, then, otherwise, hint))
        self.scope = outer

    def _loop(self, loop: syntax.Loop) -> None:
        outer, was_in_loop = self.scope, self._in_loop
        self.scope = own = outer.inner()
        if loop.start:
            self.statement(loop.start)
        self.scope = own.inner()
        output, self._output = self._output, []
        if loop.declared:
            self.statement(loop.declared)
        condition = self.condition(loop.condition) if loop.condition else None
        if loop.step and self._output and isinstance(declared := self._output[-1], nodes.Declare) and declared.value:
            output.append(nodes.Declare(declared.at, declared.variable))  # The step may use the variable too.
            self._output[-1] = nodes.Evaluate(
                declared.at, nodes.Assign(declared.value.type, declared.variable, declared.value)
            )
        if loop.declared and condition:
            self._output.append(nodes.If(loop.at, condition, [], [nodes.Jump(loop.at, "break")]))
            condition = None
        step: list[Statement] = [nodes.Evaluate(loop.step.at, self.expression(loop.step))] if loop.step else []
        self._in_loop = True
        body = self._output + self._branch(loop.body)
        output.append(nodes.Loop(loop.at, condition, step, body, loop.tests_first, _hint(loop.hints, "unroll", "loop")))
        self._output, self._in_loop, self.scope = output, was_in_loop, outer
        if not outer.dialect.is_2021:
            self._leak(own, outer)

    def _leak(self, own: Scope, outer: Scope) -> None:
        for name, symbols in own.symbols.items():
            hidden = outer.find((name,), Variable)
            self.leaked[symbols[-1]] = bool(hidden) and self.leaked.get(hidden[-1], True)
            outer.symbols[name] = symbols

    def _switch(self, switch: syntax.Switch) -> None:
        outer, was_in_switch = self.scope, self._in_switch
        self.scope, self._in_switch = outer.inner(), True
        if switch.start:
            self.statement(switch.start)
        selector = conversions.concrete(self.expression(switch.selector))
        type = selector.type
        if not isinstance(type, Numeric) or type.size > 1 or type.scalar.bits > 32:
            raise ShaderFault(f"a switch needs an integer of 32 bits, not {type}", switch.selector.at)
        selector = build.convert((UINT if type.scalar.kind == "uint" else INT).one, selector)
        body, seen = self.block([switch.body]), set()
        for label in (each for each in body if isinstance(each, nodes.Label)):
            label.value = label.value and build.constant(selector.type, label.value.values[0])
            if (value := label.value.values[0] if label.value else "default") in seen:
                raise ShaderFault(f"this switch has two labels for {value}", label.at)
            seen.add(value)
        self._output.append(nodes.Switch(switch.at, selector, body, _hint(switch.hints, "branch", "flatten")))
        self.scope, self._in_switch = outer, was_in_switch

    def _label(self, label: syntax.Label) -> None:
        if not self._in_switch:
            raise ShaderFault("this label is not in a switch", label.at)
        number = type_names.integer(self, label.value, "a case", range(-(2**31), 2**32)) if label.value else None
        self._output.append(nodes.Label(label.at, None if number is None else build.constant(INT.one, number)))

    def _jump(self, jump: syntax.Jump) -> None:
        keyword, value = jump.keyword, None
        if keyword in ("break", "continue") and not (self._in_loop or (keyword == "break" and self._in_switch)):
            raise ShaderFault(f"this '{keyword}' is not in a loop", jump.at)
        if keyword == "return":
            self.returns = True
            if jump.value:
                value = expressions.converted(self, jump.value, self._result.type, self._result)
            elif self._result.type is not VOID:
                raise ShaderFault(f"this 'return' needs a value of type {self._result.type}", jump.at)
            if value and value.type is VOID:
                self._output.append(nodes.Evaluate(jump.at, value))
                value = None
        self._output.append(nodes.Jump(jump.at, keyword, value))


def _without_assignment_to(name: str, value: syntax.Expression | None) -> syntax.Expression | None:
    """Turns the initializer of `float x = x = 1` into `1`.

    DXC takes that slip, and engines have it. In this checker, `x` is not declared until its value is known.
    """
    if isinstance(value, syntax.Binary) and value.operator == "=" and isinstance(value.left, syntax.Name):
        return value.right if value.left.path == (name,) else value
    return value


def _hint(attributes: Sequence[syntax.Attribute], *known: str) -> str:
    return next((each.name for each in attributes if each.name in known), "")


def _always_leaves(statements: list[Statement]) -> bool:
    """Whether no path reaches the end of the statements."""
    for statement in statements:
        if isinstance(statement, nodes.Jump):
            return statement.keyword in ("return", "discard")
        if isinstance(statement, nodes.If):
            is_known = isinstance(statement.condition, Constant) and statement.condition.values[0]
            if _always_leaves(statement.then) and (is_known or _always_leaves(statement.otherwise)):
                return True
        elif isinstance(statement, nodes.Loop) and not _breaks(statement.body):
            is_endless = not statement.condition or (
                isinstance(statement.condition, Constant) and statement.condition.values[0]
            )
            if is_endless or (not statement.tests_first and _always_leaves(statement.body)):
                return True
        elif isinstance(statement, nodes.Switch) and not _breaks(statement.body):
            labels = {at: label for at, label in enumerate(statement.body) if isinstance(label, nodes.Label)}
            if any(not label.value for label in labels.values()) and _always_leaves(statement.body[max(labels) :]):
                return True
    return False


def _breaks(statements: list[Statement]) -> bool:
    """Whether the statements have a `break` that can be reached and that leaves them."""
    is_reached = True
    for statement in statements:
        if is_reached and isinstance(statement, nodes.Jump) and statement.keyword == "break":
            return True
        if is_reached and isinstance(statement, nodes.If) and (_breaks(statement.then) or _breaks(statement.otherwise)):
            return True
        is_reached = isinstance(statement, nodes.Label) or (is_reached and not isinstance(statement, nodes.Jump))
    return False


_CHECKS: dict[type, Callable[[BodyChecker, Any], None]] = {
    syntax.Block: BodyChecker._compound,
    syntax.Evaluate: BodyChecker._evaluate,
    syntax.If: BodyChecker._if,
    syntax.Loop: BodyChecker._loop,
    syntax.Switch: BodyChecker._switch,
    syntax.Label: BodyChecker._label,
    syntax.Jump: BodyChecker._jump,
}
