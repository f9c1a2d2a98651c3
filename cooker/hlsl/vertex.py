"""Reads the vertex that a vertex stage's parameters declare, whatever its code goes on to use."""

from collections import Counter
from collections.abc import Iterable

from cooker.base.notes import ShaderFault
from cooker.hlsl.entry import Parameter
from cooker.hlsl.signature import Element
from cooker.hlsl.stages.system_values import built_in
from cooker.hlsl.tree.types import NARROWED
from cooker.model.facts import DeclaredInput

_LOCATION_SIZE = 16


def declared_inputs(
    parameters: Iterable[Parameter], *, native_16bit: bool, whole_variables: bool
) -> tuple[DeclaredInput, ...]:
    """Returns the attributes that the parameters declare.

    With `whole_variables`, the compiler makes one variable of a matrix or an array, and not one of each register.
    """
    inputs: list[DeclaredInput] = []
    semantics: set[str] = set()
    variables: dict[object, int] = {}
    extra_rows = Counter[int]()
    for parameter in (each for each in parameters if each.is_input):
        for element in filter(_is_attribute, parameter.elements):
            if element.name and element.semantic in semantics:  # Two parameters may read one attribute.
                continue
            semantics.add(element.semantic)
            key = (parameter.variable.name, element.at, *element.members) if whole_variables else len(inputs)
            variable = variables.setdefault(key, len(variables))
            scalar = element.type.scalar.underlying
            width = (NARROWED.get(scalar, scalar) if native_16bit else scalar).bits // 8
            per_location = _LOCATION_SIZE // width  # A double3 or a double4 takes two.
            for first in range(0, element.type.size, per_location):
                if first:
                    extra_rows[variable] += 1
                semantic = f"{element.name}{element.index + extra_rows[variable]}" if element.name else ""
                columns = min(element.type.size - first, per_location)
                inputs.append(DeclaredInput(semantic, scalar.kind, width, columns, variable, element.location))
    return tuple(inputs)


def _is_attribute(element: Element) -> bool:
    try:
        return not built_in(element, "vertex", is_output=False, feeds_rasterizer=False)
    except ShaderFault:  # The compiler has accepted it, so it is a system value of that compiler's own.
        return False
