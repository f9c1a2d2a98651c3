"""What the source says of an entry point, for a compiler that builds the stage's interface by itself."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from cooker.compiler import Compiled, Unit
from cooker.facts import Facts, varying_subject
from cooker.hlsl.parser import PRIMITIVES
from cooker.hlsl.program import Program
from cooker.hlsl.resources import Resources
from cooker.hlsl.signature import Element, elements
from cooker.hlsl.syntax import Function, Variable, find_attribute
from cooker.notes import Note, ShaderFault
from cooker.spirv.module import Module
from cooker.stages import RAY_TRACING

_PATCHES = ("InputPatch", "OutputPatch")
_WRITTEN = ("PointStream", "LineStream", "TriangleStream", "OutputVertices", "OutputPrimitives")
_ARRAY_OF_VERTICES = {*PRIMITIVES, "vertices", "primitives"}


class Register(Struct, frozen=True):
    element: Element
    owner: str
    """The name of the parameter, or of the function whose result it is."""
    output: bool
    patch: bool

    @property
    def subject(self) -> str:
        return varying_subject(self.element.semantic, self.output, self.patch)


class EntryPoint:
    def __init__(self, unit: Unit) -> None:
        self.program = Program(unit.code)
        self.resources = Resources(self.program)
        self.function = self.program.function(unit.entry)
        self.registers: list[Register] = []
        self._stage = unit.stage
        self._control_points: int | None = None
        if unit.stage not in RAY_TRACING:
            self._read(self.function, is_patch_function=False)
        constants = find_attribute(self.function.head, "patchconstantfunc")
        if constants and constants.arguments and unit.stage == "hull":
            name = "".join(constants.arguments[0]).strip('"')
            self._read(self.program.function(name, constants.span.start), is_patch_function=True)

    def compiled(self, module: Module | None, notes: list[Note]) -> Compiled:
        """The compiler's module, with the facts of its source."""
        if not module:
            return Compiled(notes=(*self.resources.notes, *notes))
        varyings = {each.subject: each.element for each in self.registers}
        pinned = tuple(subject for subject, element in varyings.items() if element.location is not None)
        places = {
            "": self.function.head.at,
            **self.resources.places,
            **{key: each.at for key, each in varyings.items()},
        }
        facts = Facts(self.resources.facts, pinned, self._control_points, self._wave_size())
        return Compiled(module.to_bytes(), (*self.resources.notes, *notes), facts, places)

    def note(self, is_error: bool, message: str, line: int) -> Note:
        """From the compiler's log, whose lines are tokens."""
        token = line - 1 if 0 < line <= len(self.program.tokens) else self.function.head.at
        return Note("error" if is_error else "warning", message, token)

    def _read(self, function: Function, is_patch_function: bool) -> None:
        for parameter in function.parameters:
            self.registers += self._registers_of(parameter, False, is_patch_function)
        if function.head.type.name != "void":
            self.registers += self._registers_of(function.head, True, is_patch_function)

    def _registers_of(self, variable: Variable, is_result: bool, is_patch_function: bool) -> Iterator[Register]:
        shape = self.program.shape(variable)
        kind, modifiers = shape.object.name if shape.object else "", shape.modifiers
        if "uniform" in modifiers:
            raise ShaderFault(f"move the uniform parameter '{variable.name}' to a cbuffer", variable.at)
        if modifiers & {"indices", "payload"} or kind == "OutputIndices":
            return
        is_written = is_result or "out" in modifiers or kind in _WRITTEN
        is_written |= kind == "OutputPatch" and self._stage == "hull"
        if shape.object and kind in (*_PATCHES, *_WRITTEN) and shape.object.arguments:
            if kind in _PATCHES and not is_written:
                self._control_points = self.program.length(shape.object.arguments[-1].span, variable)
            shape = self.program.shape(variable, shape.object.arguments[0])
        elif modifiers & _ARRAY_OF_VERTICES:
            shape = replace(shape, dimensions=shape.dimensions[1:])
        patch = kind not in _PATCHES and (is_patch_function if is_written else self._stage == "domain")
        for element in elements(self.program, variable, shape):
            for output in [True] if is_written else [False, True] if "inout" in modifiers else [False]:
                yield Register(element, variable.name, output, patch)

    def _wave_size(self) -> int | None:
        """Of a range, the preferred size, or else the least."""
        attribute = find_attribute(self.function.head, "wavesize")
        if not attribute or not attribute.arguments:
            return None
        return self.program.integer(attribute.arguments[2 * (len(attribute.arguments) > 2)], self.function.head)
