"""Checks needs against the project's devices, and writes the error messages."""

import re
from collections.abc import Iterable, Iterator, Sequence

from cooker.base.errors import Topic
from cooker.base.notes import Note
from cooker.devices import phrases
from cooker.devices.needs import SUBGROUP_SIZE, Need, is_met, missing_part
from cooker.layout.device_limits import PARTS
from cooker.model.device import Device

_NAMED = 4  # a message names this many devices before it counts the rest
_WITHOUT_FORMAT = 'Give the resource a format, as in [[vk::image_format("rgba8")]]'
_THREE_HALVES = re.compile(phrases.format_as(r"R16G16B16_\w+", "vertex attribute"))
_FOUR_HALVES = "Declare the attribute with four components"
_REMEDIES = {
    "shaderStorageImageReadWithoutFormat": _WITHOUT_FORMAT,
    "shaderStorageImageWriteWithoutFormat": _WITHOUT_FORMAT,
    "scalarBlockLayout": "Pad the buffer's members to Vulkan's alignments, or set 'packing: vulkan'",
    "VK_KHR_shader_non_semantic_info": "Set 'debug_variables: false', and leave out any printf",
    "shaderDrawParameters": "If SV_VertexID or SV_InstanceID is the cause, 'draw_ids: vulkan' avoids it",
}


class Verdicts:
    def __init__(self, devices: Sequence[Device]) -> None:
        self._devices = devices
        self._lacking: dict[Need, list[Device]] = {}

    def errors(self, needs: Iterable[Need], shader: str) -> Iterator[tuple[Need, Note]]:
        """Yields an error for each need that is not met. The error names the devices that lack it."""
        lacked = {need: devices for need in needs if (devices := self._devices_without(need))}
        for need, devices in lacked.items():
            # A limit on a total gets no message if the same devices already fail a limit on one of its parts.
            parts = (each for each in lacked if each.name in PARTS.get(need.name, ()))
            if not any(all(device in lacked[part] for device in devices) for part in parts):
                yield need, _error(need, devices, shader)

    def _devices_without(self, need: Need) -> list[Device]:
        if need not in self._lacking:
            self._lacking[need] = [each for each in self._devices if not is_met(need, each)]
        return self._lacking[need]


def _error(need: Need, devices: list[Device], shader: str) -> Note:
    who = f"the {need.stage} stage" if need.stage else "the pipeline's layout"
    if need.kind == "version":
        offers = _listed([f"{each.name} has only {each.vulkan}" for each in devices])
        least = min(each.vulkan for each in devices)
        return Note("error", f"the shaders are cooked for Vulkan {need.name}, and {offers}: set 'vulkan: {least}'")
    if need.kind == "limit":
        offers = _listed([f"{each.name} allows only {each.limits[need.name]}" for each in devices])
        # If permutations exceed a limit by different amounts, only the one with the greatest amount is reported.
        topic = Topic(f"{shader} {who} {need.name} {need.subject} {offers}", int(need.amount))
        message = f"{who} needs {need.name} to be {need.amount}, and {offers}"
        return Note("error", message, subject=need.subject, topic=topic)
    names = _listed([each.name for each in devices])
    message = f"{who} needs {_described(need)}, which {names} {'lacks' if len(devices) == 1 else 'lack'}"
    if all(_is_for_the_stage(need, each) for each in devices):
        message += " in that stage"
    remedy = _FOUR_HALVES if _THREE_HALVES.fullmatch(need.name) else _REMEDIES.get(need.name)
    return Note("error", f"{message}. {remedy}" if remedy else message, subject=need.subject)


def _described(need: Need) -> str:
    if need.name == SUBGROUP_SIZE:
        return f"a {SUBGROUP_SIZE} of {need.amount}"
    return f"the subgroup operations of {need.name}" if need.kind == "subgroup" else f"the {need.kind} {need.name}"


def _is_for_the_stage(need: Need, device: Device) -> bool:
    """Returns whether the device has the subgroup operation or size, and lacks it only in this stage."""
    return missing_part(need, device) not in (need.name, phrases.subgroup_size(need.amount))


def _listed(parts: list[str]) -> str:
    if len(parts) > _NAMED + 1:
        return f"{', '.join(parts[:_NAMED])} and {len(parts) - _NAMED} more devices"
    return " and ".join(filter(None, (", ".join(parts[:-1]), parts[-1])))
