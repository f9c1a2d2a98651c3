"""Links the stages of a pipeline by semantic, as Direct3D does. Vulkan links them by location."""

from collections.abc import Iterable, Sequence
from itertools import count, pairwise

from msgspec import Struct
from msgspec.structs import replace

from cooker.base.errors import suggest
from cooker.base.notes import Note, ShaderFault
from cooker.model.facts import Facts, varying_subject
from cooker.model.stages import RAY_TRACING, kind_of
from cooker.spirv.types import Number
from cooker.spirv.varyings import Interface, Port

_Row = tuple[bool, str, int]  # a row is whether it belongs to a patch, the semantic's name, and its index
_PASSED_ON = {"Position": "SV_Position", "ClipDistance": "SV_ClipDistance", "CullDistance": "SV_CullDistance"}


class Linkable(Struct, frozen=True):
    stage: str
    interface: Interface
    facts: Facts


class Links(Struct):
    """The changes that one stage needs to fit its neighbours in the pipeline."""

    locations: dict[str, int] = {}
    """The new location of each varying, by its subject. A varying that is not listed keeps its location."""
    reads_less_than_written: bool = False
    per_primitive: list[str] = []
    """The inputs that a mesh stage writes for each primitive. Only the mesh stage's source says which they are."""


def link(stages: Sequence[Linkable]) -> tuple[dict[str, Links], list[tuple[str, Note]]]:
    """Returns each stage's links, and the errors and warnings, each paired with the stage to report it in."""
    links = {each.stage: Links() for each in stages}
    errors: list[tuple[str, Note]] = []
    for writer, reader in pairwise(stages):
        if writer.stage == "amplification":
            errors += [(reader.stage, note) for note in _check_payloads(writer, reader)]
        if kind_of(writer.stage) in (*RAY_TRACING, "amplification"):
            continue
        inputs, warnings = _meet_by_location(writer, reader)
        notes = [*_check_varyings(writer, reader, inputs, links[reader.stage]), *_check_builtins(writer, reader)]
        notes = [each for each in warnings if each.severity == "error"] or notes
        notes += _check_tessellation(writer, reader)
        try:
            written = writer.interface.outputs
            # The inputs that are matched by location keep the locations that they have.
            read = tuple(port for port, partner in inputs.items() if port == partner)
            pinned = [port for port in written if port.subject in writer.facts.pinned]
            pinned += [port for port in read if port.subject in reader.facts.pinned]
            locations = {} if notes else place(written + read, {port: port.location for port in pinned})
        except ShaderFault as fault:
            notes.append(fault.note)
        else:
            for port, location in locations.items():
                links[writer.stage if port.output else reader.stage].locations[port.subject] = location
        errors += [(reader.stage, note) for note in notes or warnings]
    return links, errors


def place(ports: Sequence[Port], fixed: dict[Port, int]) -> dict[Port, int]:
    """Returns a location for each port, such that equal semantics meet and a variable's rows are adjacent."""
    joined = {row for port in ports for row in _rows(port)[1:]}  # these rows must follow the row before them

    def start_of(row: _Row) -> _Row:
        while row in joined:
            row = (row[0], row[1], row[2] - 1)
        return row

    runs: dict[_Row, list[Port]] = {}
    for port in sorted(ports, key=lambda port: port not in fixed):
        runs.setdefault(start_of(_rows(port)[0]), []).append(port)
    owners: dict[int, Port] = {}
    locations: dict[Port, int] = {}
    for (_, _, first), members in runs.items():
        length = max(port.index + len(port.rows) for port in members) - first
        bases = {fixed[port] - (port.index - first) for port in members if port in fixed}
        if len(bases) > 1 or min(bases, default=0) < 0:
            raise ShaderFault(f"the locations given for {members[0].semantic()} disagree", subject=members[-1].subject)
        free = (base for base in count() if owners.keys().isdisjoint(range(base, base + length)))
        base = bases.pop() if bases else next(free)
        for location in range(base, base + length):
            owner = owners.setdefault(location, members[0])
            if owner is not members[0] and not any(port.name.startswith("COMPONENT") for port in (owner, members[0])):
                message = f"{owner.semantic()} and {members[0].semantic()} both have location {location}"
                raise ShaderFault(message, subject=members[-1].subject)
        locations |= {port: base + port.index - first for port in members}
    return locations


def _rows(port: Port) -> list[_Row]:
    return [(port.patch, port.name, port.index + row) for row in range(len(port.rows))]


