"""Generates cooker/gpu/registry.py, with all features, and the structures and constants that are used as `vk.…`."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from scripts.registry import Registry
from scripts.vulkan_tables import dependencies, substitutes

_SCALARS = {
    **{"uint8_t": "c_uint8", "uint32_t": "c_uint32", "int32_t": "c_int32", "uint64_t": "c_uint64"},
    **{"int64_t": "c_int64", "float": "c_float", "double": "c_double", "char": "c_char", "size_t": "c_size_t"},
}
_START = '''\
"""Vulkan's registry, as far as this folder uses it. scripts/tables.py writes this file."""

import ctypes

from cooker.gpu.structure import Structure

# fmt: off
'''


def python(registry: Registry, features: list[str], code: str) -> str:
    named = sorted(set(re.findall(r"\bvk\.(\w+)", code)))
    lines = [f"{name} = {registry.numbers[f'VK_{name}']}" for name in named if f"VK_{name}" in registry.numbers]
    classes: dict[str, str] = {}
    for name in (each for each in named if f"Vk{each}" in registry.types):
        _add_class(registry, f"Vk{name}", classes)
    lines += classes.values()

    formats = filter(re.compile(r"VK_FORMAT_([RGBA](16|32|64))+_(SFLOAT|[SU]INT)").fullmatch, registry.numbers)
    lines += _table("FORMATS", ((name.removeprefix("VK_FORMAT_"), registry.numbers[name]) for name in formats))
    lines += ["# Each place is a structure's type, an index among how many booleans, and the version or extension."]
    places = ((name, tuple(map(tuple, registry.places[name]))) for name in features)
    lines += _table("FEATURES: dict[str, tuple[tuple[int, int, int, str], ...]]", places)
    lines += ["# Each pair has a need, and something else that meets it too."]
    lines += ["SUBSTITUTES = (", *(f"    {pair!r}," for pair in substitutes(registry)), ")"]
    lines += ["# Each pair has an extension, and another one that it needs."]
    lines += ["DEPENDENCIES = (", *(f"    {pair!r}," for pair in sorted(dependencies(registry, features))), ")"]
    return _START + "\n".join(lines).replace("'", '"') + "\n"


def _table(name: str, rows: Iterator[tuple[str, object]]) -> list[str]:
    return [f"{name} = {{", *(f"    {key!r}: {value!r}," for key, value in rows), "}"]


def _add_class(registry: Registry, name: str, classes: dict[str, str]) -> None:
    """Adds the ctypes class of a structure or a union to `classes`, after the classes of its members."""
    element = registry.types[registry.types[name].get("alias", name)]
    members = {each.findtext("name", ""): each for each in element.iterfind("member") if each.get("api") != "vulkansc"}
    fields = "".join(f"        ({field!r}, {_type_of(registry, each, classes)}),\n" for field, each in members.items())
    lengths = {field: each.get("len", "").split(",")[0] for field, each in members.items()}
    lines = [f"class {name[2:]}({'Structure' if element.get('category') == 'struct' else 'ctypes.Union'}):"]
    if "sType" in members and (structure_type := members["sType"].get("values")):
        lines.append(f"    TYPE = {registry.numbers[structure_type]}")
    if counted := tuple(pair for pair in lengths.items() if pair[1] in members):
        lines.append(f"    LENGTHS = {counted!r}")
    classes[name] = "\n".join([*lines, f"    _fields_ = (\n{fields}    )"])


def _type_of(registry: Registry, member: Element, classes: dict[str, str]) -> str:
    kind = member.findtext("type", "")
    declaration = "".join(("" if each.tag == "comment" else each.text or "") + (each.tail or "") for each in member)
    spelt = "ctypes.c_void_p" if "*" in declaration else _by_value(registry, kind, classes)
    for length in re.findall(r"\[(\w+)\]", declaration):
        spelt += f" * {registry.numbers.get(length, length)}"
    return spelt


def _by_value(registry: Registry, kind: str, classes: dict[str, str]) -> str:
    if kind in _SCALARS:
        return f"ctypes.{_SCALARS[kind]}"
    element = registry.types[kind]
    if element.get("category") in ("struct", "union"):
        _add_class(registry, kind, classes)
        return kind[2:]
    if element.get("category") == "handle":
        return "ctypes.c_uint64"
    return _by_value(registry, element.get("alias") or element.findtext("type") or "uint32_t", classes)
