"""What `inspect` shows to people."""

from collections.abc import Iterator, Mapping, Sequence

from cooker import AxisCost, Footprint, GpuCost, Permutation, Pipeline, Shader, Stage, measure
from cooker.cli import gpu_views
from cooker.cli.output import count, printable, spell
from cooker.cli.tables import print_line, print_table
from cooker.sdk import ALL_STAGES, Descriptor, Member

_MAX_VALUES = 20


def print_summary(rows: Sequence[tuple[Shader, int, Footprint]]) -> None:
    print_table(
        ("shader", "stages", "permutations", "modules", "SPIR-V", "stored"),
        (
            (shader.name, " ".join(shader.stages), permutations, size.modules, size.bytes, size.stored_bytes)
            for shader, permutations, size in rows
        ),
        indent=2,
    )


def difference(shader: Shader, permutation: Permutation) -> str:
    """Spells the values in which the permutation differs from the defaults."""
    defines = permutation.defines
    changed = (axis.name for axis in shader.axes if defines.get(axis.name) != axis.values[0])
    return " ".join(f"{name}={defines.get(name, '(undefined)')}" for name in changed) or "(the defaults)"


def print_permutations(shader: Shader, permutations: Sequence[Permutation], stages: Sequence[str]) -> None:
    def values(axis_values: Sequence[str | None]) -> str:
        more = f" and {len(axis_values) - _MAX_VALUES:,} more" if len(axis_values) > _MAX_VALUES else ""
        return ", ".join("(undefined)" if value is None else value for value in axis_values[:_MAX_VALUES]) + more

    print_table(("axis", "values, the default first"), ((axis.name, values(axis.values)) for axis in shader.axes))
    print()
    print_table(
        ("permutation, where it differs from the defaults", *(f"{stage} bytes" for stage in stages)),
        ((difference(shader, each), *(each.stage(stage).size for stage in stages)) for each in permutations),
    )


def print_costs(costs: Sequence[AxisCost]) -> None:
    print_table(
        ("axis", "changes", "+modules", "+SPIR-V", "+stored"),
        ((cost.axis, cost.changes, cost.modules, cost.bytes, cost.stored_bytes) for cost in costs),
    )
    print()
    print_table(
        ("against the default, on average", "stage", "instructions", "samples"),
        (
            (f"{cost.axis}={each.value or '(undefined)'}", each.stage, f"{each.instructions:+g}", f"{each.samples:+g}")
            for cost in costs
            for each in cost.effects
            if each.stage in cost.stages
        ),
    )
    gpu_views.print_effects(costs)
    for warning in filter(None, (cost.warning for cost in costs)):
        print_line(warning)


def print_detail(
    name: str,
    defines: Mapping[str, str],
    stages: Mapping[str, Stage],
    resource: str | None,
    costs: Mapping[str, GpuCost],
) -> None:
    print_line(f"{name} {spell(defines)}")
    for stage_name, stage in stages.items():
        header, code = stage.header, measure(stage.spirv)
        print()
        print_line(
            f"{stage_name} {header.entry_point}: {count(stage.size, 'byte')}, "
            f"{count(code.instructions, 'instruction')}, {count(code.samples, 'sample')}, module {stage.module[:8]}"
        )
        if costs:
            gpu_views.print_stage(costs[stage_name])
        descriptors = [each for each in header.descriptors if resource in (None, each.name)]
        print_table(("set", "binding", "register", "name", "type"), map(_descriptor_row, descriptors), indent=2)
        for each in (each for each in descriptors if each.members):
            size = f"{each.stride} bytes an element" if each.stride else f"{each.size} bytes"
            _print_members(f"{each.name}, {size}", each.members)
        if (block := header.push_constants) and resource in (None, block.name):
            _print_members(f"push constants {block.name}, {block.size} bytes", block.members)
        if (record := header.shader_record) and resource in (None, record.name):
            _print_members(f"shader record {record.name}, {record.size} bytes", record.members)
        for struct in (each for each in header.addressed_structs if resource in (None, each.name)):
            _print_members(f"{struct.name} at an address, {struct.size} bytes", struct.members)
        if not resource:
            _print_interface(stage)


