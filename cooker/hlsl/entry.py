"""What the source says of an entry point, for a compiler that builds the stage's interface by itself."""

import re
from collections.abc import Iterator, Mapping

from msgspec import Struct
from msgspec.structs import replace

from cooker.compiler import Compiled, Unit
from cooker.facts import Facts, varying_subject
from cooker.hlsl.check.declarations import DeclarationChecker, Definition
from cooker.hlsl.check.program import Program
from cooker.hlsl.parse.syntax import PRIMITIVES, find_attribute
from cooker.hlsl.resources import Resources, read_resources
from cooker.hlsl.signature import Element, elements
from cooker.hlsl.tree.symbols import Variable, mode
from cooker.hlsl.tree.types import PATCHES, STREAMS, VOID, Array, Object
from cooker.notes import Note, ShaderFault
from cooker.stages import RAY_TRACING

_WRITTEN = (*STREAMS, "OutputVertices", "OutputPrimitives")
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
        self.program = Program(unit.code, is_strict=False)
        self.registers: list[Register] = []
        self._stage = unit.stage
        self._control_points: int | None = None
        with self.program.reading():
            self._definition = self.program.function(unit.entry)
            if unit.stage not in RAY_TRACING:
                self._read(self._definition, is_patch_function=False)
            constants = find_attribute(self._definition.own.attributes, "patchconstantfunc")
            if constants and constants.arguments and unit.stage == "hull":
                self._read(self.program.function(constants.text(), constants.at), is_patch_function=True)
        self.token = self.program.token(self._definition.own.at)

    def compiled(self, spirv: bytes, notes: list[Note]) -> Compiled:
        """The compiler's module, with the facts of its source."""
        varyings = {each.subject: each.element for each in self.registers}
        with self.program.reading():
            facts = Facts(patch_control_points=self._control_points, wave_size=self._wave_size())
            return describe(
                self.program,
                read_resources(self.program),
                Compiled(spirv, tuple(notes), facts),
                varyings,
                {"": self._definition.own.at},
            )

    def _read(self, definition: Definition, is_patch_function: bool) -> None:
        for parameter in definition.own.parameters:
            self.registers += self._registers_of(parameter, False, is_patch_function)
        if definition.own.result.type is not VOID:
            self.registers += self._registers_of(definition.own.result, True, is_patch_function)

    def _registers_of(self, variable: Variable, is_result: bool, is_patch_function: bool) -> Iterator[Register]:
        type, modifiers = variable.declared_type or variable.type, variable.modifiers
        keyword = type.keyword if isinstance(type, Object) else ""
        refuse_uniform(variable)
        if modifiers & {"indices", "payload"} or keyword == "OutputIndices":
            return
        is_written = is_result or mode(variable) == "out" or keyword in _WRITTEN
        is_written |= keyword == "OutputPatch" and self._stage == "hull"
        if isinstance(type, Object) and type.element and keyword in (*PATCHES, *_WRITTEN):
            if keyword in PATCHES and not is_written:
                self._control_points = type.count
            type = type.element
        elif isinstance(type, Array) and modifiers & _ARRAY_OF_VERTICES:
            type = type.element
        patch = keyword not in PATCHES and (is_patch_function if is_written else self._stage == "domain")
        for element in elements(variable, type):
            for output in [True] if is_written else [False, True] if mode(variable) == "inout" else [False]:
                yield Register(element, variable.name, output, patch)

    def _wave_size(self) -> int | None:
        """Of a range, the preferred size, or else the least."""
        sizes = attribute_numbers(self._definition, "wavesize")
        return sizes[2 * (len(sizes) > 2)] if sizes else None


def without_annotations(code: str, *names: str) -> str:
    """Blanks `register(...)` or `packoffset(...)`, which the cooker applies itself. Each token keeps its line."""
    return re.sub(rf"(?m)^:\n(?:{'|'.join(names)})\n\([^()]*\)", lambda match: "\n" * match[0].count("\n"), code)


def attribute_numbers(definition: Definition, name: str) -> list[int]:
    attribute = find_attribute(definition.own.attributes, name)
    checker = DeclarationChecker(definition.scope, is_strict=True)
    arguments = attribute.arguments or () if attribute else ()
    return [checker.integer(each, f"a number in [{name}]", range(2**31)) for each in arguments]


def refuse_uniform(parameter: Variable) -> None:
    if "uniform" in parameter.modifiers:
        raise ShaderFault(f"move the uniform parameter '{parameter.name}' to a cbuffer", parameter.at)


def describe(
    program: Program, resources: Resources, compiled: Compiled, varyings: Mapping[str, Element], places: dict[str, int]
) -> Compiled:
    """Adds the program's resources and notes. `places` has positions, and gains those of resources and varyings."""
    pinned = tuple(subject for subject, element in varyings.items() if element.location is not None)
    places = places | resources.places | {subject: element.at for subject, element in varyings.items()}
    tokens = {subject: token for subject, at in places.items() if (token := program.token(at)) is not None}
    facts = replace(compiled.facts, resources=resources.facts, pinned=pinned)
    return Compiled(compiled.spirv, (*program.notes, *compiled.notes), facts, tokens)
