"""Reads one block of a profile's capabilities.

Vulkan keeps the name of a feature or a property when it promotes its structure, with a few exceptions for subgroups.
So a member counts by its name, whichever structure or alias holds it.
"""

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct

from cooker.base.errors import suggest
from cooker.devices import phrases
from cooker.devices.document import Value
from cooker.devices.minimums import LIMIT_NAMES
from cooker.devices.registry import CORE_LIMITS, NAMESAKES
from cooker.model.stages import GRAPHICS, IN_PIPELINE_ORDER

_STAGES = {
    **{"VERTEX": "vertex", "TESSELLATION_CONTROL": "hull", "TESSELLATION_EVALUATION": "domain"},
    **{"GEOMETRY": "geometry", "FRAGMENT": "pixel", "COMPUTE": "compute", "TASK": "amplification", "MESH": "mesh"},
    **{"RAYGEN": "raygen", "ANY_HIT": "anyhit", "CLOSEST_HIT": "closesthit", "MISS": "miss"},
    **{"INTERSECTION": "intersection", "CALLABLE": "callable"},
}
_STAGE_GROUPS = {"VK_SHADER_STAGE_ALL_GRAPHICS": GRAPHICS, "VK_SHADER_STAGE_ALL": IN_PIPELINE_ORDER}
_STAGE_FLAG = re.compile(r"VK_SHADER_STAGE_(\w+)_BIT(?:_[A-Z]+)?")
_FORMAT_FLAG = re.compile(r"VK_FORMAT_FEATURE_(?:2_)?(\w+)_BIT(?:_[A-Z]+)?")
_OF_A_VENDOR = re.compile(r"Properties\d?(?!KHR|EXT)[A-Z]{2,}$")
_IN_VULKAN_1_1 = {
    "subgroupSupportedStages": "supportedStages",
    "subgroupSupportedOperations": "supportedOperations",
    "subgroupQuadOperationsInAllStages": phrases.QUADS_IN_ALL_STAGES,
}
_BOOLEAN_PROPERTY = re.compile(
    rf"shader(Denorm|SignedZero|RoundingMode)\w+|meshAndTaskShaderDerivatives|{phrases.QUADS_IN_ALL_STAGES}"
)
_WORKGROUP_SIZE = re.compile(r"max(Compute|Task|Mesh)WorkGroupSize")
_NUMBERS = {*LIMIT_NAMES, "minSubgroupSize", "maxSubgroupSize"}


class Block(Struct):
    """The capabilities that a file states, without those that the specification adds."""

    names: set[str] = set()
    denied: set[str] = set()
    """The features and properties that the block sets to false."""
    numbers: dict[str, float] = {}
    is_a_report: bool = False
    """Whether a tool wrote the block from a real device. Its lists of extensions and formats are then complete."""


def read_block(node: Value) -> Block:
    block = Block(set(node.member("extensions", {}).members()))
    for structure, features in node.member("features", {}).members().items():
        if structure not in NAMESAKES:
            for name, value in _members(features, "features").items():
                (block.names if value.flag() else block.denied).add(name)
    properties = list(_properties(node.member("properties", {})))
    for name, value in properties:
        _read_property(block, name, value)
    formats = node.member("formats", {}).members()
    for name, structures in formats.items():
        block.names.update(_uses_of(name.removeprefix("VK_FORMAT_"), structures))
    block.names -= block.denied  # where two structures of one block disagree, the feature is not certain
    block.is_a_report = "apiVersion" in dict(properties) and bool(formats)
    return block


def joined(blocks: Iterable[Block]) -> Block:
    """Merges blocks that a device must all satisfy. The result has the best value that any of them states."""
    whole = Block()
    for block in blocks:
        whole.names |= block.names
        whole.denied |= block.denied
        whole.is_a_report |= block.is_a_report
        for name, number in block.numbers.items():
            better = min if name == "minSubgroupSize" else max
            whole.numbers[name] = better(number, whole.numbers.get(name, number))
    whole.denied -= whole.names
    return whole


def _members(structure: Value, wrapper: str) -> dict[str, Value]:
    """Returns a structure's members. One such as VkPhysicalDeviceFeatures2 holds them inside its member `wrapper`."""
    members = structure.members()
    return members[wrapper].members() if wrapper in members else members


def _properties(structures: Value) -> Iterator[tuple[str, Value]]:
    for structure, each in structures.members().items():
        if not _OF_A_VENDOR.search(structure):  # VK_NV_mesh_shader has limits with the names of VK_EXT_mesh_shader's
            members = _members(each, "properties")
            yield from ((_IN_VULKAN_1_1.get(name, name), value) for name, value in members.items())
            if "limits" in members:
                yield from _limits(members["limits"])


def _limits(node: Value) -> Iterator[tuple[str, Value]]:
    """Yields the members of VkPhysicalDeviceLimits, and refuses an unknown name.

    A misspelt limit must not pass as absent, since the device would then be given the specification's minimum.
    """
    for name, value in node.members().items():
        if name not in CORE_LIMITS:
            value.fail(f"VkPhysicalDeviceLimits has no member '{name}'; {suggest(name, CORE_LIMITS)}")
        yield name, value


def _read_property(block: Block, name: str, value: Value) -> None:
    if name in _NUMBERS:
        block.numbers[name] = value.number()
    elif _WORKGROUP_SIZE.fullmatch(name):
        if len(sizes := value.items()) != 3:
            value.fail(f"'{name}' must have three numbers")
        block.numbers |= {f"{name}{axis}": size.number() for axis, size in zip("XYZ", sizes, strict=True)}
    elif _BOOLEAN_PROPERTY.fullmatch(name):
        (block.names if value.flag() else block.denied).add(name)
    elif name == "supportedOperations":
        block.names.update(value.texts())
    elif name == "supportedStages":
        block.names.update(map(phrases.subgroups_in, _stages(value.texts())))
    elif name == "requiredSubgroupSizeStages":
        block.names.update(map(phrases.subgroup_sizes_in, _stages(value.texts())))


def _stages(flags: list[str]) -> set[str]:
    """Returns the stages that a list of VkShaderStageFlagBits names.

    Reports from gpuinfo.org list a group such as VK_SHADER_STAGE_ALL whenever one of its stages is set. So a group
    stands for its stages only if none of those is listed by itself.
    """
    single = {_STAGES[match[1]] for match in map(_STAGE_FLAG.fullmatch, flags) if match and match[1] in _STAGES}
    groups = (stages for flag, stages in _STAGE_GROUPS.items() if flag in flags and single.isdisjoint(stages))
    return single.union(*groups)


def _uses_of(format: str, structures: Value) -> Iterator[str]:
    for name, structure in structures.members().items():
        if name.startswith("VkFormatProperties"):
            lists = _members(structure, "formatProperties")
            flags = {
                (key, match[1])
                for key in lists.keys() & {"optimalTilingFeatures", "bufferFeatures"}
                for match in map(_FORMAT_FLAG.fullmatch, lists[key].texts())
                if match
            }
            yield from (phrases.format_as(format, use) for use, flag in phrases.FORMAT_USES.items() if flag in flags)
