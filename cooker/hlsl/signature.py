"""An entry point's parameters, taken apart into registers as Direct3D does it."""

import re
from collections.abc import Iterator
from itertools import product

from msgspec import Struct
from msgspec.structs import replace

from cooker.hlsl.parser import INTERPOLATION
from cooker.hlsl.program import Program, Shape
from cooker.hlsl.syntax import Numeric, Variable, find_attribute
from cooker.notes import ShaderFault

MAX_REGISTERS = 1024  # of one parameter; Direct3D allows 32


class Element(Struct, frozen=True):
    """One register of a signature."""

    name: str
    """The semantic in upper case, without its index."""
    index: int
    type: Numeric
    paths: tuple[str, ...]
    """How to reach it from its parameter: one path, or one for each component of a matrix's column."""
    at: int
    modifiers: frozenset[str] = frozenset()
    location: int | None = None
    blend_index: int = 0
    vk_builtin: str | None = None

    @property
    def semantic(self) -> str:
        return f"{self.name}{self.index}"


def split_semantic(semantic: str) -> tuple[str, int]:
    match = re.fullmatch(r"(.*?)([0-9]{0,9})", semantic.upper(), re.DOTALL)
    assert match
    return match[1], int(match[2] or 0)


def elements(program: Program, variable: Variable, shape: Shape) -> list[Element]:
    """The registers of a parameter or a member. Its semantic, if it has one, overrides those of its members."""
    found: list[Element] = []
    for indices in product(*(range(program.length(span, variable)) for span in shape.dimensions)):
        prefix = "".join(f"[{index}]" for index in indices)
        found += [_under(prefix, element) for element in _of_one(program, variable, shape)]
        if len(found) > MAX_REGISTERS:
            raise ShaderFault(f"'{variable.name}' needs more than {MAX_REGISTERS} registers", variable.at)

    location = _number(program, variable, "vk::location")
    semantic = variable.semantic or (f"LOCATION{location}" if location is not None and not shape.structure else None)
    if semantic:
        name, first = split_semantic(semantic)
        found = [replace(element, name=name, index=first + row) for row, element in enumerate(found)]
    elif shape.dimensions:
        found = _count_on(found)
    if location is not None:
        found = [replace(element, location=location + row) for row, element in enumerate(found)]
    if builtin := find_attribute(variable, "vk::builtin"):
        found = [replace(element, vk_builtin="".join(map("".join, builtin.arguments)).strip('"')) for element in found]
    if blend_index := _number(program, variable, "vk::index"):
        found = [replace(element, blend_index=blend_index) for element in found]
    modifiers = shape.modifiers & (INTERPOLATION | {"precise"})
    return [replace(element, modifiers=element.modifiers | modifiers) for element in found] if modifiers else found


def _of_one(program: Program, variable: Variable, shape: Shape) -> Iterator[Element]:
    if shape.structure:
        for member in program.members(shape.structure):
            if member.at > variable.at:
                raise ShaderFault(f"the type of '{variable.name}' is not complete here", variable.at)
            yield from (_under(f".{member.name}", inner) for inner in elements(program, member, program.shape(member)))
    elif not (numeric := shape.numeric):
        raise ShaderFault(f"'{variable.name}' has a type that cannot pass between stages", variable.at)
    elif not numeric.rows:
        yield Element("", 0, numeric, ("",), variable.at)
    elif shape.row_major:
        for row in range(numeric.rows):
            yield Element("", 0, Numeric(numeric.base, numeric.columns), (f"[{row}]",), variable.at)
    else:
        for column in range(numeric.columns):
            paths = tuple(f"[{row}][{column}]" for row in range(numeric.rows))
            yield Element("", 0, Numeric(numeric.base, numeric.rows), paths, variable.at)


def _under(prefix: str, element: Element) -> Element:
    return replace(element, paths=tuple(prefix + path for path in element.paths)) if prefix else element


def _count_on(found: list[Element]) -> list[Element]:
    """In an array of structs, each member's semantic counts on from one element to the next."""
    following: dict[int, int] = {}
    counted = []
    for element in found:
        index = following.get(element.at, element.index)
        following[element.at] = index + 1
        counted.append(replace(element, index=index))
    return counted


def _number(program: Program, variable: Variable, name: str) -> int | None:
    if not (attribute := find_attribute(variable, name)):
        return None
    number = program.integer([token for argument in attribute.arguments for token in argument], variable)
    if not 0 <= number < MAX_REGISTERS:
        raise ShaderFault(f"the {name} of '{variable.name}' is out of range", variable.at)
    return number
