"""Collects the registers on each side of a stage, such as its inputs or its outputs."""

from msgspec import Struct as Record

from cooker.base.notes import ShaderFault
from cooker.hlsl.entry import Parameter
from cooker.hlsl.signature import Element
from cooker.hlsl.stages.system_values import BuiltInValue, Form, built_in
from cooker.hlsl.tree.types import BOOL, FLOAT, UINT, WIDENED, Numeric
from cooker.model.facts import varying_subject


class Register(Record, frozen=True):
    element: Element
    type: Numeric
    """The type that the register has in Vulkan."""
    system: BuiltInValue | None

    @property
    def has_slots(self) -> bool:
        """Whether the register takes some elements of a built-in that is an array."""
        return bool(self.system and self.system.value.form is not Form.WHOLE)


class Side:
    """A set of registers that go into a stage or come out of it.

    A stage has one side for its inputs and one for its outputs. Patch constants and input vertices have their own.
    """

    def __init__(self, stage: str, feeds_rasterizer: bool, is_output: bool, is_patch: bool = False) -> None:
        self.stage, self._feeds_rasterizer, self.is_output, self.is_patch = stage, feeds_rasterizer, is_output, is_patch
        self.is_per_primitive = False
        """Whether the side holds the values that a mesh stage gives each primitive."""
        self.vertices = 0
        """The number of vertices, if the side has its registers once for each vertex of a primitive or a patch."""
        self.registers: dict[str, Register] = {}
        """The side's registers, by their semantics."""
        self.streams: dict[str, int] = {}
        """The stream of each semantic, in a geometry stage that has several streams."""

    def subject(self, semantic: str) -> str:
        return varying_subject(semantic, self.is_output, self.is_patch)

    def add(self, parameter: Parameter) -> None:
        for element in parameter.elements:
            if not element.name:
                name = ".".join([parameter.variable.name, *element.members])
                raise ShaderFault(f"'{name}' needs a semantic", element.at)
            if element.type.scalar.bits == 64:
                raise ShaderFault(
                    f"{element.semantic} is 64 bits wide, but a stage's input or output can have at most 32", element.at
                )
            known = self.registers.get(element.semantic)
            if known and (self.is_output or not (known.system or known.element.type is element.type)):
                raise ShaderFault(f"the semantic {element.semantic} is used twice", element.at)
            register = self._register(element)
            self.registers.setdefault(element.semantic, register)

    def slots(self, register: Register) -> range:
        """Returns the elements that a register takes in a built-in that is an array."""
        assert register.system
        first = register.element.index
        if register.system.value.form is Form.PACKED:
            first = sum(each.type.size for each in self.sharing(register) if each.element.index < first)
        return range(first, first + register.type.size)

    def sharing(self, register: Register) -> list[Register]:
        return [each for each in self.registers.values() if each.element.name == register.element.name]

    def _register(self, element: Element) -> Register:
        system = built_in(element, self.stage, self.is_output, self._feeds_rasterizer)
        if system and self.is_patch and system.value.passes_on:
            system = None
        if system and system.value.is_per_patch and not self.is_patch:
            raise ShaderFault(f"{element.name} belongs to the whole patch, and not to a control point", element.at)
        declared = element.type.scalar
        scalar = FLOAT if system else UINT if declared is BOOL else WIDENED.get(declared.underlying, declared)
        type = system.value.type if system and system.value.type else scalar.vector(element.type.size)
        if element.type.size > type.size or (self.is_output and element.type.size < type.size):
            raise ShaderFault(f"{element.semantic} must be a {type}, not a {element.type}", element.at)
        return Register(element, type, system)
