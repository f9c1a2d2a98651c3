"""Reads Vulkan's registry, vk.xml. A version is spelt as in a header, such as `1.2`."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, parse

_ATOMICS = re.compile(r"shader(Buffer|Shared|Image)(Int64|Float\d\d)Atomic\w*")
_OF_A_WHOLE_VERSION = re.compile(r"VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_\d_FEATURES")
_FIRST_EXTENSION_NUMBER, _NUMBERS_OF_AN_EXTENSION = 1_000_000_000, 1000


class Place(NamedTuple):
    """The place in Vulkan's structures at which a feature is enabled."""

    structure_type: int
    at: int
    """The feature's index among the structure's booleans."""
    booleans: int
    provider: str
    """The version or the extension that has the structure."""


class Registry:
    def __init__(self, file: Path) -> None:
        root = parse(file).getroot()
        self.types = {each.get("name") or each.findtext("name", ""): each for each in root.iterfind("types/type")}
        self._versions = [each for each in root.iterfind("feature") if _is_vulkan(each, "api")]
        self._extensions = {
            each.attrib["name"]: each for each in root.iterfind("extensions/extension") if _is_vulkan(each, "supported")
        }
        self.numbers = dict(self._read_numbers(root))
        """The value of each constant and enumerant, by its name."""
        self.capabilities = _read_ways(root, "spirvcapabilities")
        """The features, properties, extensions and versions that allow each SPIR-V capability."""
        self.spirv_extensions = _read_ways(root, "spirvextensions")
        self.places: dict[str, list[Place]] = {}
        """The places of each feature. The structures that hold a whole version's features come first."""
        for name, place in self._read_places():
            self.places.setdefault(name, []).append(place)
        whole = {number for name, number in self.numbers.items() if _OF_A_WHOLE_VERSION.fullmatch(name)}
        for places in self.places.values():
            places.sort(key=lambda place: place.structure_type not in whole)

    def features_named_by(self, code: str) -> list[str]:
        """Returns the features that allow a capability, those for atomics, and those whose names `code` quotes."""
        named = {way for ways in self.capabilities.values() for way in ways} | set(re.findall(r'"(\w+)"', code))
        return sorted(name for name in self.places if name in named or _ATOMICS.fullmatch(name))

    def promoted_to(self, extension: str) -> str | None:
        return _version(self._extensions[extension].get("promotedto", ""))

    def dependencies(self, extension: str) -> list[str]:
        """Returns the device extensions that this extension may need, and that Vulkan 1.1 lacks."""
        named = dict.fromkeys(re.findall(r"\w+", self._extensions[extension].get("depends", "")))
        of_devices = (
            name for name in named if name in self._extensions and self._extensions[name].get("type") == "device"
        )
        return [name for name in of_devices if self.promoted_to(name) != "1.1"]

    def mandatory_features(self) -> Iterator[tuple[tuple[str, ...], str, str]]:
        """Yields each mandatory feature as its causes, its structure and its name.

        The causes are the versions, extensions and features that together make it mandatory.
        """
        for provider in (*self._versions, *self._extensions.values()):
            for block in provider.iterfind("require"):
                # A name with commas asks for one of several features, so it promises none of them.
                for feature in (each for each in block.iterfind("feature") if "," not in each.attrib["name"]):
                    for others in _alternatives(block.get("depends", "")):
                        causes = tuple(_version(each) or each for each in (provider.attrib["name"], *others))
                        yield causes, feature.attrib["struct"], feature.attrib["name"]

    def _read_numbers(self, root: Element) -> Iterator[tuple[str, int]]:
        added = ((at, each) for at in (*self._versions, *self._extensions.values()) for each in at.iter("enum"))
        for provider, each in (*((root, each) for each in root.iterfind("enums/enum")), *added):
            name, value = each.attrib["name"], each.get("value", "")
            if re.fullmatch(r"-?\d+|0x\w+", value):
                yield name, int(value, 0)
            elif value == "(~0U)":
                yield name, 2**32 - 1
            elif "bitpos" in each.attrib:
                yield name, 1 << int(each.attrib["bitpos"])
            elif "offset" in each.attrib:
                extension = int(each.get("extnumber") or provider.attrib["number"])
                number = (
                    _FIRST_EXTENSION_NUMBER + _NUMBERS_OF_AN_EXTENSION * (extension - 1) + int(each.attrib["offset"])
                )
                yield name, -number if "dir" in each.attrib else number

    def _read_places(self) -> Iterator[tuple[str, Place]]:
        whole = self.numbers["VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2"]
        yield from _places_in(self.types["VkPhysicalDeviceFeatures"].findall("member"), whole, "1.0")
        allowing = {way for ways in self.capabilities.values() for way in ways}
        for provider in (*reversed(self._versions), *self._extensions.values()):
            name = _version(provider.attrib["name"]) or provider.attrib["name"]
            for structure in self._feature_structures(provider):
                first, _, *members = structure.findall("member")
                places = _places_in(members, self.numbers[first.attrib["values"]], name)
                # A vendor's earlier extension can have a different feature of the same name, such as meshShader.
                is_vendors = re.search(r"Features(?!KHR|EXT)[A-Z]+$", structure.attrib["name"])
                yield from (each for each in places if each[0] in allowing or not is_vendors)

    def _feature_structures(self, provider: Element) -> list[Element]:
        named = (self.types.get(each.attrib["name"]) for each in provider.iterfind("require/type"))
        structures = (each for each in named if each is not None and each.get("category") == "struct")
        real = (self.types[each.get("alias") or each.attrib["name"]] for each in structures)
        of_features = (each for each in real if "VkPhysicalDeviceFeatures2" in each.get("structextends", ""))
        return list(dict.fromkeys(of_features))


def _places_in(members: list[Element], structure_type: int, provider: str) -> Iterator[tuple[str, Place]]:
    for at, member in enumerate(members):
        yield member.findtext("name", ""), Place(structure_type, at, len(members), provider)


def _read_ways(root: Element, section: str) -> dict[str, tuple[str, ...]]:
    def way(enable: Element) -> str:
        flag = enable.get("value", "").removeprefix("VK_TRUE")
        name = enable.get("feature") or enable.get("extension") or flag or enable.get("member")
        return name or _version(enable.attrib["version"]) or ""

    return {each.attrib["name"]: tuple(dict.fromkeys(map(way, each))) for each in root.iterfind(f"{section}/*")}


def _alternatives(depends: str) -> list[list[str]]:
    """Splits `A+B,C` into the sets of names that each satisfy it. It drops the structure from a feature's name."""
    if "(" in depends:
        raise ValueError(f"a feature now depends on an expression with parentheses: {depends}")
    return [[name.rpartition("::")[2] for name in each.split("+") if name] for each in depends.split(",")]


def _version(name: str) -> str | None:
    match = re.fullmatch(r"VK_(?:[A-Z]+_)?VERSION_(\d)_(\d)", name)
    return match and f"{match[1]}.{match[2]}"


def _is_vulkan(element: Element, attribute: str) -> bool:
    return "vulkan" in element.get(attribute, "").split(",")
