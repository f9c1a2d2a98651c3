"""How a device's set of names spells the things that have no single name in Vulkan."""

QUADS_IN_ALL_STAGES = "quadOperationsInAllStages"

# Each use of a format has the list in VkFormatProperties that tells of it, and its flag there without the affixes.
FORMAT_USES = {
    "storage image": ("optimalTilingFeatures", "STORAGE_IMAGE"),
    "storage image with atomics": ("optimalTilingFeatures", "STORAGE_IMAGE_ATOMIC"),
    "uniform texel buffer": ("bufferFeatures", "UNIFORM_TEXEL_BUFFER"),
    "storage texel buffer": ("bufferFeatures", "STORAGE_TEXEL_BUFFER"),
    "storage texel buffer with atomics": ("bufferFeatures", "STORAGE_TEXEL_BUFFER_ATOMIC"),
    "vertex attribute": ("bufferFeatures", "VERTEX_BUFFER"),
}


def format_as(format: str, use: str) -> str:
    """`format` is spelt as in a header, and `use` is a key of `FORMAT_USES`."""
    return f"{format} as a {use}"


def subgroups_in(stage: str) -> str:
    return f"subgroup operations in {stage}"


def subgroup_sizes_in(stage: str) -> str:
    return f"a required subgroup size in {stage}"


def subgroup_size(size: float) -> str:
    return f"subgroups of {size}"
