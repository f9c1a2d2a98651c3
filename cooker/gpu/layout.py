"""A pipeline's layout, as runtime/cooker_vulkan.c makes it for an engine."""

from collections.abc import Sequence

from cooker.gpu import registry as vk
from cooker.gpu.device import Device
from cooker.gpu.structure import Handle, Structure
from cooker.model import pipeline as model
from cooker.model.pipeline import DESCRIPTOR_TYPES, Binding, Pipeline, StaticSampler
from cooker.model.stages import BITS

UNBOUNDED = 16  # the length that an unbounded array of descriptors gets. It does not change the code


def create_layout(device: Device, pipeline: Pipeline) -> Handle:
    numbers = range(len(pipeline.set_digests))
    sets = [_create_set(device, [each for each in pipeline.layout if each.set == at]) for at in numbers]
    pushed = pipeline.push_range
    ranges = [vk.PushConstantRange(stageFlags=_stage_flags(pushed.stages), size=pushed.size)] if pushed else []
    return device.create("PipelineLayout", vk.PipelineLayoutCreateInfo(pSetLayouts=sets, pPushConstantRanges=ranges))


def _stage_flags(stages: Sequence[str]) -> int:
    return vk.SHADER_STAGE_ALL if len(stages) == len(BITS) else sum(BITS[each] for each in stages)


def _create_set(device: Device, bindings: list[Binding]) -> Handle:
    chain: Structure | None = None
    if any(each.mutable_types for each in bindings):
        types = ([DESCRIPTOR_TYPES[kind] for kind in each.mutable_types] for each in bindings)
        lists = [vk.MutableDescriptorTypeListEXT(pDescriptorTypes=each) for each in types]
        chain = vk.MutableDescriptorTypeCreateInfoEXT(pMutableDescriptorTypeLists=lists)
    if any(each.flags for each in bindings):
        flags = [sum(model.FLAGS[flag] for flag in each.flags) for each in bindings]
        chain = vk.DescriptorSetLayoutBindingFlagsCreateInfo(pNext=chain, pBindingFlags=flags)
    info = vk.DescriptorSetLayoutCreateInfo(pNext=chain, pBindings=[_binding(device, each) for each in bindings])
    if any("update_after_bind" in each.flags for each in bindings):
        info.flags = vk.DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT
    return device.create("DescriptorSetLayout", info)


def _binding(device: Device, binding: Binding) -> Structure:
    immutable = {"pImmutableSamplers": [_create_sampler(device, binding.sampler)]} if binding.sampler else {}
    return vk.DescriptorSetLayoutBinding(
        binding=binding.binding,
        descriptorType=DESCRIPTOR_TYPES[binding.descriptor_type],
        descriptorCount=binding.count or UNBOUNDED,
        stageFlags=_stage_flags(binding.stages),
        **immutable,
    )


def _create_sampler(device: Device, sampler: StaticSampler) -> Handle:
    reduction = model.REDUCTIONS.index(sampler.reduction)
    u, v, w = map(model.ADDRESS_MODES.index, sampler.address_modes)
    info = vk.SamplerCreateInfo(
        pNext=vk.SamplerReductionModeCreateInfo(reductionMode=reduction) if reduction else None,
        magFilter=model.FILTERS.index(sampler.mag_filter),
        minFilter=model.FILTERS.index(sampler.min_filter),
        mipmapMode=model.FILTERS.index(sampler.mipmap_mode),
        addressModeU=u,
        addressModeV=v,
        addressModeW=w,
        mipLodBias=sampler.mip_lod_bias,
        anisotropyEnable=sampler.max_anisotropy > 0,
        maxAnisotropy=sampler.max_anisotropy,
        compareEnable=sampler.compares,
        compareOp=model.COMPARE_OPS.index(sampler.compare_op),
        minLod=sampler.min_lod,
        maxLod=sampler.max_lod,
        borderColor=model.BORDER_COLORS.index(sampler.border_color),
    )
    return device.create("Sampler", info)
