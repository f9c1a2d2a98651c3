"""Expressions and statements with their types. Every conversion is a node, so an operator's operands have one type."""

from msgspec import Struct

from cooker.hlsl.tree.symbols import Field, Function, Variable
from cooker.hlsl.tree.types import Type

Number = bool | int | float


class Expression(Struct, eq=False):
    type: Type


class Constant(Expression):
    values: tuple[Number, ...]
    """The constant's scalars, in order. A constant never holds a NaN."""


class Text(Expression):
    literal: str


class Reference(Expression):
    variable: Variable


class Member(Expression):
    base: Expression
    field: Field


class Index(Expression):
    """An element of an array, a vector, a matrix, a structured buffer or a writable texture."""

    base: Expression
    index: Expression


class Dereference(Expression):
    """The memory at an address."""

    address: Expression
    alignment: int
    """The address is a multiple of this number. 0 promises only the alignment that each scalar needs."""
    by_rows: bool
    """Whether a matrix that is not a member of a struct is stored row by row."""


class Swizzle(Expression):
    base: Expression
    components: tuple[int, ...]
    """The indices of the chosen components. The components of a matrix are counted row by row."""


class Convert(Expression):
    operand: Expression


class Construct(Expression):
    """A value that is built from the scalars of all its parts, in order."""

    parts: list[Expression]


class Unary(Expression):
    operator: str
    operand: Expression


class Binary(Expression):
    """An operator that works on each pair of components. `&&` and `||` evaluate both sides."""

    operator: str
    left: Expression
    right: Expression


class Select(Expression):
    """A choice that evaluates both sides.

    A condition that is a vector or a matrix chooses each component separately.
    """

    condition: Expression
    first: Expression
    second: Expression
    literals: tuple[float | None, float | None] | None = None
    """If both sides are literals, their values at full precision. A side that is itself such a choice has None."""


class Branch(Expression):
    """A choice that evaluates only one side, as `?:`, `&&` and `||` do in HLSL 2021."""

    condition: Expression
    first: Expression
    second: Expression
    literals: tuple[float | None, float | None] | None = None


class Eager(Expression):
    """An operand that HLSL 2018 always evaluates, and HLSL 2021 may skip. A side effect in it gets a warning."""

    operand: Expression
    at: int


class Assign(Expression):
    target: Expression
    value: Expression


class Update(Expression):
    """An operator such as `+=` or `++`. The operation has the value's type, which may differ from the target's."""

    operator: str
    target: Expression
    value: Expression
    gives_old_value: bool = False


class Sequence(Expression):
    first: Expression
    second: Expression


class Output(Expression):
    """An argument that the callee writes. The node has the type of the parameter."""

    target: Expression
    is_read: bool


class Call(Expression):
    function: Function
    arguments: list[Expression]
    """The arguments of the call. For a method, the first one is its object."""


class Intrinsic(Expression):
    name: str
    arguments: list[Expression]
    at: int = 0


class Method(Expression):
    """A call of a built-in method of a resource or a stream."""

    name: str
    object: Expression
    arguments: dict[str, Expression]
    """The arguments by their roles, such as `sampler` and `offset`."""
    at: int = 0
    by_rows: bool = False
    """Whether a matrix that is loaded or stored by itself lies row by row in its byte address buffer."""


class Statement(Struct, eq=False):
    at: int


class Declare(Statement):
    variable: Reference
    value: Expression | None = None


class Evaluate(Statement):
    expression: Expression


class If(Statement):
    condition: Expression
    then: list[Statement]
    otherwise: list[Statement]
    hint: str = ""


class Loop(Statement):
    condition: Expression | None
    step: list[Statement]
    body: list[Statement]
    tests_first: bool = True
    hint: str = ""


class Switch(Statement):
    selector: Expression
    body: list[Statement]
    hint: str = ""


class Label(Statement):
    value: Constant | None
    """The value after `case`, or None for `default`."""


class Jump(Statement):
    keyword: str
    value: Expression | None = None


class Body(Struct, eq=False, weakref=True):
    """A function's definition."""

    function: Function
    parameters: list[Variable]
    """The function's parameters. For a method, the first one is its object."""
    statements: list[Statement]
    calls: dict[Function, int]
    """The functions that the body calls, each with the position of one call."""
    passes_memory: bool = False
    """Whether the body hands a callee memory that a copy cannot stand in for.

    That is so if it calls a method of, or has a function write to, something that `build.memory_of` knows, or if it
    passes a global array of resources.
    """
    has_atomic_parameter: bool = False
