"""The limits and formats of every device, from the specification's "Required Limits" and "Required Format Support"."""

import re
from collections.abc import Iterator, Mapping, Set

from cooker.devices.phrases import format_as
from cooker.model.limits import GUARANTEED, RAISED_IN_1_4

_KINDS = ("Samplers", "UniformBuffers", "StorageBuffers", "SampledImages", "StorageImages")
_FOR_BINDLESS = 500_000

# Only a cook with `devices` checks these limits.
_FURTHER = {
    **{f"max{stage}WorkGroupSize{axis}": 128 for stage in ("Task", "Mesh") for axis in "XYZ"},
    "maxDescriptorSetInputAttachments": 4,
    "maxFragmentOutputAttachments": 4,
    "maxSamplerLodBias": 2,
    "maxPerStageDescriptorAccelerationStructures": 16,
    "maxDescriptorSetAccelerationStructures": 16,
    "maxRayHitAttributeSize": 32,
    "maxTransformFeedbackStreams": 1,
    "maxTransformFeedbackBuffers": 1,
    "maxTransformFeedbackBufferDataStride": 512,
}
# Each limit for sets that are updated after binding is at least as high as the ordinary limit on its right.
_AFTER_BIND = {
    f"{scope}UpdateAfterBind{kind}": f"{scope}{kind}"
    for scope in ("maxPerStageDescriptor", "maxDescriptorSet")
    for kind in (*_KINDS, "AccelerationStructures")
}
# A device reports 0 for these limits if it lacks their feature. A pipeline that needs one is then refused for the
# missing feature, and not for the limit.
_OF_A_FEATURE = re.compile(r"Tessellation|Geometry|Task|Mesh|AfterBind|Acceleration|RayHit|Feedback|Subgroups")

LIMIT_NAMES = (*GUARANTEED, *_FURTHER, *_AFTER_BIND, "maxComputeWorkgroupSubgroups")


def _formats(layouts: str, types: str) -> list[str]:
    return [f"{layout}_{type}" for layout in layouts.split() for type in types.split()]


_NORMALIZED, _WHOLE, _PLAIN = "UNORM SNORM", "UINT SINT", "UINT SINT SFLOAT"
_STORED = [*_formats("R8G8B8A8", f"{_NORMALIZED} {_WHOLE}"), *_formats("R16G16B16A16 R32 R32G32 R32G32B32A32", _PLAIN)]
_NARROW = [*_formats("R8 R8G8", f"{_NORMALIZED} {_WHOLE}"), *_formats("R16 R16G16", _PLAIN)]
_PACKED = ["A2B10G10R10_UNORM_PACK32", "A2B10G10R10_UINT_PACK32", "B10G11R11_UFLOAT_PACK32"]
# The tables have only the formats that a header can name.
_ON_EVERY_DEVICE = {
    "storage image": _STORED,
    "storage texel buffer": _STORED,
    "storage image with atomics": _formats("R32", _WHOLE),
    "storage texel buffer with atomics": _formats("R32", _WHOLE),
    "uniform texel buffer": [*_STORED, *_NARROW, *_PACKED],
    "vertex attribute": [*_STORED, *_NARROW, *_formats("R32G32B32", _PLAIN)],
}
_WITH_A_FEATURE = {
    "shaderStorageImageExtendedFormats": {
        "storage image": [*_NARROW, *_PACKED, *_formats("R16 R16G16 R16G16B16A16", _NORMALIZED)]
    },
    "shaderImageInt64Atomics": dict.fromkeys(("storage image", "storage image with atomics"), _formats("R64", _WHOLE)),
    **{
        f"shaderImageFloat32{operation}": {"storage image with atomics": ["R32_SFLOAT"]}
        for operation in ("Atomics", "AtomicAdd", "AtomicMinMax")
    },
}


def mandatory_formats(features: Set[str]) -> Iterator[str]:
    for table in (_ON_EVERY_DEVICE, *(each for feature, each in _WITH_A_FEATURE.items() if feature in features)):
        yield from (format_as(format, use) for use, formats in table.items() for format in formats)


def limits_of(stated: Mapping[str, float], vulkan: str, features: Set[str]) -> dict[str, float]:
    """Returns the limits that a profile states, and the specification's minimum for each of the others."""
    usable = {name: stated[name] for name in LIMIT_NAMES if name in stated}
    usable = {name: number for name, number in usable.items() if number or not _OF_A_FEATURE.search(name)}
    raised = RAISED_IN_1_4 | {"maxSamplerLodBias": 14} if vulkan >= "1.4" else {}
    limits: dict[str, float] = {**GUARANTEED, **_FURTHER, **raised, **usable}

    # The specification's figures for a whole layout hold for a device with all six classic stages.
    stages = 3 + ("geometryShader" in features) + 2 * ("tessellationShader" in features)
    for kind in _KINDS:
        whole, part = f"maxDescriptorSet{kind}", f"maxPerStageDescriptor{kind}"
        limits[whole] = usable.get(whole, max(raised.get(whole, stages * GUARANTEED[part]), limits[part]))
    resources = sum(limits[f"maxPerStageDescriptor{kind}"] for kind in (*_KINDS[1:], "InputAttachments"))
    if "maxPerStageResources" not in usable.keys() | raised.keys():
        limits["maxPerStageResources"] = min(limits["maxPerStageResources"], resources + limits["maxColorAttachments"])

    is_bindless = not features.isdisjoint(("descriptorIndexing", "VK_EXT_descriptor_indexing"))
    for name, ordinary in _AFTER_BIND.items():
        least = _FOR_BINDLESS if is_bindless and not name.endswith("UniformBuffers") else 0
        limits.setdefault(name, max(least, limits[ordinary]))
    return limits
