"""Templates, and the arguments that they take. instances.py makes their instances, and deduction.py finds arguments."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeAlias

from msgspec import field

from cooker.base.notes import ShaderFault
from cooker.hlsl.parse import syntax
from cooker.hlsl.tree.symbols import Symbol, TemplateOrigin
from cooker.hlsl.tree.types import Array, Numeric, Object, Struct, Type

if TYPE_CHECKING:
    from cooker.hlsl.check.scope import Scope

HIDDEN = ("<hidden>",)
"""The namespace of symbols that are filed under a name, but that no lookup of the name finds."""

METHOD_TEMPLATE = Symbol(name="", at=0, namespace=HIDDEN)
"""A marker that is filed under the name of each method that is a template, for the parser to see."""


class FirmFault(ShaderFault):
    """A fault that no other arguments could mend, such as a misspelt name. It does not merely rule out an overload."""


@contextmanager
def on_trial(faults: list[ShaderFault] | None = None) -> Iterator[None]:
    """Tries a template with some arguments. As in C++, a fault ends the trial but is no error, unless it is firm."""
    try:
        yield
    except FirmFault:
        raise
    except ShaderFault as fault:
        if faults is not None:
            faults.append(fault)


class Template(Symbol, kw_only=True):
    """A declaration that is checked only when something uses it.

    A method of a template's instance is a `Template` too, without parameters. So a method that would be wrong for some
    arguments is no error until it is called.
    """

    headers: list[list[syntax.TemplateParameter]]
    """The parameters of each `template<...>`. A method that is defined outside its struct may have two such lists."""
    declaration: syntax.Function | syntax.Variables
    scope: "Scope"
    owner: Struct | None = None
    kept: dict[object, list[Any]] = field(default_factory=dict)
    """The instances and bodies that have been made of the template, for this program and for others."""

    @property
    def parameters(self) -> list[syntax.TemplateParameter]:
        return self.headers[-1] if self.headers else []

    @property
    def structure(self) -> syntax.Structure | None:
        definition = self.declaration.type.definition if isinstance(self.declaration, syntax.Variables) else None
        return definition if isinstance(definition, syntax.Structure) else None

    @property
    def is_type(self) -> bool:
        return isinstance(self.declaration, syntax.Variables) and (self.declaration.is_typedef or bool(self.structure))

    @property
    def pattern(self) -> syntax.TemplateArguments | None:
        """The arguments after the name of a specialization."""
        if isinstance(self.declaration, syntax.Function):
            return self.declaration.head.template
        return self.structure.template if self.structure else self.declaration.declarators[0].template

    @property
    def is_primary(self) -> bool:
        """Whether the template's name stands for this declaration.

        A specialization, or a body outside its struct, only completes another declaration.
        """
        return self.pattern is None and not self.declaration.qualifier and self.headers != [[]]

    def __str__(self) -> str:
        names = ", ".join(each.name for each in self.parameters)
        if not isinstance(self.declaration, syntax.Function):
            return f"{self.full_name}<{names}>"
        parameters = ", ".join(
            " ".join([*sorted(each.type.modifiers & {"out", "inout"}), written(each.type)])
            for each in self.declaration.parameters
        )
        return f"{written(self.declaration.result)} {self.full_name}{f'<{names}>' if names else ''}({parameters})"


Argument: TypeAlias = Type | int | Template
Bindings = dict[str, Argument]
"""A template's arguments, by the names of their parameters."""


def declare(declaration: syntax.Template | syntax.Function, scope: "Scope", owner: Struct | None) -> Template:
    """Returns the symbol of a template. The caller gives it a path."""
    headers = []
    inner: syntax.Statement = declaration
    while isinstance(inner, syntax.Template):
        headers.append(inner.parameters)
        inner = inner.declaration
    if isinstance(inner, syntax.Variables) and isinstance(inner.type.definition, syntax.Enumeration):
        raise ShaderFault("an enum cannot be a template: put it in a struct that is one", declaration.at)
    if isinstance(inner, syntax.Function):
        name, at = inner.head.name, inner.head.at
    elif not isinstance(inner, syntax.Variables) or len(inner.declarators) != (not inner.type.definition):
        raise ShaderFault("a template declares one function, struct, alias or constant", declaration.at)
    elif inner.qualifier:
        raise ShaderFault("give the static member of a template its value inside the struct", declaration.at)
    else:
        named = inner.type.definition or inner.declarators[0]
        name, at = named.name, named.at
    template = Template(name=name, at=at, headers=headers, declaration=inner, scope=scope, owner=owner)
    template.namespace = scope.namespace if template.is_primary else HIDDEN
    return template


def bind_in_order(parameters: Sequence[syntax.TemplateParameter], arguments: Sequence[Argument]) -> Bindings:
    return {each.key: argument for each, argument in zip(parameters, arguments, strict=False)}


def as_argument(type: Type, at: int) -> Type:
    """Returns a type without the details that its equality ignores.

    Equal arguments give one instance, which must not depend on which of them came first.
    """
    if isinstance(type, Array):
        if type.sized_by:
            raise ShaderFault("a specialization constant sizes this array, so it cannot be a template's argument", at)
        return Array(as_argument(type.element, at), type.length)
    return type.plain() if isinstance(type, Object) else type


def name_of(origin: TemplateOrigin) -> str:
    """Returns a name such as `Box<float, 3>`."""
    template, arguments = origin
    prefix = f"{template.owner}::" if template.owner else ""
    return prefix + template.name + (f"<{', '.join(map(spelled, arguments))}>" if template.parameters else "")


def spelled(argument: Argument) -> str:
    if isinstance(argument, Template):
        return argument.full_name
    if isinstance(argument, Object) and argument.element:
        return argument.name.replace(f"<{argument.element}", f"<{spelled(argument.element)}", 1)
    return "::".join([*argument.namespace, argument.name]) if isinstance(argument, Struct) else str(argument)


def key_of(argument: Argument | None) -> object:
    """Returns a key that tells an argument from all others, and is the same in each compile."""
    if isinstance(argument, Struct | Template):
        return argument.path
    if isinstance(argument, Array):
        return key_of(argument.element), argument.length
    if isinstance(argument, Object):
        return argument.title, key_of(argument.element), argument.count
    return (argument.name, *argument.scalar.path) if isinstance(argument, Numeric) else str(argument)


def written(node: syntax.TypeName | syntax.Expression | None) -> str:
    """Returns a type or a template's argument as the source has it."""
    if isinstance(node, syntax.Deferred):
        return " ".join(node.words)
    if not isinstance(node, syntax.TypeName):
        return ""
    name = node.definition.name if node.definition else "::".join(node.path)
    arguments = f"<{', '.join(map(written, node.arguments))}>" if node.words else ""
    lengths = "".join(f"[{written(each)}]" for each in node.dimensions)
    return (f"{written(node.owner)}::" if node.owner else "") + name + arguments + lengths