def print_pipeline(pipeline: Pipeline, labels: Sequence[str]) -> None:
    def stages(names: Sequence[str]) -> str:
        return "all" if len(names) == len(ALL_STAGES) else " ".join(names)

    print()
    print_line("layout")
    rows = []
    for row in pipeline.layout:
        register = row.register and row.register + (f" space{row.space}" if row.space else "")
        parameter = None if row.root_parameter is None else f"root parameter {row.root_parameter}"
        types = f"of {' '.join(row.mutable_types)}" if row.mutable_types else None
        remarks = filter(None, (row.name, register, parameter, "immutable" if row.sampler else None, types, *row.flags))
        rows.append(
            (row.set, row.binding, row.descriptor_type, row.count or "any", stages(row.stages), ", ".join(remarks))
        )
    print_table(("set", "binding", "type", "count", "stages", ""), rows, indent=2)
    for number, digest in enumerate(pipeline.set_digests):
        print_line(f"set {number}: digest {digest}", indent=2)
    if pushed := pipeline.push_range:
        print_line(f"push constants: {count(pushed.size, 'byte')}, for {stages(pushed.stages)}", indent=2)
    for index, each in enumerate(pipeline.root_parameters):
        place = f"{each.size} bytes at offset {each.offset}" if each.set is None else f"set {each.set}"
        place += "" if each.binding is None else f", binding {each.binding}"
        print_line(f"root parameter {index}: {each.kind}, {place}", indent=2)
    groups = (
        (index, each.kind, each.name, each.record_size, " ".join(labels[at] for at in each.stages))
        for index, each in enumerate(pipeline.groups)
    )
    print_table(("group", "kind", "name", "record bytes", "stages"), groups, indent=2)
    if pipeline.requires:
        print_line(f"requires: {', '.join(pipeline.requires)}", indent=2)


def print_disassembly(stages: Mapping[str, Stage]) -> None:
    for name, stage in stages.items():
        print(f"\n; {name} stage", *map(printable, stage.disassemble().splitlines()), sep="\n")


def _print_interface(stage: Stage) -> None:
    header = stage.header
    sides = (("in", () if header.vertex_attributes else header.inputs), ("out", header.outputs))
    rows = [(side, each.location, each.semantic, each.format) for side, varyings in sides for each in varyings]
    print()
    if header.vertex_attributes:
        attributes = (
            ("in", each.location, each.semantic, each.format, each.offset, "" if each.used else "unused")
            for each in header.vertex_attributes
        )
        print_table(("", "location", "semantic", "format", "offset", ""), attributes, indent=2)
        print_line(f"vertex stride: {count(header.vertex_stride, 'byte')}", indent=2)
        print()
    print_table(("", "location", "semantic", "format"), rows, indent=2)
    constants = (f"{each.id}: {each.type} {each.name} = {each.default}" for each in header.specialization_constants)
    facts = {
        "built-ins read": ", ".join(header.builtin_inputs),
        "built-ins written": ", ".join(header.builtin_outputs),
        "specialization constants": "; ".join(constants),
        "workgroup size": " x ".join(map(str, header.workgroup_size or ())),
        "groupshared memory": header.shared_memory and count(header.shared_memory, "byte"),
        "patch control points": header.patch_control_points,
        "input primitive": header.input_primitive,
        "wave size": header.wave_size,
        "payload": header.payload_size and count(header.payload_size, "byte"),
        "hit attributes": header.attribute_size and count(header.attribute_size, "byte"),
        "callable data": header.callable_data_size and count(header.callable_data_size, "byte"),
        **{
            f"stream output {buffer.buffer}, stream {buffer.stream}, stride {buffer.stride}": ", ".join(
                f"{each.semantic} at {each.offset}" for each in buffer.captures
            )
            for buffer in header.stream_output
        },
        "requires": ", ".join((f"Vulkan {header.vulkan}", *header.requires)),
    }
    for label, value in facts.items():
        if value:
            print_line(f"{label}: {value}", indent=2)


def _descriptor_row(each: Descriptor) -> tuple[object, ...]:
    register = (each.register or "-") + (f", space{each.space}" if each.space else "")
    name = (
        each.name
        + ("" if each.count == 1 else f"[{each.count or ''}]")
        + (f" + {each.sampler}" if each.sampler else "")
    )
    shape = (
        each.kind if each.sampled_type else None,
        "array" if each.arrayed else None,
        "multisampled" if each.multisampled else None,
    )
    return each.set, each.binding, register, name, " ".join(filter(None, (each.descriptor_type, *shape, each.format)))


def _print_members(title: str, members: Sequence[Member]) -> None:
    print()
    print_table(("offset", "size", title, "type", ""), _member_rows(members, 0, ""), indent=2)


def _member_rows(members: Sequence[Member], base: int, prefix: str) -> Iterator[tuple[object, ...]]:
    for each in members:
        shape = f"{each.rows}x{each.columns}" if each.rows > 1 else str(each.columns) if each.columns > 1 else ""
        kind = ("row_major " if each.row_major else "") + (each.struct or each.type) + shape
        name = prefix + (each.name or "(element)") + "".join(f"[{length or ''}]" for length in each.array)
        remarks = (f"stride {each.array_stride}" if each.array_stride else "", "" if each.used else "unused")
        yield base + each.offset, each.size, name, kind, ", ".join(filter(None, remarks))
        yield from _member_rows(each.members, base + each.offset, f"{prefix}{each.name}{'[0]' * len(each.array)}.")
