"""Generates cooker/spirv/registry.py and runtime/cooker_vulkan_registry.h from Vulkan's registry."""

import json
import re
from collections.abc import Iterator

from scripts.registry import Registry

# Each feature that allows one of these capabilities allows only some of its uses, so none can stand in for another.
_BY_USE = re.compile(r"Int64Atomics|AtomicFloat\d+\w+EXT|Denorm\w+|SignedZero\w+|RoundingMode\w+|FMAKHR")
_NO_VERSION = 99

_C_START = """\
/* Private to cooker_vulkan.c and the tools. scripts/tables.py writes this file from Vulkan's registry.
 * It has numbers for names, so that it does not matter how old your Vulkan headers are. */

/* Where a feature is enabled: in which structure, at which of how many booleans, from which minor version on or else
 * with which extension. */
static const struct Feature {
    const char *name;
    uint32_t structure, at, booleans, minor;
    const char *extension;
} features[] = {
"""


def python(registry: Registry, features: list[str], numbers: dict[str, int]) -> str:
    lines = ['"""What allows what, in Vulkan\'s registry. scripts/tables.py writes this file."""\n', "# fmt: off"]
    lines += ["# Any one of these features, properties, extensions and versions allows the capability."]
    lines += ["CAPABILITIES: dict[int, tuple[str, ...]] = {"]
    for name, ways in registry.capabilities.items():
        if name in numbers:
            lines.append(f"    {numbers[name]}: {_tuple(() if _BY_USE.fullmatch(name) else ways)},  # {name}")
    lines += ["}", "SPIRV_EXTENSIONS: dict[str, tuple[str, ...]] = {"]
    lines += (f'    "{name}": {_tuple(ways)},' for name, ways in registry.spirv_extensions.items())
    lines += ["}", "# Whoever enables the feature has the extension, or a version that took it in.", "EXTENSION_OF = {"]
    for name in features:
        if len(extensions := _extensions_with(registry, name)) == 1:
            lines.append(f'    "{name}": "{extensions[0]}",')
    return "\n".join([*lines, "}", ""])


def c(registry: Registry, features: list[str]) -> str:
    lines = []
    for name in features:
        for structure, at, booleans, provider in registry.places[name]:
            where = f"{provider[2]}, NULL" if _is_version(provider) else f'{_NO_VERSION}, "{provider}"'
            lines.append(f'    {{"{name}", {structure}, {at}, {booleans}, {where}}},')
    lines += ["};\n", "/* Each row has a need, and a feature, an extension or a version that meets it too. */"]
    lines += ["static const struct Pair {", "    const char *name, *other;", "} substitutes[] = {"]
    lines += (f'    {{"{name}", "{other}"}},' for name, other in substitutes(registry))
    lines += [
        "};\n",
        "#ifdef COOKER_WITH_DEPENDENCIES /* each row has an extension, and one that it needs below a minor version */",
    ]
    lines += [
        "static const struct Dependency {",
        "    const char *name, *needs;",
        "    uint32_t minor;",
        "} dependencies[] = {",
    ]
    for name, needed in sorted(dependencies(registry, features)):
        version = registry.promoted_to(needed)
        lines.append(f'    {{"{name}", "{needed}", {version[2] if version else _NO_VERSION}}},')
    return _C_START + "\n".join([*lines, "};", "#endif", ""])


def substitutes(registry: Registry) -> Iterator[tuple[str, str]]:
    """Yields each need that a header can name, paired with each name that meets the need too.

    A header names the first way to allow a capability or an extension that is not a version. Another way is a
    substitute only if it allows everything for which a header would give that name.
    """
    of_capabilities = [ways for name, ways in registry.capabilities.items() if not _BY_USE.fullmatch(name)]
    others: dict[str, set[str]] = {}
    for ways in (*of_capabilities, *registry.spirv_extensions.values()):
        if name := next((way for way in ways if not _is_version(way)), None):
            others[name] = others.get(name, set(ways)).intersection(ways) - {name}
    return ((name, other) for name in sorted(others) for other in sorted(others[name]))


def dependencies(registry: Registry, features: list[str]) -> set[tuple[str, str]]:
    ways = {way for each in (*registry.capabilities.values(), *registry.spirv_extensions.values()) for way in each}
    waiting = {way for way in ways if re.match(r"VK_[A-Z]+_[a-z\d]", way)}
    waiting.update(extension for name in features for extension in _extensions_with(registry, name))
    pairs: set[tuple[str, str]] = set()
    while new := {(name, needed) for name in waiting for needed in registry.dependencies(name)} - pairs:
        pairs, waiting = pairs | new, {needed for _, needed in new}
    return pairs


def _extensions_with(registry: Registry, feature: str) -> list[str]:
    return [place.provider for place in registry.places[feature] if not _is_version(place.provider)]


def _is_version(way: str) -> bool:
    return way[0].isdigit()


def _tuple(ways: tuple[str, ...]) -> str:
    return f"({', '.join(map(json.dumps, ways))}{',' * (len(ways) == 1)})"
