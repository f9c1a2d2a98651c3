"""The least that any Vulkan device offers (the specification's "Required Limits"). A config may promise more."""

MAX_PERMUTATIONS = 1_000_000  # the cooker's own, for one shader

GUARANTEED = {
    "maxBoundDescriptorSets": 4,
    "maxPerStageDescriptorSamplers": 16,
    "maxPerStageDescriptorUniformBuffers": 12,
    "maxPerStageDescriptorStorageBuffers": 4,
    "maxPerStageDescriptorSampledImages": 16,
    "maxPerStageDescriptorStorageImages": 4,
    "maxPerStageDescriptorInputAttachments": 4,
    "maxDescriptorSetUniformBuffersDynamic": 8,
    "maxUniformBufferRange": 16384,
    "maxPushConstantsSize": 128,
    "maxVertexInputAttributes": 16,
    "maxVertexOutputComponents": 64,
    "maxFragmentInputComponents": 64,
    "maxColorAttachments": 4,
    "maxComputeWorkGroupInvocations": 128,
}
RAISED_IN_1_4 = {
    "maxBoundDescriptorSets": 7,
    "maxPerStageDescriptorUniformBuffers": 15,
    "maxUniformBufferRange": 65536,
    "maxPushConstantsSize": 256,
    "maxColorAttachments": 8,
    "maxComputeWorkGroupInvocations": 256,
}
