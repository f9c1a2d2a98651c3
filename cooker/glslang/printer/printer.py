"""Defines the state and the helpers that all parts of the printer share while they print one routine."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from cooker.glslang.printer import names
from cooker.glslang.printer.globals import of_resource
from cooker.glslang.printer.types import TypePrinter
from cooker.hlsl.parse.syntax import PRECEDENCE
from cooker.lowered.expressions import Apply, Binary, Constant, Expression, Local, Unary, Use
from cooker.lowered.operations import Function, Operator
from cooker.lowered.resources import Resource
from cooker.lowered.types import Type
from cooker.spirv.enums import Capability, GlslFunction, Op

_UNARY = max(PRECEDENCE.values()) + 1  # GLSL's operators bind as HLSL's do
_LEVELS = {operator: PRECEDENCE[operator.value] for operator in Operator}
_PRODUCTS = (Function.SCALE, Function.PRODUCT)
_MAY_BE_OPERATORS = frozenset({Binary, Apply, Unary})
# The name of an intrinsic takes at most this many characters from its result's type.
_LONGEST_TYPE = 900

Printers = Mapping[type, Callable[["Printer", Any], str]]
"""The function that prints each kind of expression or action."""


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


@lru_cache(maxsize=1024, typed=True)
def _intrinsic(op: Op | GlslFunction, result: str, parameters: str) -> tuple[str, str]:
    """Returns the name and the declaration of an intrinsic.

    The name includes the result's type, because GLSL tells overloads apart by their parameters alone.
    """
    name = f"Op{op.name}_{re.sub(r'[^0-9A-Za-z]', '_', result)[:_LONGEST_TYPE]}"
    library = 'set = "GLSL.std.450", ' if isinstance(op, GlslFunction) else ""
    return name, f"spirv_instruction({library}id = {op:d}) {result} {name}({parameters});"


def _precedence(expression: Expression) -> int:
    if type(expression) is Binary:
        return _LEVELS[expression.operator]
    if type(expression) is Apply and expression.function in _PRODUCTS:
        return PRECEDENCE["*"]
    return _UNARY if type(expression) is Unary else _UNARY + 1


class Printer(TypePrinter):
    def __init__(self, printers: Printers) -> None:
        super().__init__()
        self._printers = printers
        self._locals: dict[Local, str] = {}

    def text(self, node: object) -> str:
        """Prints an expression or an action."""
        return self._printers[type(node)](self, node)

    def listed(self, nodes: Iterable[object]) -> str:
        return ", ".join([self.text(each) for each in nodes])

    def operands(self, *expressions: Expression) -> list[str]:
        """Prints the operands of an operation so that glslang cannot fold it. It would compute with doubles."""
        texts = [self.text(each) for each in expressions]
        if type(expressions[0]) is Constant and all(type(each) is Constant for each in expressions):
            texts[0] = self.copy(expressions[0].type, texts[0])
        return texts

    def infix(self, left: Expression, symbol: str, right: Expression) -> str:
        """Prints a binary operation without needless parentheses, which take much of the time of glslang's parser."""
        first, second = self.operands(left, right) if type(left) is Constant else (self.text(left), self.text(right))
        level = PRECEDENCE[symbol]
        first = f"({first})" if _precedence(left) < level else first
        return f"{first} {symbol} ({second})" if _precedence(right) <= level else f"{first} {symbol} {second}"

    def primary(self, expression: Expression) -> str:
        """Prints the operand of a unary operator, a member access or an index, in parentheses if it needs them."""
        text = self._printers[type(expression)](self, expression)
        if type(expression) is Constant:
            return self.copy(expression.type, text)
        return f"({text})" if type(expression) in _MAY_BE_OPERATORS and _precedence(expression) <= _UNARY else text

    def copy(self, type: Type, text: str) -> str:
        """Prints a copy of a value.

        glslang does not take the copy for a constant, and gives it this type's precision.
        """
        return self.instruction(Op.CopyObject, type, Operand(self.type(type), text))

    def index(self, index: Expression, length: int) -> str:
        """Prints an index. A constant that is out of bounds is hidden in a copy.

        GLSL refuses a constant index outside an array, even in code that never runs.
        """
        is_outside = isinstance(index, Constant) and not 0 <= index.values[0] < length
        return self.copy(index.type, self.text(index)) if is_outside else self.text(index)

    def local(self, variable: Local) -> str:
        if not (name := self._locals.get(variable)):
            name = self._locals[variable] = names.of_local(len(self._locals), variable.name)
        return name

    def descriptor(self, use: Use[Resource]) -> str:
        """Prints a use of a resource, and declares the resource if it is new.

        An index into an unbounded array is never printed as a constant. glslang would take the array's length from the
        largest such index.
        """
        resource = use.resource
        if (name := names.of_global(resource.path, resource.name)) not in self.needs.declarations:
            self.needs.add(of_resource(resource))
        return f"{name}[{self.index(use.index, resource.count or 0)}]" if use.index else name

    def instruction(self, op: Op | GlslFunction, result: Type | str, *operands: Expression | Operand) -> str:
        """Declares an intrinsic that is one instruction of SPIR-V, and prints a call of it."""
        arguments = [each if isinstance(each, Operand) else self.operand(each) for each in operands]
        name, declaration = _intrinsic(
            op,
            result if isinstance(result, str) else self.qualified(result),
            ", ".join([each.type for each in arguments]),
        )
        self.needs.declarations[declaration] = declaration
        return f"{name}({', '.join([each.text for each in arguments])})"

    def pointer(self, place: Expression) -> Operand:
        return Operand(f"spirv_by_reference {self.type(place.type)}", self.text(place))

    def operand(self, expression: Expression) -> Operand:
        return Operand(self.type(expression.type), self.text(expression))

    def require(self, *capabilities: Capability) -> None:
        self.needs.capabilities.update(capabilities)
