"""Works out how much of each limit a pipeline uses, including the limits that are checked only against devices."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from cooker.layout.bindings import types_of
from cooker.layout.device_limits import COUNTS_AS, needed_limits, ordinary_bindings
from cooker.model.facts import ROOT_SIGNATURE
from cooker.model.header import Header
from cooker.model.pipeline import Binding, Pipeline
from cooker.model.stages import kind_of

_COUNTS_AS = COUNTS_AS | {"acceleration_structure_khr": ("AccelerationStructures",)}
# These limits are counted again here, because a device must allow the whole layout, including its mutable bindings and
# the sets that no stage uses.
_COUNTED_HERE = ("maxDescriptorSet", "maxPerStageDescriptor", "maxBoundDescriptorSets", "maxPushConstantsSize")

_LimitNeed = tuple[str | None, str, float, str | None]
"""A need holds the stage's label (None for the whole layout), the limit, the amount, and the resource behind it."""


def limit_needs(headers: Mapping[str, Header], pipeline: Pipeline) -> Iterator[_LimitNeed]:
    for label, limit, amount, subject in needed_limits(headers, pipeline):
        if subject or not limit.startswith(_COUNTED_HERE):
            yield label, limit, amount, subject
    yield from _of_layout(headers, pipeline)
    for label, header in headers.items():
        needs = _of_descriptors(kind_of(label), pipeline) | _of_stage(kind_of(label), header)
        yield from ((label, limit, amount, None) for limit, amount in needs.items())


def _of_layout(headers: Mapping[str, Header], pipeline: Pipeline) -> Iterator[_LimitNeed]:
    if pipeline.layout:
        last = max(each.set for each in pipeline.layout)
        users = ((label, each.name) for label in headers for each in headers[label].descriptors if each.set == last)
        label, name = next(users, (None, None))
        yield label, "maxBoundDescriptorSets", last + 1, name
    # A root signature, or sets that pipelines share, can make the range larger than any stage's block.
    declared = max((each.push_constants.size for each in headers.values() if each.push_constants), default=0)
    if pipeline.push_range and (pipeline.root_parameters or pipeline.push_range.size > declared):
        yield None, "maxPushConstantsSize", pipeline.push_range.size, ROOT_SIGNATURE
    bias = max((abs(each.sampler.mip_lod_bias) for each in pipeline.layout if each.sampler), default=0)
    yield None, "maxSamplerLodBias", bias, ROOT_SIGNATURE
    counts = _counts("maxDescriptorSet", ordinary_bindings(pipeline), pipeline.layout)
    yield from ((None, limit, amount, None) for limit, amount in counts.items())


def _of_descriptors(stage: str, pipeline: Pipeline) -> dict[str, int]:
    ordinary = [each for each in ordinary_bindings(pipeline) if stage in each.stages]
    return _counts("maxPerStageDescriptor", ordinary, [each for each in pipeline.layout if stage in each.stages])


def _counts(scope: str, ordinary: list[Binding], every: Sequence[Binding]) -> dict[str, int]:
    """Returns the number of descriptors that count against each limit whose name starts with `scope`.

    The limits for sets that are updated after binding count the descriptors of the other sets too.
    """
    needs = {f"{scope}{kind}": count for kind, count in _count(ordinary).items()}
    if len(every) > len(ordinary):
        needs |= {f"{scope}UpdateAfterBind{kind}": count for kind, count in _count(every).items()}
    return needs


def _count(bindings: Iterable[Binding]) -> Counter[str]:
    """Counts descriptors by the kind of limit. A mutable one counts once against each limit of its possible types."""
    counts: Counter[str] = Counter()
    for each in bindings:
        kinds = (kind for type in types_of(each) for kind in _COUNTS_AS.get(type, ()))
        counts.update(dict.fromkeys(kinds, each.count))
    return counts


def _of_stage(stage: str, header: Header) -> dict[str, int]:
    needs = {"maxRayHitAttributeSize": header.attribute_size}
    if stage == "pixel":
        needs["maxFragmentOutputAttachments"] = max((each.location + 1 for each in header.outputs), default=0)
    if header.wave_size and header.workgroup_size:
        needs["maxComputeWorkgroupSubgroups"] = math.ceil(math.prod(header.workgroup_size) / header.wave_size)
    streams = [each.stream for each in header.stream_output] + [each.stream for each in header.outputs if each.stream]
    needs["maxTransformFeedbackStreams"] = max(streams, default=-1) + 1
    needs["maxTransformFeedbackBuffers"] = max((each.buffer + 1 for each in header.stream_output), default=0)
    needs["maxTransformFeedbackBufferDataStride"] = max((each.stride for each in header.stream_output), default=0)
    return needs
