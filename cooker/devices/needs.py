"""Works out what a pipeline needs of a device, and whether a device has it."""

from collections.abc import Callable, Iterator, Mapping
from typing import Literal

from msgspec import Struct

from cooker.devices import phrases
from cooker.devices.limit_needs import limit_needs
from cooker.devices.registry import PROVIDERS
from cooker.layout.requirements import required_by
from cooker.model.device import Device
from cooker.model.facts import ROOT_SIGNATURE
from cooker.model.header import Header
from cooker.model.pipeline import Pipeline
from cooker.model.stages import kind_of
from cooker.model.vertex import vertex_of
from cooker.spirv.culprits import slots_with_texel_atomics

Kind = Literal["version", "extension", "feature", "property", "subgroup", "format", "limit"]

SUBGROUP_SIZE = "requiredSubgroupSize"
_QUADS = "VK_SUBGROUP_FEATURE_QUAD_BIT"


class Need(Struct, frozen=True):
    kind: Kind
    name: str
    stage: str | None
    """The label of the stage that has the need. None stands for the pipeline's layout."""
    amount: float = 0
    """The amount of a limit that is needed, or the size of subgroup that is required."""
    subject: str | None = None
    """The resource or the varying that causes the need, as a key of `Compiled.places`."""


def stage_needs(stage: str, header: Header, load_spirv: Callable[[], bytes]) -> Iterator[Need]:
    """Yields the needs of one stage.

    A header does not say whether an image is used by atomic operations. So `load_spirv` is called for a stage that has
    an image whose format allows them, and for no other stage.
    """
    yield Need("version", header.vulkan, stage)
    yield from (Need(_kind_of(name), name, stage) for name in header.requires)
    if header.wave_size:
        yield Need("subgroup", SUBGROUP_SIZE, stage, header.wave_size)
    typed = [(each, each.format) for each in header.descriptors if each.format and each.kind != "subpass_input"]
    may_be_atomic = any(format.startswith(("R32_", "R64_")) for _, format in typed)
    atomic = slots_with_texel_atomics(load_spirv()) if may_be_atomic else set()
    for each, format in typed:
        use = each.descriptor_type.replace("_", " ")
        yield Need("format", phrases.format_as(format, use), stage, subject=each.name)
        if (each.set, each.binding) in atomic:
            yield Need("format", phrases.format_as(format, f"{use} with atomics"), stage, subject=each.name)
    if stage == "vertex":
        for attribute in (each for each in vertex_of(header).attributes if each.used):
            name = phrases.format_as(attribute.format, "vertex attribute")
            yield Need("format", name, stage, subject=f"input {attribute.semantic}")


def pipeline_needs(headers: Mapping[str, Header], pipeline: Pipeline) -> Iterator[Need]:
    """Yields the needs that depend on the whole pipeline, which are its limits and the features of its layout."""
    for label, limit, amount, subject in limit_needs(headers, pipeline):
        if amount:
            yield Need("limit", limit, label, amount, subject)
    if pipeline.requires:
        vulkan = next(iter(headers.values())).vulkan
        names = {(each.set, each.binding): each.name for header in headers.values() for each in header.descriptors}
        causes = {
            need: names[each.set, each.binding]
            for each in reversed(pipeline.layout)
            if (each.set, each.binding) in names
            for need in required_by([each], headers.values(), vulkan)
        }
        yield from (
            Need(_kind_of(name), name, None, subject=causes.get(name, ROOT_SIGNATURE)) for name in pipeline.requires
        )


def is_met(need: Need, device: Device) -> bool:
    if need.kind == "version":
        return need.name <= device.vulkan
    if need.kind == "limit":
        return need.amount <= device.limits.get(need.name, need.amount)  # a few limits have no minimum
    return not missing_part(need, device)


def missing_part(need: Need, device: Device) -> str | None:
    """Returns the first part of a need that the device lacks, or None. A subgroup operation has several parts."""
    parts, stage = [need.name], kind_of(need.stage or "")
    if need.name == SUBGROUP_SIZE:
        parts = [phrases.subgroup_size(need.amount), phrases.subgroup_sizes_in(stage)]
    elif need.kind == "subgroup":
        parts.append(phrases.subgroups_in(stage))
        if need.name == _QUADS and stage not in ("pixel", "compute"):
            parts.append(phrases.QUADS_IN_ALL_STAGES)
    return next((each for each in parts if each not in device.offers), None)


def _kind_of(name: str) -> Kind:
    if name.startswith("VK_"):
        return "subgroup" if name.startswith("VK_SUBGROUP_FEATURE_") else "extension"
    return "feature" if name in PROVIDERS else "property"
