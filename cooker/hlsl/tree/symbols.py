"""The symbols that a name can stand for, such as variables, functions and types."""

from typing import TYPE_CHECKING, Literal, NamedTuple

from msgspec import Struct

from cooker.hlsl.parse.syntax import Attribute, Path
from cooker.hlsl.tree import types
from cooker.hlsl.tree.types import Type
from cooker.lowered.expressions import Port, Space
from cooker.model.facts import Register
from cooker.model.options import Slot

if TYPE_CHECKING:
    from cooker.hlsl.check.templates import Argument, Template
    from cooker.hlsl.tree.nodes import Body, Expression

Storage = Literal["local", "static", "groupshared", "uniform", "resource", "specialization", "port", "pipeline"]


class Placement(Struct, frozen=True):
    """The place that a declaration asks for with its semantic, its register and its attributes."""

    semantic: str | None = None
    registers: tuple[Register, ...] = ()
    space: int = 0
    offset: int | None = None
    has_vk_offset: bool = False
    binding: Slot | None = None
    push_constant: bool = False
    image_format: str | None = None
    location: int | None = None
    blend_index: int | None = None
    builtin: str | None = None
    constant_id: int | None = None
    input_attachment_index: int | None = None
    combined: bool = False
    counter_binding: int | None = None
    is_record: bool = False


class Symbol(Struct, eq=False, kw_only=True, weakref=True):
    name: str
    at: int
    namespace: Path = ()
    path: Path = ()
    """A key that differs from that of every other symbol outside functions, and is the same in each compile."""

    @property
    def full_name(self) -> str:
        return "::".join((*self.namespace, self.name))


Symbols = dict[str, tuple[Symbol, ...]]


class Alias(Symbol, kw_only=True):
    """The name of a struct or an enum, or a typedef."""

    type: Type
    modifiers: frozenset[str] = frozenset()


class Typed(Symbol, kw_only=True):
    type: Type
    modifiers: frozenset[str] = frozenset()
    """The modifiers of the declaration. They include `row_major` where a pragma gives it."""
    placement: Placement = Placement()
    declared_type: Type | None = None
    """The type as it was declared.

    Unlike `type`, it tells a patch from an array, and a `ConstantBuffer<T>` from a `T`.
    """


class Field(Typed, kw_only=True):
    index: int = 0
    word: int = 0
    """The field's index in `Struct.words`. Bit fields that share a word have the same index."""
    bits: range | None = None

    @property
    def stored_type(self) -> Type:
        """The type that the field is stored as. The word of a bit field is an unsigned integer."""
        return (
            types.UNSIGNED[self.type.scalar.bits].one
            if self.bits and isinstance(self.type, types.Numeric)
            else self.type
        )

    @property
    def stored_name(self) -> str:
        """The name that the field is stored under. A bit field may have no name, but its word needs one."""
        return self.name or f"bits{self.word}"


class Variable(Typed, kw_only=True):
    storage: Storage = "local"
    value: "Expression | None" = None
    """The expression that replaces each use of the variable, such as a constant.

    For a specialization constant, this is the default.
    """
    block: "Block | None" = None
    """The cbuffer or tbuffer that the variable is a member of. A uniform without one is in `$Globals`."""


class Varying(Variable, kw_only=True):
    """An input or an output of a stage. Only the cooker's own entry point names one."""

    port: Port


class Shared(Variable, kw_only=True):
    """Memory that one stage of a pipeline hands to another, such as the payload of a ray."""

    space: Space


class Leaf(NamedTuple):
    """The place that a scalar or a vector in a mesh stage's output is written to."""

    port: Port
    slots: range | None = None
    """The elements that the value takes, if the port is an array for each vertex."""
    component: int | None = None
    """The component that the value takes, if the port holds a column of a matrix."""


class MeshOutput(Variable, kw_only=True):
    """The vertices, the primitives or the indices of a mesh stage. Each member has an array of its own in Vulkan."""

    leaves: dict[tuple[Field | int, ...], Leaf]
    """The place of each scalar or vector, by the members and indices that lead to it from an element."""


class Stream(Variable, kw_only=True):
    """An output stream of a geometry stage, which the cooker's own entry point passes to the user's."""

    write_outputs: "Body"
    """A function that takes a vertex, and stores it in the stream's outputs."""
    number: int | None
    """The stream's number, or None if the stage has only one stream."""


class Block(Symbol, kw_only=True):
    keyword: str
    placement: Placement
    members: list[Variable]


class TemplateOrigin(NamedTuple):
    """The template and the arguments that a struct or a function is an instance of."""

    template: "Template"
    arguments: "tuple[Argument, ...]"


class Function(Symbol, kw_only=True):
    result: Variable
    parameters: list[Variable]
    owner: types.Struct | None = None
    """The struct that the function is a method of. A static method has None."""
    attributes: tuple[Attribute, ...] = ()
    defaults: "list[Expression | None]" = []
    """The default value of each parameter, or None where a parameter has none."""
    default_calls: "tuple[Function, ...]" = ()
    first: "Function | None" = None
    """The function's first declaration, if this is a later one that only adds defaults."""
    origin: TemplateOrigin | None = None

    def __str__(self) -> str:
        modes = (f"{each} " if (each := mode(parameter)) != "in" else "" for parameter in self.parameters)
        parameters = ", ".join(f"{prefix}{each.type}" for prefix, each in zip(modes, self.parameters, strict=True))
        return f"{self.result.type} {self.full_name}({parameters})"


class Brought(Symbol, kw_only=True):
    """Stands for the symbols that `using` has brought into a namespace."""

    symbols: tuple[Symbol, ...]


class UsedNamespace(Symbol, kw_only=True):
    used: Path


def mode(parameter: Variable) -> str:
    """Returns the direction of a parameter: `in`, `out` or `inout`."""
    modifiers = parameter.modifiers
    if "inout" in modifiers or ("in" in modifiers and "out" in modifiers):
        return "inout"
    return "out" if "out" in modifiers else "in"


def signature_of(function: Function) -> list[tuple[Type, bool]]:
    """Returns what tells overloads apart: each parameter's type, and whether it is written."""
    return [(each.type, mode(each) != "in") for each in function.parameters]
