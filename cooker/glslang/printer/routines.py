"""Functions, with their declarations and their flow of control."""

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
    """Each with a position in the user's code."""
    text: str
    """The same lines, joined."""
    needs: Needs


@remembered
def print_routine(routine: Routine, is_entry: bool) -> Printed:
    printer = _RoutinePrinter()
    parameters = ", ".join([printer.parameter(each) for each in routine.parameters])
    name = "main" if is_entry else names.of_global(routine.path, routine.name)
    printer.block(routine.at, f"{printer.qualified(routine.result)} {name}({parameters})", routine.statements)
    if routine.result is not VOID and not printer.has_returned:  # GLSL wants a return, even where none is reached
        printer.lines.insert(-1, (routine.at, f"    return {printer.undefined(routine.result)};"))
    return Printed(printer.lines, "\n".join([line for _, line in printer.lines]), printer.needs)


class _RoutinePrinter(Printer):
    def __init__(self) -> None:
        super().__init__(_PRINTERS)
        self.lines: list[tuple[int, str]] = []
        self.has_returned = False
        self._indent = ""

    def parameter(self, parameter: Parameter) -> str:
        """A struct or an array goes in a variable, of which the optimizer loads only the parts that are used."""
        variable, passing = parameter
        is_value = passing is Passing.VALUE and isinstance(variable.type, Vector | Matrix)
        how = "const" if is_value else "inout" if passing is Passing.IN_OUT else "in"
        return f"{how} {self.qualified(variable.type)} {self.local(variable)}"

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
                self._line(each.at, f"{self.text(each)};")
            elif isinstance(each, s.Declare):
                self._declare(each)
            elif isinstance(each, s.Return):
                self._line(each.at, f"return {self.text(each.value)};" if each.value else "return;")
                self.has_returned = True
            elif isinstance(each, s.Jump):
                self._line(each.at, "break;" if isinstance(each, s.Break) else "continue;")
            elif isinstance(each, s.If):
                self.block(each.at, f"{_HINTS[each.hint]}if ({self.text(each.condition)})", each.then)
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
        text = f"{self.qualified(variable.type)} {self.local(variable)}"
        if variable.is_precise and not variable.name:  # GLSL's own `precise` does not reach through calls
            text, self.needs.has_precise = f"spirv_decorate({Decoration.NoContraction:d}) {text}", True
        if value and is_specialized(variable.type):
            text += f"; {self.text(s.Store(found.at, variable, value))}"
        elif value:
            text += f" = {self.text(value)}"
        self._line(found.at, f"{text};")

    def _loop(self, found: s.Loop) -> None:
        hint, condition = _HINTS[found.hint], self.text(found.condition)
        if found.tests_first:
            self.block(found.at, f"{hint}for (; {condition}; {self.listed(found.step)})", found.body)
        else:
            self.block(found.at, f"{hint}do", found.body, f" while ({condition});")

    def _switch(self, found: s.Switch) -> None:
        self._line(found.at, f"{_HINTS[found.hint]}switch ({self.text(found.selector)}) {{")
        for case in found.cases:
            value = None if case.value is None else self.text(Constant(found.selector.type, (case.value,)))
            self._line(found.at, f"case {value}:" if value else "default:")
            self._statements(case.body)
        if found.cases and not found.cases[-1].body:
            self._statements([s.Break(found.at)])
        self._line(found.at, "}")
