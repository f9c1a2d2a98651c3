"""Reads a module's inputs and outputs."""

from collections.abc import Iterator

from msgspec import Struct

from cooker.model.facts import split_semantic, varying_subject
from cooker.model.header import Varying
from cooker.spirv.enums import BuiltIn, Decoration, ExecutionMode, Op, StorageClass
from cooker.spirv.module import WHOLE, Module, to_text
from cooker.spirv.types import ARRAYS, Number, array_length, number, part_types, variable_sizes, without_arrays

# In these places a variable is an array with one element for each vertex. Each pair is a stage, and True for its
# outputs or False for its inputs.
_PER_VERTEX = {("hull", False), ("hull", True), ("domain", False), ("geometry", False), ("mesh", True)}
_DOMAINS: dict[int, str] = {
    ExecutionMode.Triangles: "tri",
    ExecutionMode.Quads: "quad",
    ExecutionMode.Isolines: "isoline",
}
_BUILTIN_NAMES = {each.value: each.name for each in BuiltIn}


class Port(Struct, frozen=True):
    """One input or output variable. It has a row for each location, and each row has the next semantic index."""

    name: str
    index: int
    output: bool
    patch: bool
    location: int
    rows: tuple[Number, ...]
    blend_index: int = 0
    per_primitive: bool = False
    stream: int = 0

    def semantic(self, row: int = 0) -> str:
        return f"{self.name}{self.index + row}"

    @property
    def subject(self) -> str:
        return varying_subject(self.semantic(), self.output, self.patch)


class Interface(Struct, frozen=True):
    """What linking needs to know of a stage."""

    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    builtin_inputs: dict[str, int]
    """The built-in inputs by name. The value is the length of an array, and 0 for any other type."""
    builtin_outputs: dict[str, int]
    tessellation_domain: str | None
    output_vertices: int | None
    task_payload_size: int


def read_interface(module: Module, stage: str) -> Interface:
    domain = module.mode(*_DOMAINS) if stage in ("hull", "domain") else None
    vertices = module.mode(ExecutionMode.OutputVertices)
    return Interface(
        tuple(ports(module, stage, output=False).values()),
        tuple(ports(module, stage, output=True).values()),
        dict(_builtins(module, stage, output=False)),
        dict(_builtins(module, stage, output=True)),
        _DOMAINS[domain[0]] if domain else None,
        vertices[1] if vertices else None,
        sum(variable_sizes(module, StorageClass.TaskPayloadWorkgroupEXT)),
    )


def ports(module: Module, stage: str, output: bool) -> dict[int, Port]:
    """Returns the stage's inputs or outputs by the ids of their variables, in the order of their locations."""
    by_variable = {}
    for variable, type_id in _variables(module, stage, output):
        decorations = module.decorated(variable)
        if (location := module.decoration(variable, Decoration.Location)) is not None:
            component = module.decoration(variable, Decoration.Component)
            unnamed = f"COMPONENT{component}_LOCATION{location}" if component else f"LOCATION{location}"
            name, index = split_semantic(to_text(decorations.get(Decoration.UserSemantic, ())) or unnamed)
            patch, blend_index = Decoration.Patch in decorations, module.decoration(variable, Decoration.Index) or 0
            rows, per_primitive = tuple(_rows(module, type_id)), Decoration.PerPrimitiveEXT in decorations
            stream = module.decoration(variable, Decoration.Stream) or 0
            by_variable[variable] = Port(name, index, output, patch, location, rows, blend_index, per_primitive, stream)
    return dict(sorted(by_variable.items(), key=lambda item: (item[1].location, item[1].blend_index)))


def describe(variables: tuple[Port, ...]) -> tuple[Varying, ...]:
    return tuple(
        Varying(
            semantic=port.semantic(row),
            location=port.location + row,
            format=row_type.vk_format,
            patch=port.patch,
            index=port.blend_index,
            stream=port.stream,
        )
        for port in variables
        for row, row_type in enumerate(port.rows)
    )


def _variables(module: Module, stage: str, output: bool) -> Iterator[tuple[int, int]]:
    for variable in module.variables(StorageClass.Output if output else StorageClass.Input):
        type_id = module.pointee(variable)
        per_vertex = (stage, output) in _PER_VERTEX and Decoration.Patch not in module.decorated(variable)
        per_vertex |= Decoration.PerVertexKHR in module.decorated(variable)
        yield variable, module[type_id].operands[1] if per_vertex and module[type_id].op in ARRAYS else type_id


def _rows(module: Module, type_id: int) -> Iterator[Number]:
    if not (numeric := number(module, type_id)):
        yield from (row for part in part_types(module, type_id) for row in _rows(module, part))
        return
    per_location = 16 // max(numeric.width, 4)
    for _ in range(numeric.rows):
        for first in range(0, numeric.columns, per_location):
            yield Number(numeric.kind, numeric.width, min(numeric.columns - first, per_location))


def _builtins(module: Module, stage: str, output: bool) -> Iterator[tuple[str, int]]:
    for variable, type_id in _variables(module, stage, output):
        if module.decoration(variable, Decoration.Stream):  # only stream 0 goes on to the rasterizer
            continue
        candidates = [(variable, WHOLE, type_id)]
        block = without_arrays(module, type_id)[0]
        if module[block].op == Op.TypeStruct:
            candidates += [(block, member, part) for member, part in enumerate(part_types(module, block))]
        for target, member, part in candidates:
            if (builtin := module.decoration(target, Decoration.BuiltIn, member)) is not None:
                length = array_length(module, part) if module[part].op in ARRAYS else 0
                yield _BUILTIN_NAMES.get(builtin, f"BuiltIn{builtin}"), length
