"""What only shows in the headers of a whole pipeline: clashes between stages, and Vulkan's limits."""

import math
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from cooker.base.notes import Note
from cooker.model.header import Descriptor, Header, Member
from cooker.model.limits import GUARANTEED, RAISED_IN_1_4

_PER_STAGE = {
    "maxPerStageDescriptorSamplers": ("sampler", "combined_image_sampler"),
    "maxPerStageDescriptorUniformBuffers": ("uniform_buffer", "uniform_buffer_dynamic"),
    "maxPerStageDescriptorStorageBuffers": ("storage_buffer",),
    "maxPerStageDescriptorSampledImages": ("sampled_image", "combined_image_sampler", "uniform_texel_buffer"),
    "maxPerStageDescriptorStorageImages": ("storage_image", "storage_texel_buffer"),
    "maxPerStageDescriptorInputAttachments": ("input_attachment",),
}
_COUNTS_AGAINST = {
    kind: [limit for limit, kinds in _PER_STAGE.items() if kind in kinds]
    for kinds in _PER_STAGE.values()
    for kind in kinds
}


def check_pipeline(headers: Mapping[str, Header], limits: Mapping[str, int]) -> Iterator[tuple[str, Note]]:
    """Each note after the stage that it is reported in."""
    yield from _clashes(headers)
    for stage, header in headers.items():
        allowed = GUARANTEED | (RAISED_IN_1_4 if header.vulkan == "1.4" else {}) | dict(limits)
        for limit, need in _needs(stage, header, headers).items():
            if need > allowed[limit]:
                promised = "the config's 'limits' allow" if limit in limits else "Vulkan guarantees"
                message = f"the {stage} stage needs {limit} to be {need}, and {promised} only {allowed[limit]}"
                yield stage, Note("warning", message)


def _clashes(headers: Mapping[str, Header]) -> Iterator[tuple[str, Note]]:
    owners: dict[tuple[int, int], tuple[str, Descriptor]] = {}
    for stage, header in headers.items():
        for mine in header.descriptors:
            other, theirs = owners.setdefault((mine.set, mine.binding), (stage, mine))
            if mine is not theirs and _without_use(mine) != _without_use(theirs):
                what = "is declared differently" if mine.name == theirs.name else f"is '{theirs.name}'"
                message = f"set {mine.set}, binding {mine.binding} is '{mine.name}' in the {stage} stage, but {what}"
                yield stage, Note("error", f"{message} in the {other} stage", subject=mine.name)
    pushed = [(stage, header.push_constants) for stage, header in headers.items() if header.push_constants]
    for index, (stage, block) in enumerate(pushed):
        for other, earlier in pushed[:index]:
            if any(_collide(mine, theirs) for mine in block.members for theirs in earlier.members):
                message = f"the push constants '{block.name}' overlap different ones of the {other} stage"
                yield stage, Note("error", f"{message}: all stages of a pipeline share these bytes", subject=block.name)


def _collide(first: Member, second: Member) -> bool:
    overlap = first.offset < second.offset + second.size and second.offset < first.offset + first.size
    return overlap and first.used and second.used and _unused(first) != _unused(second)


def _unused(member: Member) -> Member:
    return replace(member, used=False, members=tuple(map(_unused, member.members)))


def _without_use(descriptor: Descriptor) -> Descriptor:
    """The parts that the stages must agree on. A format may follow from one stage's atomics."""
    return replace(descriptor, format=None, members=tuple(map(_unused, descriptor.members)))


def _needs(stage: str, header: Header, headers: Mapping[str, Header]) -> dict[str, int]:
    descriptors = header.descriptors
    needs = dict.fromkeys(_PER_STAGE, 0)
    for each in descriptors:
        for limit in _COUNTS_AGAINST.get(each.descriptor_type, ()):
            needs[limit] += each.count
    needs["maxBoundDescriptorSets"] = max((each.set + 1 for each in descriptors), default=0)
    needs["maxUniformBufferRange"] = max((each.size or 0 for each in descriptors if each.kind == "cbuffer"), default=0)
    needs["maxPushConstantsSize"] = header.push_constants.size if header.push_constants else 0
    inputs, outputs = (max((row.location + 1 for row in rows), default=0) for rows in (header.inputs, header.outputs))
    if stage == "vertex":
        needs |= {"maxVertexInputAttributes": inputs, "maxVertexOutputComponents": 4 * outputs}
    if stage == "pixel":
        needs |= {"maxFragmentInputComponents": 4 * inputs, "maxColorAttachments": outputs}
    if stage == "compute" and header.workgroup_size:
        needs["maxComputeWorkGroupInvocations"] = math.prod(header.workgroup_size)
    if stage == next(iter(headers)):
        everyone = (each for other in headers.values() for each in other.descriptors)
        dynamic = {
            (each.set, each.binding): each.count for each in everyone if each.descriptor_type.endswith("dynamic")
        }
        needs["maxDescriptorSetUniformBuffersDynamic"] = sum(dynamic.values())
    return needs
