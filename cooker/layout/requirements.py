"""What a layout needs of a device, beyond what its stages do."""

from collections.abc import Iterable, Iterator

from cooker.layout.bindings import types_of
from cooker.model.pipeline import Binding, StaticSampler

_OF_FLAGS = {
    "partially_bound": "descriptorBindingPartiallyBound",
    "variable_count": "descriptorBindingVariableDescriptorCount",
}
_UPDATE_AFTER_BIND = {
    **dict.fromkeys(
        ("sampler", "combined_image_sampler", "sampled_image"), "descriptorBindingSampledImageUpdateAfterBind"
    ),
    "storage_image": "descriptorBindingStorageImageUpdateAfterBind",
    "uniform_texel_buffer": "descriptorBindingUniformTexelBufferUpdateAfterBind",
    "storage_texel_buffer": "descriptorBindingStorageTexelBufferUpdateAfterBind",
    "uniform_buffer": "descriptorBindingUniformBufferUpdateAfterBind",
    "storage_buffer": "descriptorBindingStorageBufferUpdateAfterBind",
    "acceleration_structure_khr": "descriptorBindingAccelerationStructureUpdateAfterBind",
}


def required_by(layout: Iterable[Binding], vulkan: str) -> tuple[str, ...]:
    return tuple(sorted({need for each in layout for need in _of_binding(each, vulkan) if need}))


def _of_binding(binding: Binding, vulkan: str) -> Iterator[str | None]:
    yield from map(_OF_FLAGS.get, binding.flags)
    if "update_after_bind" in binding.flags:
        yield from map(_UPDATE_AFTER_BIND.get, types_of(binding))
    if binding.mutable_types:
        yield "mutableDescriptorType"
    if binding.name and "acceleration_structure_khr" in types_of(binding):  # a stage that uses one says so itself
        yield "accelerationStructure"
    if binding.sampler:
        yield from _of_sampler(binding.sampler, has_features=vulkan >= "1.2")


def _of_sampler(sampler: StaticSampler, has_features: bool) -> Iterator[str]:
    if sampler.max_anisotropy:
        yield "samplerAnisotropy"
    if sampler.reduction != "weighted_average":
        yield "samplerFilterMinmax" if has_features else "VK_EXT_sampler_filter_minmax"
    if "mirror_clamp_to_edge" in sampler.address_modes:
        yield "samplerMirrorClampToEdge" if has_features else "VK_KHR_sampler_mirror_clamp_to_edge"
