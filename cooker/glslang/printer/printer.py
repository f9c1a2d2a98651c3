"""What all parts of the printer share while they print one routine."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from cooker.glslang.printer import names
from cooker.glslang.printer.globals import of_resource
from cooker.glslang.printer.types import TypePrinter
from cooker.hlsl.parse.syntax import PRECEDENCE
from cooker.lowered.expressions import Apply, Binary, Constant, Expression, Local, Unary, Use
from cooker.lowered.operations import Function
from cooker.lowered.resources import Resource
from cooker.lowered.types import Type
from cooker.spirv.enums import Capability, GlslFunction, Op

_UNARY = max(PRECEDENCE.values()) + 1  # GLSL's operators bind as HLSL's do
_LONGEST_TYPE = 900  # characters in the name of an intrinsic

Printers = Mapping[type, Callable[["Printer", Any], str]]
"""How to print each kind of expression or action."""


class Operand(NamedTuple):
    """An argument of an intrinsic, with the type of the parameter that takes it."""

    type: str
    text: str


def literal(number: int) -> Operand:
    """Returns an operand that stands in the instruction itself."""
    return Operand("spirv_literal int", f"{number:d}")


def word(number: int) -> Operand:
    """Returns a constant operand, such as a scope."""
    return Operand("uint", f"{number:d}u")


def _precedence(found: Expression) -> int:
    if isinstance(found, Binary):
        return PRECEDENCE[found.operator.value]
    if isinstance(found, Apply) and found.function in (Function.SCALE, Function.PRODUCT):
        return PRECEDENCE["*"]
    return _UNARY if isinstance(found, Unary) else _UNARY + 1


class Printer(TypePrinter):
    def __init__(self, printers: Printers) -> None:
        super().__init__()
        self._printers = printers
        self._locals: dict[Local, str] = {}

    def text(self, found: object) -> str:
        """Prints an expression or an action."""
        return self._printers[type(found)](self, found)

    def listed(self, found: Iterable[object]) -> str:
        return ", ".join([self.text(each) for each in found])

    def operands(self, *found: Expression) -> list[str]:
        """Prints the operands of an operation, so that glslang does not fold it: it would compute with doubles."""
        texts = [self.text(each) for each in found]
        if isinstance(found[0], Constant) and all(isinstance(each, Constant) for each in found):
            texts[0] = self.copy(found[0].type, texts[0])
        return texts

    def infix(self, left: Expression, symbol: str, right: Expression) -> str:
        """Prints no needless parentheses, which take much of the time of glslang's parser."""
        (first, second), level = self.operands(left, right), PRECEDENCE[symbol]
        first = f"({first})" if _precedence(left) < level else first
        return f"{first} {symbol} ({second})" if _precedence(right) <= level else f"{first} {symbol} {second}"

    def primary(self, found: Expression) -> str:
        """Prints what a unary operator, a member or an index applies to."""
        (text,) = self.operands(found)
        return text if _precedence(found) > _UNARY else f"({text})"

    def copy(self, type: Type, text: str) -> str:
        """Returns a value that is no constant to glslang, and that has the precision of this type."""
        return self.instruction(Op.CopyObject, type, Operand(self.type(type), text))

    def index(self, index: Expression, length: int) -> str:
        """GLSL refuses a constant index outside an array, even in code that never runs."""
        is_outside = isinstance(index, Constant) and not 0 <= index.values[0] < length
        return self.copy(index.type, self.text(index)) if is_outside else self.text(index)

    def local(self, variable: Local) -> str:
        if variable not in self._locals:
            self._locals[variable] = names.of_local(len(self._locals), variable.name)
        return self._locals[variable]

    def descriptor(self, use: Use[Resource]) -> str:
        """No index into an unbounded array is a constant, or glslang would take its length from the largest."""
        resource = use.resource
        if (name := names.of_global(resource.path, resource.name)) not in self.needs.declarations:
            self.needs.add(of_resource(resource))
        return f"{name}[{self.index(use.index, resource.count or 0)}]" if use.index else name

    def instruction(self, op: Op | GlslFunction, result: Type, *operands: Expression | Operand) -> str:
        """Declares an intrinsic that is one instruction of SPIR-V, and prints a call of it."""
        given = [each if isinstance(each, Operand) else self.operand(each) for each in operands]
        type = self.qualified(result)
        name = f"Op{op.name}_{re.sub(r'[^0-9A-Za-z]', '_', type)[:_LONGEST_TYPE]}"
        library = 'set = "GLSL.std.450", ' if isinstance(op, GlslFunction) else ""
        declaration = f"spirv_instruction({library}id = {op:d}) {type} {name}({', '.join([e.type for e in given])});"
        self.needs.declarations[declaration] = declaration
        return f"{name}({', '.join([each.text for each in given])})"

    def operand(self, found: Expression) -> Operand:
        return Operand(self.type(found.type), self.text(found))

    def require(self, *capabilities: Capability) -> None:
        self.needs.capabilities.update(capabilities)