def _meet_by_location(writer: Linkable, reader: Linkable) -> tuple[dict[Port, Port], list[Note]]:
    """Maps each input to a copy that has the semantic of the output which it reads, and returns any notes.

    If the source gives a location on both sides, the location decides which output that is.
    """
    pinned = [port for port in writer.interface.outputs if port.subject in writer.facts.pinned and not port.stream]
    locations = {row: port.location + at for port in pinned for at, row in enumerate(_rows(port))}
    rows = {location: row for row, location in locations.items() if not row[1].startswith("COMPONENT")}
    inputs, notes = {port: port for port in reader.interface.inputs}, []
    for port in (
        port for port in inputs if port.subject in reader.facts.pinned and not port.name.startswith("COMPONENT")
    ):
        there, named = rows.get(port.location), locations.get(_rows(port)[0], port.location)
        if there and there[0] == port.patch:
            inputs[port] = replace(port, name=there[1], index=there[2])
        if named != port.location:
            message = (
                f"the locations given for {port.semantic()} disagree: "
                f"{named} in the {writer.stage} stage, and {port.location} in the {reader.stage} stage"
            )
            message += f", which therefore reads {there[1]}{there[2]}" if there else ""
            notes.append(Note("warning" if there else "error", message, subject=port.subject))
    return inputs, notes


def _check_varyings(writer: Linkable, reader: Linkable, inputs: dict[Port, Port], links: Links) -> Iterable[Note]:
    outputs = [port for port in writer.interface.outputs if not port.stream]
    written = {row: kind for port in outputs for row, kind in zip(_rows(port), port.rows, strict=True)}
    by_location = {port.location + at: row for port in outputs for at, row in enumerate(_rows(port))}
    per_primitive = {row for port in writer.interface.outputs if port.per_primitive for row in _rows(port)}
    for port, partner in inputs.items():
        read = _rows(partner)
        if port != partner:  # an array may lie over several outputs
            read = [by_location.get(port.location + at, row) for at, row in enumerate(read)]
        if read[0] in per_primitive:
            links.per_primitive.append(port.subject)
        for row, read_type in zip(read, port.rows, strict=True):
            reads = f"the {reader.stage} stage reads {row[1]}{row[2]}"
            if not (written_type := written.get(row)):
                known = [f"{name}{index}" for patch, name, index in written if patch == port.patch]
                message = f"{reads}, which the {writer.stage} stage does not write; {suggest(port.semantic(), known)}"
                yield Note("error", message, subject=port.subject)
            elif written_type.base != read_type.base or written_type.columns < read_type.columns:
                message = f"{reads} as {_spell(read_type)}, but the {writer.stage} stage writes {_spell(written_type)}"
                yield Note("error", message, subject=port.subject)
            elif written_type.columns > read_type.columns:
                links.reads_less_than_written = True


def _check_builtins(writer: Linkable, reader: Linkable) -> Iterable[Note]:
    if not reader.facts.from_source:
        return
    # Without a geometry or a mesh stage, the rasterizer numbers the primitives itself.
    passed_on = _PASSED_ON | ({"PrimitiveId": "SV_PrimitiveID"} if writer.stage in ("geometry", "mesh") else {})
    read = reader.interface.builtin_inputs | ({"Position": 0} if reader.stage == "pixel" else {})
    for builtin, semantic in passed_on.items():
        subject = varying_subject(f"{semantic.upper()}0", output=False, patch=False)
        written = writer.interface.builtin_outputs.get(builtin)
        if builtin in read and written is None:
            message = f"the {reader.stage} stage needs {semantic}, which the {writer.stage} stage does not write"
            yield Note("error", message, subject=subject)
        elif builtin in read and read[builtin] != written:
            message = f"the {reader.stage} stage must declare the same {semantic} values as the {writer.stage} stage"
            yield Note("error", message, subject=subject)


def _check_tessellation(writer: Linkable, reader: Linkable) -> Iterable[Note]:
    if (writer.stage == "hull") != (reader.stage == "domain"):
        yield Note("error", f"a {reader.stage} stage cannot follow a {writer.stage} stage: hull and domain go together")
    elif writer.stage == "hull":
        domains = writer.interface.tessellation_domain, reader.interface.tessellation_domain
        if None not in domains and domains[0] != domains[1]:
            yield Note("error", f"the hull stage's domain is '{domains[0]}', but the domain stage's is '{domains[1]}'")
        points = writer.interface.output_vertices, reader.facts.patch_control_points
        if None not in points and points[0] != points[1]:
            yield Note(
                "error", f"the hull stage writes {points[0]} control points, but the domain stage reads {points[1]}"
            )


def _check_payloads(writer: Linkable, reader: Linkable) -> Iterable[Note]:
    sent, taken = writer.interface.task_payload_size, reader.interface.task_payload_size
    if taken and sent != taken:
        yield Note(
            "error", f"the amplification stage sends a payload of {sent} bytes, but the mesh stage takes {taken}"
        )


def _spell(row: Number) -> str:
    return f"{row.base}{row.columns}" if row.columns > 1 else row.base
