"""Prints functions, with their declarations and their flow of control."""

from msgspec import Struct

from cooker.glslang.printer import actions, functions, images, names, pipelines, values
from cooker.glslang.printer.needs import Needs
from cooker.glslang.printer.printer import Printer
from cooker.hlsl.memory import remembered
from cooker.lowered import statements as s
from cooker.lowered.expressions import Constant
from cooker.lowered.operations import Hint
from cooker.lowered.program import Parameter, Passing, Routine
from cooker.lowered.types import VOID, Matrix, Vector, is_specialized
from cooker.spirv.enums import Decoration

_PRINTERS = {**values.PRINTERS, **functions.PRINTERS, **images.PRINTERS, **actions.PRINTERS, **pipelines.PRINTERS}
_HINTS = {hint: f"[[{hint.name.lower()}]] " for hint in Hint} | {Hint.NONE: ""}


class Printed(Struct):
    lines: list[tuple[int, str]]
    """The routine's lines, each with its position in the user's code."""
    text: str
    """The same lines, joined."""
    needs: Needs


@remembered
def print_routine(routine: Routine, is_entry: bool) -> Printed:
    printer = Printer(_PRINTERS)
    writer = _Writer(printer)
    parameters = ", ".join([writer.parameter(each) for each in routine.parameters])
    name = "main" if is_entry else names.of_global(routine.path, routine.name)
    writer.block(routine.at, f"{printer.qualified(routine.result)} {name}({parameters})", routine.statements)
    if routine.result is not VOID and not writer.has_returned:  # GLSL wants a return, even where none is reached
        writer.lines.insert(-1, (routine.at, f"    return {printer.undefined(routine.result)};"))
    return Printed(writer.lines, "\n".join([line for _, line in writer.lines]), printer.needs)


class _Writer:
    """Collects the indented lines of one routine. Its printer spells the expressions and the types in them."""

    def __init__(self, printer: Printer) -> None:
        self._printer = printer
        self.lines: list[tuple[int, str]] = []
        self.has_returned = False
        self._indent = ""

    def parameter(self, parameter: Parameter) -> str:
        """Prints a parameter.

        A struct or an array is passed in a variable, so the optimizer loads only the parts in use.
        """
        variable, passing = parameter
        is_value = passing is Passing.VALUE and isinstance(variable.type, Vector | Matrix)
        how = "const" if is_value else "inout" if passing is Passing.IN_OUT else "in"
        return f"{how} {self._printer.qualified(variable.type)} {self._printer.local(variable)}"

    def block(self, at: int, head: str, statements: list[s.Statement], tail: str = "") -> None:
        self._line(at, f"{head} {{")
        self._statements(statements)
        self._line(at, f"}}{tail}")

    def _line(self, at: int, text: str) -> None:
        self.lines.append((at, self._indent + text))

    def _statements(self, statements: list[s.Statement]) -> None:
        outer, self._indent = self._indent, self._indent + "    "
        for statement in statements:
            if isinstance(statement, s.Action):
                self._line(statement.at, f"{self._printer.text(statement)};")
            elif isinstance(statement, s.Declare):
                self._declare(statement)
            elif isinstance(statement, s.Return):
                text = f"return {self._printer.text(statement.value)};" if statement.value else "return;"
                self._line(statement.at, text)
                self.has_returned = True
            elif isinstance(statement, s.Jump):
                self._line(statement.at, "break;" if isinstance(statement, s.Break) else "continue;")
            elif isinstance(statement, s.If):
                head = f"{_HINTS[statement.hint]}if ({self._printer.text(statement.condition)})"
                self.block(statement.at, head, statement.then)
                if statement.otherwise:
                    self.block(statement.at, "else", statement.otherwise)
            elif isinstance(statement, s.Loop):
                self._loop(statement)
            else:
                assert isinstance(statement, s.Switch)
                self._switch(statement)
        self._indent = outer

    def _declare(self, declaration: s.Declare) -> None:
        variable, value = declaration.variable, declaration.value
        text = f"{self._printer.qualified(variable.type)} {self._printer.local(variable)}"
        if variable.is_precise and not variable.name:  # GLSL's own `precise` does not reach through calls
            text, self._printer.needs.has_precise = f"spirv_decorate({Decoration.NoContraction:d}) {text}", True
        if value and is_specialized(variable.type):
            text += f"; {self._printer.text(s.Store(declaration.at, variable, value))}"
        elif value:
            text += f" = {self._printer.text(value)}"
        self._line(declaration.at, f"{text};")

    def _loop(self, loop: s.Loop) -> None:
        hint, condition = _HINTS[loop.hint], self._printer.text(loop.condition)
        if loop.tests_first:
            self.block(loop.at, f"{hint}for (; {condition}; {self._printer.listed(loop.step)})", loop.body)
        else:
            self.block(loop.at, f"{hint}do", loop.body, f" while ({condition});")

    def _switch(self, switch: s.Switch) -> None:
        self._line(switch.at, f"{_HINTS[switch.hint]}switch ({self._printer.text(switch.selector)}) {{")
        for case in switch.cases:
            value = None if case.value is None else self._printer.text(Constant(switch.selector.type, (case.value,)))
            self._line(switch.at, f"case {value}:" if value else "default:")
            self._statements(case.body)
        if switch.cases and not switch.cases[-1].body:
            self._statements([s.Break(switch.at)])
        self._line(switch.at, "}")
