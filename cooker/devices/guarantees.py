"""Works out everything that the devices of a profile are sure to have, from what the profile states."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import get_args

from cooker.devices import phrases
from cooker.devices.blocks import Block
from cooker.devices.minimums import limits_of, mandatory_formats
from cooker.devices.registry import MANDATORY, PROVIDERS, SUBSTITUTES
from cooker.model.device import Device
from cooker.model.options import VulkanVersion

# The registry does not list the properties that a version makes mandatory.
_PROPERTIES = {
    "1.1": ("VK_SUBGROUP_FEATURE_BASIC_BIT", phrases.subgroups_in("compute")),
    "1.4": ("shaderSignedZeroInfNanPreserveFloat16", "shaderSignedZeroInfNanPreserveFloat32"),
}
# Each of these extensions was promoted to core Vulkan. A device has its equivalent if it has all the features or the
# version on its right.
_PROMOTED = {
    "VK_KHR_relaxed_block_layout": ("1.1",),
    "VK_EXT_shader_viewport_index_layer": ("shaderOutputLayer", "shaderOutputViewportIndex"),
    "VK_EXT_sampler_filter_minmax": ("samplerFilterMinmax",),
    "VK_KHR_sampler_mirror_clamp_to_edge": ("samplerMirrorClampToEdge",),
}
_SUBGROUP_SIZES = [1 << power for power in range(8)]


def guaranteed_by(block: Block, vulkan: str, name: str) -> Device:
    versions = {each for each in get_args(VulkanVersion) if each <= vulkan}
    names = block.names | versions
    if block.is_a_report:
        names -= {feature for feature, providers in PROVIDERS.items() if names.isdisjoint(providers)}
    names.update(each for version in versions for each in _PROPERTIES.get(version, ()) if each not in block.denied)
    while implied := set(_implied_by(names)) - names - block.denied:
        names |= implied
    limits = limits_of(block.numbers, vulkan, names)
    if not block.is_a_report:
        names.update(list(mandatory_formats(names)))
    # The substitutes are added last. If an extension's need is met in another way, the device need not have the
    # features that the extension makes mandatory.
    met = [need for need, others in SUBSTITUTES.items() if not names.isdisjoint(others)]
    met += (extension for extension, parts in _PROMOTED.items() if names.issuperset(parts))
    least, most = block.numbers.get("minSubgroupSize"), block.numbers.get("maxSubgroupSize")
    if least and most:
        met += (phrases.subgroup_size(size) for size in _SUBGROUP_SIZES if least <= size <= most)
    return Device(name, vulkan, frozenset(names.union(met)), limits)


@cache
def any_device(vulkan: str) -> Device:
    """Returns a device that has only what this version of Vulkan guarantees."""
    return guaranteed_by(Block(), vulkan, f"Vulkan {vulkan}")


def one_of(devices: Sequence[Device]) -> Device:
    """Returns what is certain of a device that satisfies at least one of `devices`, which is what they share."""
    first = devices[0]
    shared = (limit for limit in first.limits if all(limit in each.limits for each in devices))
    limits = {limit: min(each.limits[limit] for each in devices) for limit in shared}
    return Device(first.name, first.vulkan, first.offers.intersection(*(each.offers for each in devices)), limits)


def all_of(devices: Sequence[Device]) -> Device:
    """Returns a device that satisfies all of `devices`. It has the name of the first."""
    limits: dict[str, float] = {}
    for limit, number in (item for each in devices for item in each.limits.items()):
        limits[limit] = max(number, limits.get(limit, 0))
    offers = frozenset[str]().union(*(each.offers for each in devices))
    return Device(devices[0].name, max(each.vulkan for each in devices), offers, limits)


def _implied_by(names: set[str]) -> Iterator[str]:
    for causes, features in MANDATORY.items():
        if names.issuperset(causes):
            yield from features
