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
        for each in statements:
            if isinstance(each, s.Action):
                self._line(each.at, f"{self._printer.text(each)};")
            elif isinstance(each, s.Declare):
                self._declare(each)
            elif isinstance(each, s.Return):
                self._line(each.at, f"return {self._printer.text(each.value)};" if each.value else "return;")
                self.has_returned = True
            elif isinstance(each, s.Jump):
                self._line(each.at, "break;" if isinstance(each, s.Break) else "continue;")
            elif isinstance(each, s.If):
                self.block(each.at, f"{_HINTS[each.hint]}if ({self._printer.text(each.condition)})", each.then)
                if each.otherwise:
                    self.block(each.at, "else", each.otherwise)
            elif isinstance(each, s.Loop):
                self._loop(each)
            else:
                assert isinstance(each, s.Switch)
                self._switch(each)
        self._indent = outer

    def _declare(self, found: s.Declare) -> None:
        variable, value = found.variable, found.value
        text = f"{self._printer.qualified(variable.type)} {self._printer.local(variable)}"
        if variable.is_precise and not variable.name:  # GLSL's own `precise` does not reach through calls
            text, self._printer.needs.has_precise = f"spirv_decorate({Decoration.NoContraction:d}) {text}", True
        if value and is_specialized(variable.type):
            text += f"; {self._printer.text(s.Store(found.at, variable, value))}"
        elif value:
            text += f" = {self._printer.text(value)}"
        self._line(found.at, f"{text};")

    def _loop(self, found: s.Loop) -> None:
        hint, condition = _HINTS[found.hint], self._printer.text(found.condition)
        if found.tests_first:
            self.block(found.at, f"{hint}for (; {condition}; {self._printer.listed(found.step)})", found.body)
        else:
            self.block(found.at, f"{hint}do", found.body, f" while ({condition});")

    def _switch(self, found: s.Switch) -> None:
        self._line(found.at, f"{_HINTS[found.hint]}switch ({self._printer.text(found.selector)}) {{")
        for case in found.cases:
            value = None if case.value is None else self._printer.text(Constant(found.selector.type, (case.value,)))
            self._line(found.at, f"case {value}:" if value else "default:")
            self._statements(case.body)
        if found.cases and not found.cases[-1].body:
            self._statements([s.Break(found.at)])
        self._line(found.at, "}")
