"""Expressions and statements with their types. Every conversion is a node, so an operator's operands have one type."""

from msgspec import Struct

from cooker.hlsl.tree.symbols import Field, Function, Variable
from cooker.hlsl.tree.types import Type

Number = bool | int | float


class Expression(Struct, eq=False):
    type: Type


class Constant(Expression):
    values: tuple[Number, ...]
    """All its scalars, flat. None is a NaN."""


class Text(Expression):
    literal: str


class Reference(Expression):
    variable: Variable


class Member(Expression):
    base: Expression
    field: Field


class Index(Expression):
    """Of an array, a vector, a matrix, a structured buffer or a writable texture."""

    base: Expression
    index: Expression


class Dereference(Expression):
    """The memory at an address."""

    address: Expression
    alignment: int
    """The address is a multiple of this. 0 promises only what each scalar needs."""
    by_rows: bool
    """Whether a matrix that is in no struct lies there row by row."""


class Swizzle(Expression):
    base: Expression
    components: tuple[int, ...]
    """Those of a matrix are counted by rows."""


class Convert(Expression):
    operand: Expression


class Construct(Expression):
    """From the scalars of all its parts, in order."""

    parts: list[Expression]


class Unary(Expression):
    operator: str
    operand: Expression


class Binary(Expression):
    """By components. `&&` and `||` evaluate both sides."""

    operator: str
    left: Expression
    right: Expression


class Select(Expression):
    """It evaluates both sides. A condition that is no scalar chooses by components."""

    condition: Expression
    first: Expression
    second: Expression
    literals: tuple[float | None, float | None] | None = None
    """Where it chooses between literals, their values in full. A side that is such a choice itself has None."""


class Branch(Expression):
    """As HLSL 2021 has `?:`, `&&` and `||`: it evaluates one side only."""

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
    """`+=`, `++` and their like. The operation has the value's type, which may not be the target's."""

    operator: str
    target: Expression
    value: Expression
    gives_old_value: bool = False


class Sequence(Expression):
    first: Expression
    second: Expression


class Output(Expression):
    """An argument that is written. Its type is the parameter's."""

    target: Expression
    is_read: bool


class Call(Expression):
    function: Function
    arguments: list[Expression]
    """A method's start with its object."""


class Intrinsic(Expression):
    name: str
    arguments: list[Expression]
    at: int = 0


class Method(Expression):
    """Of a resource or a stream."""

    name: str
    object: Expression
    arguments: dict[str, Expression]
    """By their roles, such as `sampler` and `offset`."""
    at: int = 0
    by_rows: bool = False
    """How a byte address buffer holds a matrix that is loaded or stored by itself."""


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
    """None for `default`."""


class Jump(Statement):
    keyword: str
    value: Expression | None = None


class Body(Struct, eq=False, weakref=True):
    """A function's definition."""

    function: Function
    parameters: list[Variable]
    """A method's start with its object."""
    statements: list[Statement]
    calls: dict[Function, int]
    """Each with a position that calls it."""
    passes_memory: bool = False
    """Whether it calls a method of, or has a function write to, something that `build.memory_of` knows, or passes a
    global array of resources."""
    has_atomic_parameter: bool = False
