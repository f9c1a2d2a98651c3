"""Works out the device features that a layout needs, beyond those that its stages need."""

from collections.abc import Iterable, Iterator, Sequence

from cooker.layout.bindings import types_of
from cooker.model.header import Header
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
_NON_UNIFORM = {
    **dict.fromkeys(
        ("sampler", "combined_image_sampler", "sampled_image"), "shaderSampledImageArrayNonUniformIndexing"
    ),
    "storage_image": "shaderStorageImageArrayNonUniformIndexing",
    "uniform_texel_buffer": "shaderUniformTexelBufferArrayNonUniformIndexing",
    "storage_texel_buffer": "shaderStorageTexelBufferArrayNonUniformIndexing",
    "uniform_buffer": "shaderUniformBufferArrayNonUniformIndexing",
    "storage_buffer": "shaderStorageBufferArrayNonUniformIndexing",
}


def required_by(layout: Sequence[Binding], headers: Iterable[Header], vulkan: str) -> tuple[str, ...]:
    needs = {need for each in layout for need in _of_binding(each, vulkan)}
    needs.update(_of_mutable_arrays(layout, headers))
    return tuple(sorted(filter(None, needs)))


def _of_mutable_arrays(layout: Sequence[Binding], headers: Iterable[Header]) -> Iterator[str | None]:
    """Yields the features for non-uniform indices into mutable bindings, which need one for every type they list."""
    mutable = {(each.set, each.binding): each.mutable_types for each in layout if each.mutable_types}
    if not mutable:
        return
    for header in headers:
        for each in header.descriptors:
            if _NON_UNIFORM.get(each.descriptor_type) in header.requires:
                yield from map(_NON_UNIFORM.get, mutable.get((each.set, each.binding), ()))


def _of_binding(binding: Binding, vulkan: str) -> Iterator[str | None]:
    yield from map(_OF_FLAGS.get, binding.flags)
    if "update_after_bind" in binding.flags:
        yield from map(_UPDATE_AFTER_BIND.get, types_of(binding))
    if binding.mutable_types:
        yield "mutableDescriptorType"
    # A stage that uses an acceleration structure requires this itself, but a shared set may have an unused one.
    if binding.name and "acceleration_structure_khr" in types_of(binding):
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
