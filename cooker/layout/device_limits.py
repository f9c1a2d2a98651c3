"""Checks the headers of a pipeline against a device's limits."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from cooker.base.errors import Topic
from cooker.base.notes import Note
from cooker.model.header import Header, Varying
from cooker.model.limits import GUARANTEED, RAISED_IN_1_4
from cooker.model.pipeline import Binding, Pipeline
from cooker.model.stages import kind_of

COUNTS_AS = {
    "sampler": ("Samplers",),
    "combined_image_sampler": ("Samplers", "SampledImages"),
    "uniform_buffer": ("UniformBuffers",),
    "uniform_buffer_dynamic": ("UniformBuffers", "UniformBuffersDynamic"),
    "storage_buffer": ("StorageBuffers",),
    **dict.fromkeys(("sampled_image", "uniform_texel_buffer"), ("SampledImages",)),
    **dict.fromkeys(("storage_image", "storage_texel_buffer"), ("StorageImages",)),
    "input_attachment": ("InputAttachments",),
}
_RESOURCES = ("UniformBuffers", "StorageBuffers", "SampledImages", "StorageImages", "InputAttachments")
_WRITTEN = ("StorageBuffers", "StorageImages")
# Each limit on the left is assumed to be at least as high as those on its right, since a config may have raised only
# those.
PARTS = {
    **{f"maxComputeWorkGroupSize{axis}": ["maxComputeWorkGroupInvocations"] for axis in "XY"},
    **{f"maxDescriptorSet{kind}": [f"maxPerStageDescriptor{kind}"] for kind in ("Samplers", *_RESOURCES[:-1])},
    "maxPerStageResources": [f"maxPerStageDescriptor{kind}" for kind in _RESOURCES],
    "maxFragmentCombinedOutputResources": [
        "maxColorAttachments",
        *(f"maxPerStageDescriptor{kind}" for kind in _WRITTEN),
    ],
}
_VARYINGS = {
    "vertex": (None, "maxVertexOutputComponents"),
    "hull": ("maxTessellationControlPerVertexInputComponents", "maxTessellationControlPerVertexOutputComponents"),
    "domain": ("maxTessellationEvaluationInputComponents", "maxTessellationEvaluationOutputComponents"),
    "geometry": ("maxGeometryInputComponents", "maxGeometryOutputComponents"),
    "mesh": (None, "maxMeshOutputComponents"),
    "pixel": ("maxFragmentInputComponents", None),
}
_IN_WORKGROUPS = {"compute": "Compute", "amplification": "Task", "mesh": "Mesh"}


def past_limits(
    headers: Mapping[str, Header], pipeline: Pipeline, limits: Mapping[str, int], has_devices: bool
) -> Iterator[tuple[str, Note]]:
    """Yields a warning for each limit that is exceeded, paired with the stage to report it in.

    The limits of the whole layout are reported in the first stage. A cook reports each limit once, with the greatest
    need, and each cbuffer that is too large once. If the config names devices, they take the place of Vulkan's
    guarantees, so this then checks only the limits that the config gives.
    """
    first = next(iter(headers))
    allowed = limits if has_devices else _with_guarantees(tuple(limits.items()), headers[first].vulkan)

    def warning(what: str, limit: str, need: int, name: str | None = None) -> Note:
        promised = "the config's 'limits' allow" if limit in limits else "Vulkan guarantees"
        message = (
            f"{what} needs {limit} to be {need}, and {promised} only {allowed[limit]}. "
            f"If your devices allow that, set 'limits: {{{limit}: {need}}}'"
        )
        return Note("warning", message, subject=name, topic=Topic(f"{limit} {allowed[limit]} {name or ''}", need))

    for stage, header in headers.items():
        needs = _of_stage(stage, header, pipeline, stage == first)
        past = {limit: need for limit, need in needs.items() if limit in allowed and need > allowed[limit]}
        for limit in (limit for limit in past if past.keys().isdisjoint(PARTS.get(limit, ()))):
            yield stage, warning(f"the {stage} stage", limit, past[limit])
        for limit, name, size in _of_blocks(header, pipeline):
            if size > allowed.get(limit, size):
                yield stage, warning(f"the cbuffer '{name}'", limit, size, name)


@lru_cache(maxsize=64)
def _with_guarantees(configured: tuple[tuple[str, int], ...], vulkan: str) -> Mapping[str, int]:
    limits, allowed = dict(configured), GUARANTEED | (RAISED_IN_1_4 if vulkan == "1.4" else {})
    allowed |= {whole: max(allowed[whole], *(limits.get(part, 0) for part in parts)) for whole, parts in PARTS.items()}
    return allowed | limits


def needed_limits(headers: Mapping[str, Header], pipeline: Pipeline) -> Iterator[tuple[str, str, int, str | None]]:
    """Yields each need as the stage, the limit, the amount needed, and the name of the cbuffer if one is the cause."""
    for at, (stage, header) in enumerate(headers.items()):
        yield from ((stage, limit, need, None) for limit, need in _of_stage(stage, header, pipeline, not at).items())
        yield from ((stage, limit, size, name) for limit, name, size in _of_blocks(header, pipeline))


def _of_stage(stage: str, header: Header, pipeline: Pipeline, is_first: bool) -> dict[str, int]:
    needs = _of_resources(stage, header, pipeline) | _of_interface(stage, header)
    return needs | _of_layout(pipeline) if is_first else needs


def _of_blocks(header: Header, pipeline: Pipeline) -> Iterator[tuple[str, str, int]]:
    """Yields the limit, the name and the size of each cbuffer."""
    for each in header.descriptors:
        if each.kind == "cbuffer":
            yield "maxUniformBufferRange", each.name, each.size or 0
    if header.push_constants and not (pipeline.root_parameters and pipeline.push_range):
        yield "maxPushConstantsSize", header.push_constants.name, header.push_constants.size


def _of_layout(pipeline: Pipeline) -> dict[str, int]:
    return {f"maxDescriptorSet{kind}": count for kind, count in _count(ordinary_bindings(pipeline)).items()}


def _of_resources(stage: str, header: Header, pipeline: Pipeline) -> dict[str, int]:
    stage_kind = kind_of(stage)
    visible = [each for each in pipeline.layout if stage_kind in each.stages]
    counts = _count(each for each in ordinary_bindings(pipeline) if stage_kind in each.stages)
    targets = _locations(header.outputs) if stage == "pixel" else 0
    needs = {f"maxPerStageDescriptor{kind}": count for kind, count in counts.items()}
    needs["maxPerStageResources"] = targets + sum(counts[kind] for kind in _RESOURCES)
    needs["maxBoundDescriptorSets"] = max((each.set + 1 for each in visible), default=0)
    if pipeline.root_parameters and pipeline.push_range:
        needs["maxPushConstantsSize"] = pipeline.push_range.size
    if stage == "pixel":
        needs["maxColorAttachments"] = targets
        written = (each.count for each in header.descriptors if each.descriptor_type.startswith("storage"))
        needs["maxFragmentCombinedOutputResources"] = targets + sum(written)
    return needs


def _of_interface(stage: str, header: Header) -> dict[str, int]:
    sides = zip(_VARYINGS.get(stage, ()), (header.inputs, header.outputs), strict=False)
    needs = {limit: 4 * _locations(each for each in side if not each.patch) for limit, side in sides if limit}
    if stage == "vertex":
        needs["maxVertexInputAttributes"] = _locations(header.inputs)
    if stage == "hull":
        needs["maxTessellationControlPerPatchOutputComponents"] = 4 * sum(each.patch for each in header.outputs)
    if stage in ("geometry", "mesh"):
        needs[f"max{stage.title()}OutputVertices"] = vertices = header.output_vertices or 0
    if stage == "mesh":
        needs["maxMeshOutputPrimitives"] = header.output_primitives
    if stage == "amplification":
        needs["maxTaskPayloadSize"] = header.payload_size
    if stage == "geometry":
        components = sum(each.format.partition("_")[0].count("32") for each in header.outputs)
        needs["maxGeometryTotalOutputComponents"] = vertices * (components + 4 * ("Position" in header.builtin_outputs))
    needs["maxTessellationPatchSize"] = header.patch_control_points or 0
    if (kind := _IN_WORKGROUPS.get(stage)) and header.workgroup_size:
        needs[f"max{kind}WorkGroupInvocations"] = math.prod(header.workgroup_size)
        needs |= {
            f"max{kind}WorkGroupSize{axis}": size for axis, size in zip("XYZ", header.workgroup_size, strict=True)
        }
        needs[f"max{kind}SharedMemorySize"] = header.shared_memory
    return needs


def ordinary_bindings(pipeline: Pipeline) -> list[Binding]:
    """Returns the bindings that count against the ordinary limits.

    A set in which any binding is updated after binding has limits of its own, which are far higher.
    """
    exempt = {each.set for each in pipeline.layout if "update_after_bind" in each.flags}
    return [each for each in pipeline.layout if each.set not in exempt]


def _count(bindings: Iterable[Binding]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for each in bindings:
        for kind in COUNTS_AS.get(each.descriptor_type, ()):
            counts[kind] += each.count
    return counts


def _locations(varyings: Iterable[Varying]) -> int:
    return max((each.location + 1 for each in varyings), default=0)
