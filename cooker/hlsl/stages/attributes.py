"""Reads and checks the attributes of an entry point, such as `[numthreads]`."""

from typing import NamedTuple

from cooker.base.errors import suggest
from cooker.base.notes import ShaderFault
from cooker.hlsl.check import beyond
from cooker.hlsl.check.declarations import Definition
from cooker.hlsl.check.library import PARTITIONINGS
from cooker.hlsl.entry import attribute_numbers
from cooker.hlsl.parse.syntax import find_attribute
from cooker.model.stages import IN_GROUPS

_REQUIRED = {
    "compute": ("numthreads",),
    "amplification": ("numthreads",),
    "mesh": ("numthreads", "outputtopology"),
    "geometry": ("maxvertexcount",),
    "hull": ("domain", "partitioning", "outputtopology", "outputcontrolpoints", "patchconstantfunc"),
    "domain": ("domain",),
}
_OPTIONAL = {"geometry": ("instance",), "pixel": ("earlydepthstencil",)}
_NUMBERS = {"numthreads": 3, "maxvertexcount": 1, "instance": 1, "outputcontrolpoints": 1, "earlydepthstencil": 0}
_WORDS = {
    "domain": ("tri", "quad", "isoline"),
    "partitioning": PARTITIONINGS,
    "outputtopology": ("point", "line", "triangle_cw", "triangle_ccw"),
}


class Attributes(NamedTuple):
    numbers: dict[str, tuple[int, ...]]
    words: dict[str, str]


def read_attributes(entry: Definition, stage: str) -> Attributes:
    """Returns the entry point's attributes that this stage uses."""
    declared, function = entry.own.attributes, entry.own
    if missing := [f"[{name}(...)]" for name in _REQUIRED.get(stage, ()) if not argument(entry, name)]:
        raise ShaderFault(f"the {stage} entry point '{function.name}' needs {' and '.join(missing)}", function.at)
    if (threads := find_attribute(declared, "numthreads")) and (
        stage not in IN_GROUPS or len(threads.arguments or ()) != 3
    ):
        raise ShaderFault(
            "[numthreads] takes three sizes, and belongs on a compute, mesh or amplification entry point", threads.at
        )
    if (attribute := find_attribute(declared, "wavesize")) and stage not in IN_GROUPS:
        raise ShaderFault("[WaveSize] belongs on a compute, mesh or amplification entry point", attribute.at)
    if argument(entry, "shader").lower() == "node":
        raise beyond.refuse("node shaders", function.at, "Vulkan has no work graphs")

    attributes = Attributes({}, {})
    for name in (*_REQUIRED.get(stage, ()), *_OPTIONAL.get(stage, ())):
        if not (attribute := find_attribute(declared, name)):
            continue
        if name in _NUMBERS:
            attributes.numbers[name] = numbers = tuple(attribute_numbers(entry, name))
            if len(numbers) != _NUMBERS[name] or (0 in numbers and name != "outputcontrolpoints"):
                raise ShaderFault(f"[{name}] takes {_NUMBERS[name]} numbers, each 1 or more", attribute.at)
        elif name in _WORDS:
            attributes.words[name] = word = attribute.text().lower()
            known = ("line", "triangle") if stage == "mesh" else _WORDS[name]
            if word not in known:
                raise ShaderFault(f"'{word}' is not a valid {name}; {suggest(word, known)}", attribute.at)
    return attributes


def argument(entry: Definition, name: str) -> str:
    """Returns the first argument of an attribute without its quotes, or an empty string if there is none."""
    attribute = find_attribute(entry.own.attributes, name)
    return attribute.text() if attribute else ""
