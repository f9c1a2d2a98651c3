"""One side of a stage's interface in the only form that glslang gets right: a scalar or a vector for each register."""

import re
from collections.abc import Iterator

from msgspec import Struct

from cooker.facts import varying_subject
from cooker.hlsl.signature import Element
from cooker.hlsl.syntax import Numeric
from cooker.notes import ShaderFault
from cooker_glslang.system_values import SystemValue, system_value

# glslang sees ordinary semantics behind this prefix. Some, such as FOG and DEPTH, would be built-ins to it.
ORDINARY = "COOKER_"

_ARRAYS = ("SV_TESSFACTOR", "SV_INSIDETESSFACTOR")
_DISTANCES = ("SV_CLIPDISTANCE", "SV_CULLDISTANCE")


class Register(Struct, frozen=True):
    element: Element
    value: SystemValue | None
    variable: str
    type: Numeric

    @property
    def in_array(self) -> bool:
        return self.value is not None and self.element.name in _ARRAYS

    @property
    def reference(self) -> str:
        return f"{self.variable}[{self.element.index}]" if self.in_array else self.variable


class FlatInterface:
    """Collects registers, and writes the HLSL that moves values between them and the user's parameters."""

    def __init__(self, stage: str, output: bool, patch: bool, feeds_rasterizer: bool) -> None:
        self.stage, self.output, self.patch, self._feeds_rasterizer = stage, output, patch, feeds_rasterizer
        self.registers: dict[str, Register] = {}
        """By semantic."""

    def subject(self, semantic: str) -> str:
        return varying_subject(semantic, self.output, self.patch)

    def add(self, element: Element, parameter: str) -> Register:
        if not element.name:
            path = parameter + re.sub(r"(\[\d+\])+$", "", element.paths[0])
            raise ShaderFault(f"'{path}' needs a semantic", element.at)
        if re.search("double|64", element.type.base):
            raise ShaderFault(f"{element.semantic} is 64 bits wide, which a varying cannot be", element.at)
        if known := self.registers.get(element.semantic):
            if self.output or not (known.value or known.element.type == element.type):
                raise ShaderFault(f"the semantic {element.semantic} is used twice", element.at)
            return known
        value = system_value(element, self.stage, self.output, self._feeds_rasterizer)
        if self.patch and value and value.passes_on:
            value = None
        declared = Numeric("uint" if element.type.base == "bool" else element.type.base, element.type.columns)
        flat = value.type if value and value.type else declared
        if element.type.columns > flat.columns or (self.output and element.type.columns < flat.columns):
            raise ShaderFault(f"{element.semantic} must be a {flat}, not a {element.type}", element.at)
        name = element.name if value and element.name in _ARRAYS else element.semantic
        self.registers[element.semantic] = Register(element, value, f"{'out' if self.output else 'in'}_{name}", flat)
        return self.registers[element.semantic]

    def declarations(self) -> Iterator[str]:
        """Of parameters or members."""
        for register in self.registers.values():
            element = register.element
            modifiers = " ".join(sorted(element.modifiers))
            if register.in_array:
                indices = [each.element.index for each in self.registers.values() if each.variable == register.variable]
                if element.index == max(indices):
                    yield f"float {register.variable}[{element.index + 1}] : {element.name}"
            elif register.value and element.vk_builtin:
                yield f'[[vk::builtin("{element.vk_builtin}")]] float {register.variable} : {ORDINARY}'
            elif register.value and element.name in _DISTANCES:
                if register is self._distances(element.name)[0]:
                    total = sum(each.type.columns for each in self._distances(element.name))
                    yield f"float {register.variable}[{total}] : {element.name}"
            elif register.value and element.name != "SV_TARGET":
                yield f"{modifiers} {register.type} {register.variable} : {element.name}"
            else:
                yield f"{modifiers} {register.type} {register.variable} : {ORDINARY}{element.semantic}"

    def read(self, element: Element, target: str, source: str) -> str:
        """Statements that fill an element of `target`. `source` is what goes in front of the register's variable."""
        register = self.registers[element.semantic]
        value = self._spread(register, source) or source + register.reference
        if self.stage == "pixel" and element.name == "SV_POSITION":
            value = f"float4({value}.xyz, 1.0 / {value}.w)"  # FragCoord holds the reciprocal of Direct3D's w
        if len(element.paths) == 1:
            return f"{target}{element.paths[0]} = ({element.type}){value};"
        return "".join(f"{target}{path} = {value}[{index}];" for index, path in enumerate(element.paths))

    def write(self, element: Element, source: str, target: str) -> str:
        register = self.registers[element.semantic]
        value = f"{register.type}({', '.join(source + path for path in element.paths)})"
        if not (slots := self._distance_slots(register, target)):
            return f"{target}{register.reference} = {value};"
        return "".join(f"{slot} = {value}.{'xyzw'[index]};" for index, slot in enumerate(slots))

    def _distances(self, name: str) -> list[Register]:
        found = (each for each in self.registers.values() if each.value and each.element.name == name)
        return sorted(found, key=lambda each: each.element.index)

    def _distance_slots(self, register: Register, prefix: str) -> list[str]:
        """All clip distances are one array of floats in Vulkan, and so are all cull distances."""
        if not register.value or register.element.name not in _DISTANCES:
            return []
        same = self._distances(register.element.name)
        first = sum(each.type.columns for each in same[: same.index(register)])
        return [f"{prefix}{same[0].variable}[{first + index}]" for index in range(register.type.columns)]

    def _spread(self, register: Register, prefix: str) -> str | None:
        slots = self._distance_slots(register, prefix)
        return f"{register.type}({', '.join(slots)})" if slots else None
