"""The programs that a driver has made of a pipeline, through VK_KHR_pipeline_executable_properties."""

import ctypes
from collections.abc import Sequence
from ctypes import byref, c_uint32

from cooker.gpu import registry as vk
from cooker.gpu.cost import GpuCost, cost_of
from cooker.gpu.device import Device
from cooker.gpu.driver import checked, listed
from cooker.gpu.pipeline import Created
from cooker.model.stages import BITS, IN_PIPELINE_ORDER, kind_of

_FIELDS = ("b32", "i64", "u64", "f64")  # by VkPipelineExecutableStatisticFormatKHR
_SILENT = "the driver reports nothing for this stage"


class Executables:
    def __init__(self, device: Device, pipeline: Created) -> None:
        self._device, self._pipeline = device, pipeline.handle
        call, info = (
            device.function("vkGetPipelineExecutablePropertiesKHR"),
            vk.PipelineInfoKHR(pipeline=pipeline.handle),
        )
        self._programs = listed(call, vk.PipelineExecutablePropertiesKHR, device.handle, byref(info))
        self._indices = assign(pipeline.labels, [each.stages for each in self._programs])

    def cost(self, label: str) -> GpuCost:
        if (index := self._indices.get(label)) is None:
            return GpuCost(error=_SILENT)
        call = self._device.function("vkGetPipelineExecutableStatisticsKHR")
        reported = listed(call, vk.PipelineExecutableStatisticKHR, self._device.handle, byref(self._info(index)))
        statistics = {
            each.name.decode(errors="replace"): getattr(each.value, _FIELDS[each.format]) for each in reported
        }
        if not statistics:
            return GpuCost(error=_SILENT)
        sharing = [name for name, at in self._indices.items() if at == index]
        sharing.sort(key=lambda name: IN_PIPELINE_ORDER.index(kind_of(name)))
        return cost_of(statistics, self._programs[index].subgroupSize, tuple(sharing) if len(sharing) > 1 else ())

    def machine_code(self, label: str) -> str:
        """Returns the driver's last representation that is text, since they come in the order of its passes, or ''."""
        if (index := self._indices.get(label)) is None:
            return ""
        call = self._device.function("vkGetPipelineExecutableInternalRepresentationsKHR")
        arguments = self._device.handle, byref(self._info(index))
        forms = listed(call, vk.PipelineExecutableInternalRepresentationKHR, *arguments)
        buffers = [ctypes.create_string_buffer(each.dataSize + 1) for each in forms]
        for form, buffer in zip(forms, buffers, strict=True):
            form.pData = ctypes.addressof(buffer)
        checked(call, *arguments, byref(c_uint32(len(forms))), forms)
        texts = [
            (form.name.decode(errors="replace"), buffer.value.decode(errors="replace"))
            for form, buffer in zip(forms, buffers, strict=True)
            if form.isText
        ]
        return "; {}\n{}".format(*texts[-1]) if texts else ""

    def _info(self, index: int) -> vk.PipelineExecutableInfoKHR:
        return vk.PipelineExecutableInfoKHR(pipeline=self._pipeline, executableIndex=index)


def assign(labels: Sequence[str], programs: Sequence[int]) -> dict[str, int]:
    """Returns the index of each stage's program, given each program's stage flags.

    A driver lists the programs of our stages before any that it adds itself.
    """
    if len(programs) == 1 and "raygen" in map(kind_of, labels):  # the driver has inlined all stages
        return dict.fromkeys(labels, 0)
    indices: dict[str, int] = {}
    traversals = [at for at, flags in enumerate(programs) if flags & BITS["intersection"]]
    for kind in dict.fromkeys(map(kind_of, labels)):
        alike = [each for each in labels if kind_of(each) == kind]
        candidates = [at for at, flags in enumerate(programs) if flags & BITS[kind]]
        if len(candidates) >= len(alike):  # with fewer programs, nothing says which stage has which
            indices.update(zip(alike, candidates, strict=False))
        elif kind in ("anyhit", "intersection") and traversals:  # RADV inlines these into its traversal program
            indices.update(dict.fromkeys(alike, traversals[-1]))
    return indices
