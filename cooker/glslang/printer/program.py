"""Statements, functions, and the whole text."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from cooker.glslang.printer import names
from cooker.glslang.printer.declarations import Needs, of_loose_globals
from cooker.glslang.printer.expressions import ExpressionPrinter
from cooker.hlsl.check.program import Program
from cooker.hlsl.lower.subset import Routine, plain_object
from cooker.hlsl.memory import remembered
from cooker.hlsl.resources import loose_globals
from cooker.hlsl.tree import nodes
from cooker.hlsl.tree.nodes import Constant, Reference, Statement
from cooker.hlsl.tree.types import Numeric, Object
from cooker.model.facts import GLOBALS

ENTRY = names.of_wrapper(names.MAIN)


class Printout(Struct):
    text: str
    stand_ins: set[str]
    tables: dict[str, Constant]


class _Printed(Struct):
    lines: list[tuple[int, str]]
    """Each with a position in the user's code."""
    needs: Needs
    stand_ins: set[str]
    tables: dict[str, Constant]


def print_program(
    program: Program, routines: Sequence[Routine], attributes: Mapping[str, str | list[int]], lines: bool
) -> Printout:
    """With `lines`, each statement's line number is the index of its token, from 1."""
    loose = loose_globals(program)
    needs = dict(of_loose_globals(GLOBALS, loose)) if loose else {}
    stand_ins: set[str] = set()
    tables: dict[str, Constant] = {}
    code: list[str] = []
    for routine in sorted(routines, key=lambda each: each.function.path != ("", names.FLATTEN)):
        printed = _printed(routine)
        needs |= printed.needs
        stand_ins |= printed.stand_ins
        tables |= printed.tables
        if routine.function.path == ("", names.MAIN):
            code += (_attribute(name, value) for name, value in attributes.items())
            code += [f'[patchconstantfunc("{names.of_wrapper(names.PATCH)}")]'] if "partitioning" in attributes else []
        for at, line in printed.lines:
            token = program.token(at) if lines else None
            code.append(line if token is None else f"#line {token + 1}\n{line}")
    return Printout("\n".join([*needs.values(), *code, ""]), stand_ins, tables)


def _attribute(name: str, value: str | list[int]) -> str:
    arguments = f'"{value}"' if isinstance(value, str) else ", ".join(map(str, value))
    return f"[{name}({arguments})]" if arguments else f"[{name}]"


@remembered
def _printed(routine: Routine) -> _Printed:
    printer, function = _StatementPrinter(), routine.function
    printer.at = function.at
    parameters = ", ".join([printer.parameter(*each) for each in routine.parameters])
    result = ("precise " if "precise" in function.result.modifiers else "") + printer.type(routine.result)
    printer.block_of(f"{result} {names.of_global(function.path, function.name)}({parameters})", routine.statements)
    return _Printed(printer.lines, printer.needs, printer.stand_ins, printer.tables)


class _StatementPrinter(ExpressionPrinter):
    def __init__(self) -> None:
        super().__init__()
        self.lines: list[tuple[int, str]] = []

    def parameter(self, parameter: Reference, how: str) -> str:
        variable, type = parameter.variable, parameter.type
        if names.VARYING in variable.modifiers and isinstance(variable.declared_type, Object):
            type = plain_object(variable.declared_type)
        elif how == "const" and (names.VARYING in variable.modifiers or not isinstance(type, Numeric | Object)):
            how = "in"  # in a variable, of which the optimizer loads only the parts that are used
        return f"{how} {self.declaration(variable, type, self.local(variable))}"

    def block_of(self, head: str, statements: list[Statement], tail: str = "") -> None:
        at = self.at
        self.lines.append((at, f"{head} {{"))
        for each in statements:
            self.at = each.at
            self._statement(each)
        self.lines.append((at, f"}}{tail}"))
        self.at = at

    def _statement(self, found: Statement) -> None:
        if isinstance(found, nodes.Evaluate):
            line = f"{self.expression(found.expression)};"
        elif isinstance(found, nodes.Declare):
            variable = found.variable
            line = self.declaration(variable.variable, variable.type, self.local(variable.variable))
            line += f" = {self.expression(found.value)};" if found.value else ";"
        elif isinstance(found, nodes.Jump):
            line = f"return {self.expression(found.value)};" if found.value else f"{found.keyword};"
        elif isinstance(found, nodes.Label):
            line = f"case {self.expression(found.value)}:" if found.value else "default:"
        else:
            assert isinstance(found, nodes.If | nodes.Switch | nodes.Loop)
            self._control(found, f"[{found.hint}] " if found.hint else "")
            return
        self.lines.append((found.at, line))

    def _control(self, found: nodes.If | nodes.Switch | nodes.Loop, hint: str) -> None:
        if isinstance(found, nodes.If):
            self.block_of(f"{hint}if ({self.expression(found.condition)})", found.then)
            if found.otherwise:
                self.block_of("else", found.otherwise)
        elif isinstance(found, nodes.Switch):
            self.block_of(f"{hint}switch ({self.expression(found.selector)})", found.body)
        else:
            condition = self.expression(found.condition) if found.condition else "true"
            step = self.listed(each.expression for each in found.step if isinstance(each, nodes.Evaluate))
            if found.tests_first:
                self.block_of(f"{hint}for (; {condition}; {step})", found.body)
            else:
                self.block_of(f"{hint}do", found.body, f" while ({condition});")
