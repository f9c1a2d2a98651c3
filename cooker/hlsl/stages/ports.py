"""Gives each register its input or output in Vulkan, and writes the code that moves values through those."""

from collections.abc import Iterator, Sequence
from itertools import count

from cooker.hlsl.lower.types import lowered
from cooker.hlsl.signature import Element
from cooker.hlsl.stages.code import assign, follow, indexed
from cooker.hlsl.stages.sides import Register, Side
from cooker.hlsl.stages.system_values import Form
from cooker.hlsl.tree import build
from cooker.hlsl.tree.nodes import Expression, Statement
from cooker.hlsl.tree.symbols import Varying
from cooker.hlsl.tree.types import FLOAT, UINT, Array, Type
from cooker.lowered.expressions import Location, Port
from cooker.model.options import DrawIds
from cooker.spirv.enums import BuiltIn, Decoration

_INTERPOLATED = (BuiltIn.BaryCoordKHR, BuiltIn.BaryCoordNoPerspKHR)


class Ports:
    """The inputs and outputs of a stage in Vulkan. Create this object only after the sides have all their registers."""

    def __init__(self, sides: Sequence[Side], draw_ids: DrawIds) -> None:
        self._locations = _locations([side for side in sides if not side.is_output])
        self._locations |= _locations([side for side in sides if side.is_output])
        self._draw_ids = draw_ids
        self._made: dict[tuple[Location | BuiltIn, bool], Expression] = {}

    def read(
        self, side: Side, elements: list[Element], target: Expression, vertex: Expression | None = None
    ) -> Iterator[Statement]:
        """Yields the statements that fill these elements of the target from the side's ports."""
        for element in elements:
            register = side.registers[element.semantic]
            value = self._converted(
                side, register, build.construct(register.type, self._places(side, register, vertex))
            )
            for index, route in enumerate(element.routes):
                part = value if len(element.routes) == 1 else build.swizzle(value, [index])
                yield assign(follow(target, route), part, element.at)

    def write(
        self, side: Side, elements: list[Element], source: Expression, vertex: Expression | None = None
    ) -> Iterator[Statement]:
        for element in elements:
            register = side.registers[element.semantic]
            value = build.construct(register.type, [follow(source, route) for route in element.routes])
            places = self._places(side, register, vertex)
            for index, place in enumerate(places):
                yield assign(place, build.swizzle(value, [index]) if len(places) > 1 else value, element.at)

    def number(self, builtin: BuiltIn) -> Expression:
        """Returns a built-in input that is one uint."""
        return self._port(UINT.one, Port(lowered(UINT.one), builtin, is_output=False))

    def _converted(self, side: Side, register: Register, value: Expression) -> Expression:
        system = register.system and register.system.value
        if system and system.counts_from and self._draw_ids == "d3d":
            return build.binary("-", value, self.number(system.counts_from))
        if system and system.has_reciprocal_w and side.stage == "pixel":
            w = build.binary("/", build.constant(FLOAT.one, 1), build.swizzle(value, [3]))
            return build.construct(register.type, [build.swizzle(value, [0, 1, 2]), w])
        return value

    def port(self, side: Side, register: Register, is_arrayed: bool) -> tuple[Type, Port]:
        """Returns a register's port, and the port's HLSL type.

        With `is_arrayed`, the port is an array with an element for each of the side's vertices.
        """
        system, semantic = register.system, register.element.semantic
        type: Type = register.type
        if system and system.value.form is Form.ELEMENT:
            type = Array(register.type, system.value.indices)
        elif system and system.value.form is Form.PACKED:
            type = Array(FLOAT.one, sum(each.type.size for each in side.sharing(register)))
        type = Array(type, side.vertices) if is_arrayed else type
        binding = system.builtin if system else self._locations[side.subject(semantic)]
        return type, Port(
            lowered(type), binding, side.is_output, _decorations(side, register), side.streams.get(semantic)
        )

    def _places(self, side: Side, register: Register, vertex: Expression | None) -> list[Expression]:
        system = register.system
        vertex = vertex if not system or system.value.is_per_vertex else None
        whole = self._port(*self.port(side, register, is_arrayed=bool(vertex)))
        whole = indexed(whole, vertex) if vertex else whole
        return [indexed(whole, slot) for slot in side.slots(register)] if register.has_slots else [whole]

    def _port(self, type: Type, port: Port) -> Expression:
        if (key := (port.binding, port.is_output)) not in self._made:
            self._made[key] = build.reference(Varying(name="", at=0, type=type, storage="port", port=port))
        return self._made[key]


def _locations(sides: list[Side]) -> dict[str, Location]:
    """Gives each register the location that it asks for, or else the next free one in declared order."""
    registers = {side.subject(name): each for side in sides for name, each in side.registers.items()}
    elements = {subject: each.element for subject, each in registers.items() if not each.system}
    taken = {element.location for element in elements.values()}
    free = (location for location in count() if location not in taken)
    locations = {}
    for subject, element in elements.items():
        is_target = element.name == "SV_TARGET"
        if element.location is not None:
            number = element.location
        elif is_target:
            number = element.index
        else:
            number = next(free)
        locations[subject] = Location(element.semantic, number, element.blend_index if is_target else 0)
    return locations


def _decorations(side: Side, register: Register) -> tuple[Decoration, ...]:
    system, modifiers = register.system, register.element.modifiers
    if side.is_per_primitive:
        return (Decoration.PerPrimitiveEXT,)
    if side.is_patch and (not system or system.value.is_per_patch):
        return (Decoration.Patch,)
    if system and system.builtin == BuiltIn.Position and side.is_output and "precise" in modifiers:
        return (Decoration.Invariant,)
    if side.stage != "pixel" or side.is_output or (system and system.builtin not in _INTERPOLATED):
        return ()
    if not system and ("nointerpolation" in modifiers or register.type.scalar.kind != "float"):
        return (Decoration.Flat,)
    where = [Decoration.Sample] if "sample" in modifiers else [Decoration.Centroid] if "centroid" in modifiers else []
    return (*where, Decoration.NoPerspective) if "noperspective" in modifiers and not system else tuple(where)
