"""Finds an entry point's functions, and what passes through each of their parameters."""

from collections.abc import Iterable, Mapping
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from cooker.base.notes import ShaderFault
from cooker.hlsl.check import expressions, type_names
from cooker.hlsl.check.checker import Checker
from cooker.hlsl.check.declarations import Definition
from cooker.hlsl.check.inquiry import ProgramInquiry
from cooker.hlsl.check.instances import Instances
from cooker.hlsl.check.program import Program
from cooker.hlsl.parse.syntax import PRIMITIVES, find_attribute
from cooker.hlsl.resources import Resources
from cooker.hlsl.signature import Element, elements
from cooker.hlsl.tree.nodes import Constant
from cooker.hlsl.tree.symbols import Variable, mode
from cooker.hlsl.tree.types import FLOAT, PATCHES, STREAMS, VOID, Array, Object, Type
from cooker.model.compiler import Compiled, Unit
from cooker.model.facts import ROOT_SIGNATURE

MAX_STREAMS = 4
MAX_TESS_FACTOR = 64
_WAVE_SIZES = frozenset({4, 8, 16, 32, 64, 128})
OWN_SEMANTICS = "give each stream a struct with semantics of its own"

Role = Literal["value", "patch", "primitive", "stream", "mesh"]


class Parameter(Struct, frozen=True):
    """A parameter of an entry point, or its result."""

    variable: Variable
    role: Role
    elements: list[Element]
    """The registers of the value, or of one vertex if the parameter holds several."""
    is_input: bool
    is_output: bool
    """Whether the parameter is an output of the stage.

    The OutputPatch that a patch constant function reads counts as one.
    """
    vertices: int = 0
    """The number of vertices in a patch or a primitive."""


def find_functions(program: Program, unit: Unit) -> tuple[Definition, ...]:
    """Returns the entry point, and for a hull stage also its patch constant function."""
    entry = program.function(unit.entry)
    attribute = find_attribute(entry.own.attributes, "patchconstantfunc")
    if unit.stage == "hull" and attribute and attribute.text():
        return entry, program.function(attribute.text(), attribute.at)
    return (entry,)


def read_parameters(function: Definition, stage: str) -> list[Parameter]:
    """Returns a function's parameters, followed by its result if it has one."""
    parameters, result = [_read_parameter(each, stage) for each in function.own.parameters], function.own.result
    if result.type is not VOID:
        parameters.append(Parameter(result, "value", elements(result, result.type), is_input=False, is_output=True))
    return parameters


def _read_parameter(variable: Variable, stage: str) -> Parameter:
    type, modifiers, how = variable.declared_type or variable.type, variable.modifiers, mode(variable)
    keyword = type.keyword if isinstance(type, Object) else ""
    if "uniform" in modifiers:
        raise ShaderFault(
            f"move the uniform parameter '{variable.name}' to a cbuffer, or make it a global", variable.at
        )

    def of_vertices(role: Role, is_output: bool, count: int = 0) -> Parameter:
        return Parameter(variable, role, elements(variable, _vertex_of(type)), not is_output, is_output, count)

    if stage == "geometry" and keyword in STREAMS:
        return of_vertices("stream", is_output=True)
    if stage == "geometry" and (primitive := min(modifiers & PRIMITIVES.keys(), default="")):
        if not isinstance(type, Array) or type.length != PRIMITIVES[primitive]:
            raise ShaderFault(f"a {primitive} input must be an array of {PRIMITIVES[primitive]}", variable.at)
        return of_vertices("primitive", is_output=False, count=type.length)
    if stage in ("hull", "domain") and isinstance(type, Object) and keyword in PATCHES:
        return of_vertices("patch", is_output=(stage, keyword) == ("hull", "OutputPatch"), count=type.count)
    if stage == "mesh" and (
        modifiers & {"vertices", "primitives"} or keyword in ("OutputVertices", "OutputPrimitives")
    ):
        return of_vertices("mesh", is_output=True)
    if stage == "mesh" and (modifiers & {"indices", "payload"} or keyword == "OutputIndices"):
        return Parameter(variable, "mesh", [], is_input=False, is_output=False)
    return Parameter(variable, "value", elements(variable, type), is_input=how != "out", is_output=how != "in")


