"""What differs between two headers that makes a runtime rebuild its pipeline layout or its CPU structs."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import asdict

from cooker.model.header import Header, Member
from cooker.model.pipeline import Pipeline
from cooker.model.vertex import Vertex, vertex_of

_Facts = dict[str, dict[str, object]]  # the keys are the subjects of the facts, such as "Object.World"
_NOT_LAYOUT = ("name", "semantic", "members", "used", "struct", "default", "writable", "pinned")


def layout_differences(old: Mapping[str, Header], new: Mapping[str, Header]) -> list[str]:
    """Compares the headers of two permutations, stage by stage. Returns each difference as a line for a person."""
    lines = [f"{stage} stage removed" for stage in old if stage not in new]
    lines += [f"{stage} stage added" for stage in new if stage not in old]
    for stage in (stage for stage in new if stage in old and old[stage] != new[stage]):
        lines += (f"{stage}: {line}" for line in _compare(_facts(stage, old[stage]), _facts(stage, new[stage])))
    return lines


def pipeline_differences(old: Pipeline, new: Pipeline) -> list[str]:
    return list(_compare(_of_pipeline(old), _of_pipeline(new))) if old != new else []


def _of_pipeline(pipeline: Pipeline) -> _Facts:
    facts: _Facts = {}
    for binding in pipeline.layout:
        _add(facts, f"set {binding.set}, binding {binding.binding}", binding)
    for index, parameter in enumerate(pipeline.root_parameters):
        _add(facts, f"root parameter {index}", parameter)
    for index, group in enumerate(pipeline.groups):
        facts[f"group {index}"] = asdict(group)
    if pipeline.push_range:
        _add(facts, "push constant range", pipeline.push_range)
    return facts


def _compare(old: _Facts, new: _Facts) -> Iterator[str]:
    def parent_in(facts: _Facts, subject: str) -> bool:
        return "." not in subject or subject.rpartition(".")[0] in facts

    yield from (f"{subject} removed" for subject in old if subject not in new and parent_in(new, subject))
    for subject, now in new.items():
        if subject not in old:
            if parent_in(old, subject):
                yield f"{subject} added"
        elif moved := [f"{key} {old[subject][key]} -> {now[key]}" for key in now if old[subject][key] != now[key]]:
            yield f"{subject}: {', '.join(moved)}"


def _facts(stage: str, header: Header) -> _Facts:
    """Returns the facts that a runtime relies on. Varyings between two stages are left out, as no runtime sees them."""
    facts: _Facts = {}
    for descriptor in header.descriptors:
        _add(facts, descriptor.name, descriptor, descriptor.members)
    if block := header.push_constants:
        _add(facts, f"push constants {block.name}", block, block.members)
    if record := header.shader_record:
        _add(facts, f"shader record {record.name}", record, record.members)
    for struct in header.addressed_structs:
        _add(facts, f"addressed struct {struct.name}", struct, struct.members)
    for buffer in header.stream_output:
        _add(facts, f"stream output buffer {buffer.buffer}", buffer)
    for constant in header.specialization_constants:
        _add(facts, f"specialization constant {constant.name or constant.id}", constant)
    if stage == "vertex":
        facts |= _of_vertex(vertex_of(header))
    if stage == "pixel":
        for varying in header.outputs:
            _add(facts, f"output {varying.semantic}", varying)
    facts["pipeline"] = {
        "workgroup_size": header.workgroup_size,
        "patch_control_points": header.patch_control_points if stage == "hull" else None,
        "input_primitive": header.input_primitive,
        "wave_size": header.wave_size,
    }
    return facts


def _of_vertex(vertex: Vertex) -> _Facts:
    """The facts include whether an attribute is used, since a pipeline must bind each attribute that is."""
    facts: _Facts = {}
    for each in vertex.attributes:
        _add(facts, subject := f"input {each.semantic or each.location}", each)
        facts[subject]["used"] = each.used
    return facts | {"vertex buffer": {"stride": vertex.stride}}


def _add(facts: _Facts, subject: str, record: Struct, members: Sequence[Member] = ()) -> None:
    facts[subject] = {key: value for key, value in asdict(record).items() if key not in _NOT_LAYOUT}
    for index, member in enumerate(members):
        _add(facts, f"{subject}.{member.name or index}", member, member.members)
