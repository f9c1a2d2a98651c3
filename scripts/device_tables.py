"""Generates cooker/devices/registry.py from Vulkan's registry."""

import json
from collections.abc import Iterable, Mapping

from scripts.registry import Registry
from scripts.vulkan_tables import substitutes

# Each of these structures has a feature with the same name as one of a later extension. The two features do not allow
# the same code.
_NAMESAKES = (
    "VkPhysicalDeviceMeshShaderFeaturesNV",
    "VkPhysicalDeviceBufferDeviceAddressFeaturesEXT",
    "VkPhysicalDeviceBufferAddressFeaturesEXT",
)
_DECIDE_FORMATS = ("shaderStorageImageExtendedFormats",)


def python(registry: Registry, features: list[str]) -> str:
    others: dict[str, list[str]] = {}
    for name, other in substitutes(registry):
        others.setdefault(name, []).append(other)
    providers = {name: [place.provider for place in registry.places[name]] for name in features}
    lines = ['"""What follows from what on a device, in Vulkan\'s registry. scripts/tables.py writes this file."""\n']
    lines += ["# fmt: off", "# The features of these structures only share their names with those that headers mean."]
    lines += [f"NAMESAKES = {_tuple(_NAMESAKES)}", "# These are the versions and extensions that define each feature."]
    lines += _table("PROVIDERS", providers)
    lines += ["# A feature, an extension or a version on the right meets the need on the left too."]
    lines += _table("SUBSTITUTES", others)
    limits = (each.findtext("name") for each in registry.types["VkPhysicalDeviceLimits"].iterfind("member"))
    lines += ["# These are the members of VkPhysicalDeviceLimits, to which Vulkan never adds."]
    lines += ["CORE_LIMITS = (", *(f'    "{name}",' for name in limits), ")"]
    lines += ["# A device that has all the names of a key must have these features."]
    lines += ["MANDATORY: dict[tuple[str, ...], tuple[str, ...]] = {"]
    for causes, implied in _mandatory(registry, features).items():
        lines += [f"    {_tuple(causes)}: (", *(f'        "{name}",' for name in implied), "    ),"]
    return "\n".join([*lines, "}", ""])


def _mandatory(registry: Registry, features: list[str]) -> dict[tuple[str, ...], list[str]]:
    """Returns the features that each set of names makes mandatory.

    It keeps only the features that a header can name, and those from which one of them follows.
    """
    rules = [(causes, name) for causes, structure, name in registry.mandatory_features() if structure not in _NAMESAKES]
    wanted = {*features, *_DECIDE_FORMATS}
    while more := {cause for causes, name in rules if name in wanted for cause in causes} - wanted:
        wanted |= more
    table: dict[tuple[str, ...], list[str]] = {}
    for causes, name in dict.fromkeys(rules):
        if name in wanted:
            table.setdefault(causes, []).append(name)
    return table


def _table(name: str, rows: Mapping[str, Iterable[str]]) -> list[str]:
    lines = (f'    "{key}": {_tuple(values)},' for key, values in rows.items())
    return [f"{name}: dict[str, tuple[str, ...]] = {{", *lines, "}"]


def _tuple(values: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(values))
    return f"({', '.join(map(json.dumps, distinct))}{',' * (len(distinct) == 1)})"
