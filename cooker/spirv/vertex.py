"""Gives a vertex stage's inputs their locations, and describes its vertex.

Both follow from what the source declares, and not from what the optimizer has left. So they are the same in every
permutation that declares the same vertex.
"""

from collections.abc import Iterable, Mapping
from itertools import count

from cooker.base.notes import ShaderFault
from cooker.model.facts import DeclaredInput, Facts, varying_subject
from cooker.model.remap import Remapper
from cooker.model.vertex import Vertex, interleave
from cooker.spirv.enums import Decoration
from cooker.spirv.module import Module
from cooker.spirv.types import Number
from cooker.spirv.varyings import Port, ports

_Variables = Mapping[int, list[DeclaredInput]]
"""The rows of each declared variable, by its number."""


def checked_inputs(module: Module, declared: tuple[DeclaredInput, ...]) -> tuple[DeclaredInput, ...]:
    """Returns the declared inputs if they account for each input of the module, and otherwise the module's own.

    The module's own are needed for ready-made SPIR-V, and for a compiler that does not say what its source declares.
    """
    inputs, variables = _inputs(module), _by_variable(declared)
    matches = {_match(port, variables) for port in inputs.values()}
    if len(matches - {None}) == len(inputs):
        return declared
    own = []
    for number, (variable, port) in enumerate(inputs.items()):
        skipped = module.decoration(variable, Decoration.Component) or 0
        for at, row in enumerate(port.rows):
            columns = row.columns + skipped * 4 // max(row.width, 4)
            own.append(DeclaredInput(port.semantic(at), row.kind, row.width, columns, number, port.location))
    return tuple(own)


def lay_out_vertex(module: Module, facts: Facts, remapper: Remapper) -> Vertex:
    declared = checked_inputs(module, facts.vertex)
    variables = _by_variable(declared)
    starts = _place(variables, facts, remapper)
    used: set[int] = set()
    for variable, port in _inputs(module).items():
        number = _match(port, variables)
        assert number is not None
        module.decorated(variable)[Decoration.Location] = [starts[number]]
        used.update(range(starts[number], starts[number] + len(port.rows)))

    following = {number: count(start) for number, start in starts.items()}
    rows: dict[int, tuple[str, Number]] = {}
    for each in declared:
        location, row = next(following[each.variable]), Number(each.kind, each.width, each.columns)
        if location not in rows or rows[location][1].columns < row.columns:  # components can share a location
            rows[location] = each.semantic, row
    return interleave((semantic, at, row.vk_format, at in used) for at, (semantic, row) in rows.items())


def _inputs(module: Module) -> dict[int, Port]:
    """Returns the entry point's inputs. Ready-made SPIR-V may also hold those of other entry points."""
    interface = set(module.entry.interface)
    return {variable: port for variable, port in ports(module, "vertex", output=False).items() if variable in interface}


def _by_variable(declared: Iterable[DeclaredInput]) -> _Variables:
    variables: dict[int, list[DeclaredInput]] = {}
    for each in declared:
        variables.setdefault(each.variable, []).append(each)
    return variables


def _match(port: Port, variables: _Variables) -> int | None:
    """Returns the number of the declared variable that the module's input stands for."""
    for number, rows in variables.items():
        is_named = rows[0].semantic == port.semantic() and rows[0].location in (None, port.location)
        if is_named and len(rows) == len(port.rows) and all(map(_can_feed, rows, port.rows)):
            return number
    return None


def _can_feed(declared: DeclaredInput, row: Number) -> bool:
    """Returns whether the declared attribute can feed this row of an input. A 16-bit one can feed a 32-bit input."""
    kind = "uint" if declared.kind == "bool" else declared.kind
    return kind == row.kind and declared.width <= row.width and declared.columns >= row.columns


def _place(variables: _Variables, facts: Facts, remapper: Remapper) -> dict[int, int]:
    """Returns each variable's first location: the one that is remapped or given, or else the first that is free."""
    firsts = {number: rows[0] for number, rows in variables.items()}
    answers = {number: remapper.vertex_location(each.semantic) for number, each in firsts.items() if each.semantic}
    remapped = {number: location for number, location in answers.items() if location is not None}
    starts = {
        number: each.location
        for number, each in firsts.items()
        if each.location is not None and number not in remapped and (not remapped or _subject(each) in facts.pinned)
    }
    owners = {start + at: firsts[number] for number, start in starts.items() for at in range(len(variables[number]))}
    for number in (*remapped, *(number for number in variables if number not in starts and number not in remapped)):
        length, first = len(variables[number]), firsts[number]
        free = (start for start in count() if owners.keys().isdisjoint(range(start, start + length)))
        starts[number] = remapped[number] if number in remapped else next(free)
        if starts[number] < 0:
            raise ShaderFault(f"{first.semantic} cannot have a negative location", subject=_subject(first))
        for location in range(starts[number], starts[number] + length):
            if (owner := owners.setdefault(location, first)) is not first:
                message = f"{owner.semantic} and {first.semantic} both have location {location}"
                raise ShaderFault(message, subject=_subject(first))
    return starts


def _subject(declared: DeclaredInput) -> str:
    return varying_subject(declared.semantic, output=False, patch=False)
