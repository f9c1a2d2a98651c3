"""Spells the capabilities that have no single name in Vulkan, so that `Device.offers` can hold them as strings."""

QUADS_IN_ALL_STAGES = "quadOperationsInAllStages"

# For each use of a format, this gives the list in VkFormatProperties to look in, and the flag to look for, without its
# prefix and suffix.
FORMAT_USES = {
    "storage image": ("optimalTilingFeatures", "STORAGE_IMAGE"),
    "storage image with atomics": ("optimalTilingFeatures", "STORAGE_IMAGE_ATOMIC"),
    "uniform texel buffer": ("bufferFeatures", "UNIFORM_TEXEL_BUFFER"),
    "storage texel buffer": ("bufferFeatures", "STORAGE_TEXEL_BUFFER"),
    "storage texel buffer with atomics": ("bufferFeatures", "STORAGE_TEXEL_BUFFER_ATOMIC"),
    "vertex attribute": ("bufferFeatures", "VERTEX_BUFFER"),
}


def format_as(format: str, use: str) -> str:
    """Returns the phrase for one use of a format. `format` is spelt as in a header, and `use` is in `FORMAT_USES`."""
    return f"{format} as a {use}"


def subgroups_in(stage: str) -> str:
    return f"subgroup operations in {stage}"


def subgroup_sizes_in(stage: str) -> str:
    return f"a required subgroup size in {stage}"


def subgroup_size(size: float) -> str:
    return f"subgroups of {size}"