def _vertex_of(type: Type) -> Type:
    return (type.element if isinstance(type, Array | Object) else None) or type


def _checker(definition: Definition) -> Checker:
    """Returns a checker for the arguments of a function's attributes."""
    return Checker(definition.scope, ProgramInquiry(Instances(definition.scope.top.symbols)))


def attribute_numbers(definition: Definition, name: str) -> list[int]:
    attribute = find_attribute(definition.own.attributes, name)
    if not attribute or not attribute.arguments:
        return []
    checker = _checker(definition)
    return [type_names.integer(checker, each, f"a number in [{name}]", range(2**31)) for each in attribute.arguments]


def _wave_size(entry: Definition) -> int | None:
    """Returns the size that `[WaveSize]` asks for. For a range, that is the preferred size, or else the least."""
    if not (attribute := find_attribute(entry.own.attributes, "wavesize")):
        return None
    sizes = attribute_numbers(entry, "wavesize")
    if not 1 <= len(sizes) <= 3 or not _WAVE_SIZES.issuperset(sizes) or sizes != [*sorted(sizes[:2]), *sizes[2:]]:
        raise ShaderFault("[WaveSize] takes a power of two from 4 to 128, or a range of those", attribute.at)
    return sizes[2 if len(sizes) > 2 else 0]


def _max_tess_factor(entry: Definition) -> float | None:
    if not (attribute := find_attribute(entry.own.attributes, "maxtessfactor")):
        return None
    checker = _checker(entry)
    values = [expressions.converted(checker, each, FLOAT.one) for each in attribute.arguments or ()]
    if len(values) != 1 or not isinstance(values[0], Constant) or not 1 <= values[0].values[0] <= MAX_TESS_FACTOR:
        raise ShaderFault(f"[maxtessfactor] takes a constant from 1 to {MAX_TESS_FACTOR}", attribute.at)
    return values[0].values[0]


def streams_of(parameters: Iterable[Parameter]) -> dict[str, int]:
    """Returns the number of the stream that each output of a geometry stage belongs to, by the output's semantic."""
    streams, numbers = [each for each in parameters if each.role == "stream"], dict[str, int]()
    for number, stream in enumerate(streams):
        type = stream.variable.type
        if len(streams) > 1 and (number >= MAX_STREAMS or not type.name.startswith("PointStream")):
            raise ShaderFault(
                f"a stage with several output streams can have at most {MAX_STREAMS}, and all must be PointStreams",
                stream.variable.at,
            )
        for element in stream.elements:
            if numbers.setdefault(element.semantic, number) != number:
                raise ShaderFault(f"two streams have {element.semantic}: {OWN_SEMANTICS}", stream.variable.at)
    return numbers


def describe(
    program: Program,
    entry: Definition,
    resources: Resources,
    compiled: Compiled,
    varyings: Mapping[str, Element],
    places: dict[str, int],
) -> Compiled:
    """Returns `compiled` with the program's resources and notes added.

    `places` has the positions of some subjects of messages. The result has their tokens, and those of the resources and
    the varyings.
    """
    signature = find_attribute(entry.own.attributes, "rootsignature")
    places = places | ({ROOT_SIGNATURE: signature.at} if signature else {})
    pinned = tuple(subject for subject, element in varyings.items() if element.location is not None)
    places = places | resources.places | {subject: element.at for subject, element in varyings.items()}
    tokens = {subject: token for subject, at in places.items() if (token := program.token(at)) is not None}
    inputs = [element for subject, element in varyings.items() if subject.startswith("input")]
    facts = replace(
        compiled.facts,
        resources=resources.facts,
        pinned=pinned,
        root_signature=signature and signature.text(),
        shades_samples=any("sample" in each.modifiers or each.name == "SV_SAMPLEINDEX" for each in inputs),
        has_sample_position=any("sample" in each.modifiers and each.name == "SV_POSITION" for each in inputs),
        wave_size=_wave_size(entry),
        max_tess_factor=_max_tess_factor(entry),
    )
    return Compiled(compiled.spirv, (*program.notes, *compiled.notes), facts, tokens)
