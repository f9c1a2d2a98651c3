"""One side of a stage's interface in the only form that glslang gets right: a scalar or a vector for each register."""

from collections.abc import Callable, Iterator

from msgspec import Struct as Record

from cooker.base.notes import ShaderFault
from cooker.glslang.printer.names import VARYING
from cooker.glslang.system_values import SystemValue, system_value
from cooker.hlsl.check import accesses
from cooker.hlsl.lower.subset import plain_scalar
from cooker.hlsl.signature import Element, Route
from cooker.hlsl.tree import build, nodes
from cooker.hlsl.tree.nodes import Expression, Statement
from cooker.hlsl.tree.symbols import Field, Placement, Variable
from cooker.hlsl.tree.types import BOOL, FLOAT, INT, UINT, VOID, Array, Numeric, Struct, Type
from cooker.model.facts import varying_subject

# glslang sees ordinary semantics behind this prefix. Some, such as FOG and DEPTH, would be built-ins to it.
ORDINARY = "COOKER_"

_ARRAYS = ("SV_TESSFACTOR", "SV_INSIDETESSFACTOR")
_DISTANCES = ("SV_CLIPDISTANCE", "SV_CULLDISTANCE")

Lookup = Callable[[str], Expression]
"""From the name of one of an interface's variables to that variable."""


class FlatElement(Record, frozen=True):
    element: Element
    value: SystemValue | None
    type: Numeric

    @property
    def array(self) -> str | None:
        """All tessellation factors of a kind are one array of floats in Vulkan. So are clip and cull distances."""
        return self.element.name if self.value and self.element.name in (*_ARRAYS, *_DISTANCES) else None


class FlatInterface:
    """Collects registers, and writes the code that moves values between them and the user's parameters."""

    def __init__(self, stage: str, output: bool, patch: bool, feeds_rasterizer: bool) -> None:
        self.stage, self.output, self.patch, self._feeds_rasterizer = stage, output, patch, feeds_rasterizer
        self.registers: dict[str, FlatElement] = {}
        """By semantic."""

    def subject(self, semantic: str) -> str:
        return varying_subject(semantic, self.output, self.patch)

    def add(self, element: Element, parameter: str) -> FlatElement:
        if not element.name:
            raise ShaderFault(f"'{'.'.join([parameter, *element.members])}' needs a semantic", element.at)
        if element.type.scalar.bits == 64:
            raise ShaderFault(f"{element.semantic} is 64 bits wide, which a varying cannot be", element.at)
        if known := self.registers.get(element.semantic):
            if self.output or not (known.value or known.element.type is element.type):
                raise ShaderFault(f"the semantic {element.semantic} is used twice", element.at)
            return known
        value = system_value(element, self.stage, self.output, self._feeds_rasterizer)
        if self.patch and value and value.passes_on:
            value = None
        scalar = plain_scalar(element.type.scalar)
        scalar = FLOAT if value and element.name in _DISTANCES else UINT if scalar is BOOL else scalar
        flat = value.type if value and value.type else scalar.vector(element.type.size)
        if element.type.size > flat.size or (self.output and element.type.size < flat.size):
            raise ShaderFault(f"{element.semantic} must be a {flat}, not a {element.type}", element.at)
        self.registers[element.semantic] = FlatElement(element, value, flat)
        return self.registers[element.semantic]

    def variables(self) -> list[Variable]:
        found: dict[str, Variable] = {}
        for name, register in self.registers.items():
            element, value = register.element, register.value
            type: Type = register.type
            semantic = element.name if value and element.name != "SV_TARGET" else ORDINARY + name
            if value and value.builtin:
                continue
            if register.array:
                name, type = (
                    register.array,
                    Array(FLOAT.one, max(self._slots(each).stop for each in self._sharing(register))),
                )
            placement = (
                Placement(ORDINARY, builtin=element.vk_builtin) if value and element.vk_builtin else Placement(semantic)
            )
            modifiers = frozenset({VARYING, *(() if register.array else element.modifiers)})
            found[name] = Variable(name=name, at=element.at, type=type, modifiers=modifiers, placement=placement)
        return list(found.values())

    def as_struct(self, name: str) -> Struct:
        struct = Struct(name, ("", name), ())
        for index, each in enumerate(self.variables()):
            field = Field(
                name=each.name, at=each.at, type=each.type, modifiers=each.modifiers, placement=each.placement
            )
            field.index = field.word = index
            struct.fields.append(field)
            struct.symbols[field.name] = (field,)
        struct.words, struct.size = struct.fields, sum(field.type.size for field in struct.fields)
        return struct

    def read(self, element: Element, target: Expression, lookup: Lookup) -> Iterator[Statement]:
        """Fills an element of `target`."""
        register = self.registers[element.semantic]
        if register.value and register.value.builtin:
            value: Expression = nodes.Intrinsic(register.type, f"read {_builtin(register)}", [])
        else:
            value = build.construct(register.type, self._places(register, lookup))
        if self.stage == "pixel" and element.name == "SV_POSITION":  # FragCoord holds the reciprocal of Direct3D's w
            w = build.binary("/", build.constant(FLOAT.one, 1), build.swizzle(value, [3]))
            value = build.construct(register.type, [build.swizzle(value, [0, 1, 2]), w])
        for index, route in enumerate(element.routes):
            yield assign(
                follow(target, route), value if len(element.routes) == 1 else build.swizzle(value, [index]), element.at
            )

    def write(self, element: Element, source: Expression, lookup: Lookup) -> Iterator[Statement]:
        register = self.registers[element.semantic]
        value = build.construct(register.type, [follow(source, route) for route in element.routes])
        if register.value and register.value.builtin:
            yield nodes.Evaluate(element.at, nodes.Intrinsic(VOID, f"write {_builtin(register)}", [value]))
            return
        for index, place in enumerate(self._places(register, lookup)):
            yield assign(place, build.swizzle(value, [index]) if register.array else value, element.at)

    def _places(self, register: FlatElement, lookup: Lookup) -> list[Expression]:
        if not register.array:
            return [lookup(register.element.semantic)]
        return [follow(lookup(register.array), (slot,)) for slot in self._slots(register)]

    def _sharing(self, register: FlatElement) -> list[FlatElement]:
        return [each for each in self.registers.values() if each.array == register.array]

    def _slots(self, register: FlatElement) -> range:
        first = register.element.index
        if register.array in _DISTANCES:
            first = sum(each.type.size for each in self._sharing(register) if each.element.index < first)
        return range(first, first + register.type.size)


def follow(whole: Expression, route: Route) -> Expression:
    for step in route:
        whole = (
            build.member(whole, step)
            if isinstance(step, Field)
            else accesses.index(whole, build.constant(INT.one, step), 0)
        )
    return whole


def assign(target: Expression, value: Expression, at: int) -> Statement:
    return nodes.Evaluate(at, nodes.Assign(target.type, target, build.convert(target.type, value)))


def _builtin(register: FlatElement) -> str:
    assert register.value and register.value.builtin
    is_linear = register.value.builtin == "BaryCoordKHR" and "noperspective" in register.element.modifiers
    return "BaryCoordNoPerspKHR" if is_linear else register.value.builtin
