"""Creates a pipeline from a permutation's modules and headers alone."""

import math
import struct

from msgspec import Struct

from cooker.gpu import registry as vk
from cooker.gpu.device import Device
from cooker.gpu.driver import Unmeasurable
from cooker.gpu.graphics import graphics_state
from cooker.gpu.layout import create_layout
from cooker.gpu.source import PipelineSource
from cooker.gpu.stand_ins import stand_ins
from cooker.gpu.structure import Handle, Structure
from cooker.model.pipeline import Group
from cooker.model.stages import BITS, kind_of


class Created(Struct, frozen=True):
    handle: Handle
    labels: list[str]
    """The labels of the pipeline's stages, including stand-ins."""


def create_pipeline(device: Device, source: PipelineSource, keeps_code: bool) -> Created:
    _check_limits(device, source)
    stages = {
        label: _stage(device, label, source.modules[label], header.entry_point, source.constants, header.wave_size)
        for label, header in source.headers.items()
    }
    stages |= {kind: _stage(device, kind, module, "main", (), None) for kind, module in stand_ins(source.headers)}
    flags = vk.PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR
    flags |= vk.PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR if keeps_code else 0
    common, infos = {"flags": flags, "layout": create_layout(device, source.pipeline)}, list(stages.values())

    info: Structure
    if "compute" in stages:
        call, info = "vkCreateComputePipelines", vk.ComputePipelineCreateInfo(**common, stage=stages["compute"])
    elif source.pipeline.groups:
        call, groups = "vkCreateRayTracingPipelinesKHR", [_group(each) for each in source.pipeline.groups]
        info = vk.RayTracingPipelineCreateInfoKHR(
            **common, pStages=infos, pGroups=groups, maxPipelineRayRecursionDepth=1
        )
    else:
        call, state = "vkCreateGraphicsPipelines", graphics_state(device, source.headers, stages)
        info = vk.GraphicsPipelineCreateInfo(**common, pStages=infos, **state)
    return Created(device.create_pipeline(call, info), list(stages))


def _check_limits(device: Device, source: PipelineSource) -> None:
    """Refuses a pipeline past the device's limits, for which a driver may report figures though it cannot run."""
    compute, pushed = source.headers.get("compute"), source.pipeline.push_range
    needs = {
        "maxBoundDescriptorSets": len(source.pipeline.set_digests),
        "maxPushConstantsSize": pushed.size if pushed else 0,
        "maxComputeSharedMemorySize": compute.shared_memory if compute else 0,
        "maxComputeWorkGroupInvocations": math.prod(compute.workgroup_size or ()) if compute else 0,
    }
    for name, need in needs.items():
        if need > (limit := getattr(device.physical.properties.limits, name)):
            raise Unmeasurable(f"it needs {name} to be {need}, and the driver has {limit}")
    for wave_size in filter(None, (each.wave_size for each in source.headers.values())):
        if wave_size not in device.physical.wave_sizes:
            raise Unmeasurable(f"the driver does not support a wave size of {wave_size}")


def _stage(
    device: Device, label: str, spirv: bytes, entry: str, constants: tuple[tuple[int, int], ...], wave_size: int | None
) -> Structure:
    entries = [vk.SpecializationMapEntry(constantID=id, offset=4 * at, size=4) for at, (id, _) in enumerate(constants)]
    data = b"".join(struct.pack("<I", bits) for _, bits in constants)
    wave = vk.PipelineShaderStageRequiredSubgroupSizeCreateInfo(requiredSubgroupSize=wave_size) if wave_size else None
    return vk.PipelineShaderStageCreateInfo(
        pNext=wave,
        stage=BITS[kind_of(label)],
        module=device.create("ShaderModule", vk.ShaderModuleCreateInfo(pCode=spirv, codeSize=len(spirv))),
        pName=entry,
        pSpecializationInfo=vk.SpecializationInfo(pMapEntries=entries, pData=data) if constants else None,
    )


def _group(group: Group) -> Structure:
    kind = vk.RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR
    if group.intersection is not None:
        kind = vk.RAY_TRACING_SHADER_GROUP_TYPE_PROCEDURAL_HIT_GROUP_KHR
    elif group.kind == "hit":
        kind = vk.RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR
    stages = {
        **{"generalShader": group.general, "closestHitShader": group.closesthit},
        **{"anyHitShader": group.anyhit, "intersectionShader": group.intersection},
    }
    indices = {name: vk.SHADER_UNUSED_KHR if at is None else at for name, at in stages.items()}
    return vk.RayTracingShaderGroupCreateInfoKHR(type=kind, **indices)
