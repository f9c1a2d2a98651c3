"""Reads what a stage's source declares, for a compiler that reads the bodies and builds the interface by itself."""

import re
from collections import Counter
from collections.abc import Iterable

from msgspec import Struct as Record
from msgspec.structs import replace

from cooker.base.notes import Note, ShaderFault
from cooker.hlsl.check.dialect import FOREIGN
from cooker.hlsl.check.program import Program
from cooker.hlsl.entry import Parameter, describe, find_functions, read_parameters, streams_of
from cooker.hlsl.resources import read_resources, resources_inside
from cooker.hlsl.signature import Element
from cooker.hlsl.tree.symbols import Alias, Field, Symbol, Variable
from cooker.hlsl.tree.types import Numeric, Object, Struct, innermost, numeric_type
from cooker.hlsl.vertex import declared_inputs
from cooker.model.compiler import Compiled, Unit
from cooker.model.facts import DeclaredInput, Facts, MemberFacts, ResourceFacts, varying_subject
from cooker.model.stages import RAY_TRACING


class SignatureElement(Record, frozen=True):
    """One register of a stage's inputs or outputs."""

    name: str
    """The semantic in upper case, without its index."""
    index: int
    path: tuple[str, ...]
    """The name of the parameter, or of the function for a result, and then the members that lead to the element."""
    output: bool
    patch: bool
    location: int | None
    is_column: bool
    """Whether the element is a column of a matrix."""
    token: int | None
    is_relaxed: bool = False
    """Whether the element has a type such as `min16float`."""
    matrix: tuple[int, int] | None = None
    """The rows and columns of the matrix, if the element is a column of one.

    That includes a matrix with a single row.
    """


class Outline:
    """The declarations of one stage.

    Make it after your compiler has accepted the code, because it skips what the cooker cannot read, such as a template.
    """

    def __init__(self, unit: Unit, native_16bit: bool = False) -> None:
        """Set `native_16bit` if your compiler gives `half` and the `min16` types 16 bits."""
        self.signature: list[SignatureElement] = []
        self.streams: dict[str, int] = {}
        """The number of the stream that each output of a geometry stage belongs to, by the output's semantic."""
        self._program = program = Program(unit.code, FOREIGN)
        self._varyings: dict[str, Element] = {}
        self._control_points: int | None = None
        self._vertex: tuple[DeclaredInput, ...] = ()
        self._has_precise = "\nprecise\n" in f"\n{unit.code}"
        self._packs_rows = bool(re.search(r"\n#.*row_major", f"\n{unit.code}"))
        with program.reading():
            functions = find_functions(program, unit)
            self._entry = functions[0]
            if unit.stage in RAY_TRACING:
                return
            for function in functions:
                self.streams |= streams_of(parameters := read_parameters(function, unit.stage))
                if unit.stage == "vertex":
                    self._vertex = declared_inputs(parameters, native_16bit=native_16bit, whole_variables=True)
                for parameter in parameters:
                    is_value = parameter.role == "value"
                    if parameter.is_input:
                        self._add(parameter, output=False, patch=is_value and unit.stage == "domain")
                    if parameter.is_output:
                        self._add(parameter, output=True, patch=is_value and function is not self._entry)

    def compiled(self, spirv: bytes, notes: Iterable[Note] = ()) -> Compiled:
        """Returns your compiler's module together with the facts of its source: registers, members and places."""
        with self._program.reading():
            facts = Facts(patch_control_points=self._control_points, vertex=self._vertex)
            facts = replace(facts, is_all_precise=self._has_precise)
            resources, places = read_resources(self._program), {"": self._entry.own.at}
            for name, each in resources.facts.items():
                _refuse_odd_matrices(name, each.contents, resources.places)
            short = Counter(name.rpartition("::")[2] for name in resources.facts)
            for name in (name for name in resources.facts if "::" in name and short[name.rpartition("::")[2]] > 1):
                message = f"this compiler cannot tell '{name}' from the same name in another namespace: rename one"
                raise ShaderFault(message, resources.places[name])
            return describe(
                self._program, self._entry, resources, Compiled(spirv, tuple(notes), facts), self._varyings, places
            )

    def resources_inside(self, name: str) -> dict[str, ResourceFacts]:
        """Returns the resources among the members of this ConstantBuffer, by paths such as `name.member`."""
        buffers = (each for each in self._program.uniforms if isinstance(each, Variable) and each.full_name == name)
        elements = (type.element for each in buffers if isinstance(type := each.type, Object) and type.element)
        with self._program.reading():
            return {path: facts for element in elements for path, facts in resources_inside(name, element)}

    def holds_row_major(self, name: str) -> bool:
        """Whether a type or a member of this name is, or holds, a row_major matrix."""
        built_in = numeric_type(name)
        return any(map(_has_rows, self._program.named(name))) or bool(
            self._packs_rows and built_in and built_in.is_matrix
        )

    def _add(self, parameter: Parameter, output: bool, patch: bool) -> None:
        if parameter.role == "patch" and not output:
            self._control_points = parameter.vertices
        for element in parameter.elements:
            self._varyings[varying_subject(element.semantic, output, patch)] = element
            path, token = (parameter.variable.name, *element.members), self._program.token(element.at)
            is_column, is_relaxed = len(element.routes) > 1, element.type.scalar.is_minimum
            self.signature.append(
                SignatureElement(
                    element.name,
                    element.index,
                    path,
                    output,
                    patch,
                    element.location,
                    is_column,
                    token,
                    is_relaxed,
                    element.matrix,
                )
            )


def without_annotations(code: str, *names: str) -> str:
    """Blanks `register(...)` or `packoffset(...)`, which the cooker applies itself. Each token keeps its line."""
    return re.sub(rf"(?m)^:\n(?:{'|'.join(names)})\n\([^()]*+\)", _blank, code)


def without_attributes(code: str, *names: str) -> str:
    """Blanks these attributes where they stand in double brackets and have no arguments.

    An example is `vk::combinedImageSampler`.
    """
    any_name = "|".join(name.replace("::", "\n::\n") for name in names)
    return re.sub(rf"(?mi)^\[\n\[\n(?:{any_name})\n\]\n\]$|^(?:{any_name})\n,$|^,\n(?:{any_name})$", _blank, code)


def _refuse_odd_matrices(path: str, facts: MemberFacts, places: dict[str, int], at: int | None = None) -> None:
    at = places.get(path, at)
    if facts.odd_matrix:
        message = f"with this compiler, '{path}' cannot lie in a buffer, because SPIR-V has no such matrix"
        raise ShaderFault(f"{message}: use vectors, or set 'compiler: glslang'", at)
    for name, member in facts.members.items():
        _refuse_odd_matrices(f"{path}.{name}", member, places, at)


def _blank(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n")


def _has_rows(symbol: Symbol) -> bool:
    if not isinstance(symbol, Alias | Field):
        return False
    type = innermost(symbol.type)
    if isinstance(type, Struct):
        return any(map(_has_rows, type.fields))
    return isinstance(type, Numeric) and type.is_matrix and "row_major" in symbol.modifiers
