"""Takes an entry point's parameters apart into registers, as Direct3D does."""

from collections.abc import Iterator

from msgspec import Struct as Record
from msgspec.structs import replace

from cooker.base.notes import ShaderFault
from cooker.hlsl.parse.syntax import INTERPOLATION
from cooker.hlsl.tree.symbols import Field, Typed
from cooker.hlsl.tree.types import Array, Numeric, Struct, Type, innermost
from cooker.model.facts import split_semantic

MAX_REGISTERS = 1024  # This is the limit for one parameter. Direct3D allows 32.

Route = tuple[Field | int, ...]
"""The members and indices that lead from a parameter to a part of it."""


class Element(Record, frozen=True):
    """One register of a signature."""

    name: str
    """The semantic in upper case, without its index."""
    index: int
    type: Numeric
    routes: tuple[Route, ...]
    """The route to the element's value. A column of a matrix has one route for each of its components."""
    at: int
    modifiers: frozenset[str] = frozenset()
    location: int | None = None
    blend_index: int = 0
    vk_builtin: str | None = None
    matrix: tuple[int, int] | None = None
    """The rows and columns of the matrix that the element is a column of."""

    @property
    def semantic(self) -> str:
        return f"{self.name}{self.index}"

    @property
    def members(self) -> list[str]:
        return [step.name for step in self.routes[0] if isinstance(step, Field)]


def elements(variable: Typed, type: Type) -> list[Element]:
    """Returns the registers of a parameter or a member, or of one vertex in it.

    The variable's semantic overrides those of its members.
    """
    registers: list[Element] = []
    for element in _of_type(variable, type):
        registers.append(element)
        if len(registers) > MAX_REGISTERS:
            raise ShaderFault(f"'{variable.name}' needs more than {MAX_REGISTERS} registers", variable.at)

    placement = variable.placement
    location, semantic = placement.location, placement.semantic
    if not semantic and location is not None and not isinstance(innermost(type), Struct):
        semantic = f"LOCATION{location}"
    if semantic:
        name, first = split_semantic(semantic)
        registers = [replace(element, name=name, index=first + row) for row, element in enumerate(registers)]
    elif isinstance(type, Array):
        registers = _count_on(registers)
    if location is not None:
        registers = [replace(element, location=location + row) for row, element in enumerate(registers)]
    if placement.builtin is not None:
        registers = [replace(element, vk_builtin=placement.builtin) for element in registers]
    if placement.blend_index:
        registers = [replace(element, blend_index=placement.blend_index) for element in registers]
    modifiers = variable.modifiers & (INTERPOLATION | {"precise"})
    return [_modified(element, modifiers) for element in registers] if modifiers else registers


def _modified(element: Element, outer: frozenset[str]) -> Element:
    """Adds the modifiers of the struct around an element.

    A member that says how it is interpolated overrides what the struct says.
    """
    inherited = outer - INTERPOLATION if element.modifiers & INTERPOLATION else outer
    return replace(element, modifiers=element.modifiers | inherited)


def _of_type(variable: Typed, type: Type) -> Iterator[Element]:
    if isinstance(type, Array):
        if type.length < 1 or type.sized_by:
            raise ShaderFault(f"cannot work out the length of '{variable.name}': use a plain constant", variable.at)
        inner = list(_of_type(variable, type.element)) if type.size <= 16 * MAX_REGISTERS else None
        if inner is None:
            raise ShaderFault(f"'{variable.name}' needs more than {MAX_REGISTERS} registers", variable.at)
        yield from (_under(index, element) for index in range(type.length if inner else 0) for element in inner)
    elif isinstance(type, Struct):
        for field in (each for each in type.fields if each.name):
            yield from (_under(field, inner) for inner in elements(field, field.type))
    elif not isinstance(type, Numeric):
        raise ShaderFault(f"'{variable.name}' has a type that cannot pass between stages", variable.at)
    elif not type.is_matrix:
        yield Element("", 0, type.scalar.vector(type.size), ((),), variable.at)
    elif "row_major" in variable.modifiers:
        for row in range(type.rows):
            yield Element("", 0, type.scalar.vector(type.columns), ((row,),), variable.at)
    else:
        for column in range(type.columns):
            routes = tuple((row, column) for row in range(type.rows))
            yield Element("", 0, type.scalar.vector(type.rows), routes, variable.at, matrix=(type.rows, type.columns))


def _under(step: Field | int, element: Element) -> Element:
    return replace(element, routes=tuple((step, *route) for route in element.routes))


def _count_on(registers: list[Element]) -> list[Element]:
    """Numbers the semantics in an array of structs, where a member's index counts on from one element to the next."""
    following: dict[int, int] = {}
    counted = []
    for element in registers:
        index = following.get(element.at, element.index)
        following[element.at] = index + 1
        counted.append(replace(element, index=index))
    return counted
