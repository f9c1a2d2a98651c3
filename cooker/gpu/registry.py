"""Vulkan's registry, as far as this folder uses it. scripts/tables.py writes this file."""

import ctypes

from cooker.gpu.structure import Structure

# fmt: off
BLEND_FACTOR_ONE = 1
BLEND_FACTOR_SRC1_COLOR = 15
COMPARE_OP_LESS_OR_EQUAL = 3
DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT = 2
DYNAMIC_STATE_SCISSOR = 1
DYNAMIC_STATE_VIEWPORT = 0
FORMAT_D32_SFLOAT = 126
IMAGE_LAYOUT_GENERAL = 1
PHYSICAL_DEVICE_TYPE_DISCRETE_GPU = 2
PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR = 128
PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR = 64
PRIMITIVE_TOPOLOGY_LINE_LIST = 1
PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY = 6
PRIMITIVE_TOPOLOGY_PATCH_LIST = 10
PRIMITIVE_TOPOLOGY_POINT_LIST = 0
PRIMITIVE_TOPOLOGY_TRIANGLE_LIST = 3
PRIMITIVE_TOPOLOGY_TRIANGLE_LIST_WITH_ADJACENCY = 8
RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR = 0
RAY_TRACING_SHADER_GROUP_TYPE_PROCEDURAL_HIT_GROUP_KHR = 2
RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR = 1
SHADER_STAGE_ALL = 2147483647
SHADER_UNUSED_KHR = 4294967295
class ApplicationInfo(Structure):
    TYPE = 0
    _fields_ = (
        ("sType", ctypes.c_uint32),
        ("pNext", ctypes.c_void_p),
        ("pApplicationName", ctypes.c_void_p),
        ("applicationVersion", ctypes.c_uint32),
        ("pEngineName", ctypes.c_void_p),
        ("engineVersion", ctypes.c_uint32),
        ("apiVersion", ctypes.c_uint32),
    )
class AttachmentDescription(Structure):
    _fields_ = (
        ("flags", ctypes.c_uint32),
        ("format", ctypes.c_uint32),
        ("samples", ctypes.c_uint32),
        ("loadOp", ctypes.c_uint32),
        ("storeOp", ctypes.c_uint32),
        ("stencilLoadOp", ctypes.c_uint32),
        ("stencilStoreOp", ctypes.c_uint32),
        ("initialLayout", ctypes.c_uint32),
        ("finalLayout", ctypes.c_uint32),
    )
class AttachmentReference(Structure):
    _fields_ = (
        ("attachment", ctypes.c_uint32),
        ("layout", ctypes.c_uint32),
    )
class BaseOutStructure(Structure):
    _fields_ = (
        ("sType", ctypes.c_uint32),
        ("pNext", ctypes.c_void_p),
    )
class PipelineShaderStageCreateInfo(Structure):
    TYPE = 18
    _fields_ = (
        ("sType", ctypes.c_uint32),
        ("pNext", ctypes.c_void_p),
        ("flags", ctypes.c_uint32),
        ("stage", ctypes.c_uint32),
        ("module", ctypes.c_uint64),
        ("pName", ctypes.c_void_p),
        ("pSpecializationInfo", ctypes.c_void_p),
    )
class ComputePipelineCreateInfo(Structure):
    TYPE = 29
    _fields_ = (
        ("sType", ctypes.c_uint32),
        ("pNext", ctypes.c_void_p),
        ("flags", ctypes.c_uint32),
        ("stage", PipelineShaderStageCreateInfo),
        ("layout", ctypes.c_uint64),
        ("basePipelineHandle", ctypes.c_uint64),
        ("basePipelineIndex", ctypes.c_int32),
    )
class DescriptorSetLayoutBinding(Structure):
    LENGTHS = (("pImmutableSamplers", "descriptorCount"),)
    _fields_ = (
        ("binding", ctypes.c_uint32),
        ("descriptorType", ctypes.c_uint32),
        ("descriptorCount", ctypes.c_uint32),
        ("stageFlags", ctypes.c_uint32),
        ("pImmutableSamplers", ctypes.c_void_p),
    )
class DescriptorSetLayoutBindingFlagsCreateInfo(Structure):
    TYPE = 1000161000
    LENGTHS = (("pBindingFlags", "bindingCount"),)
    _fields_ = (
        ("sType", ctypes.c_uint32),
        ("pNext", ctypes.c_void_p),
        ("bindingCount", ctypes.c_uint32),
        ("pBindingFlags", ctypes.c_void_p),
    )
class DescriptorSetLayoutCreateInfo(Structure):
    TYPE = 32
    LENGTHS = (("pBindings", "bindingCount"),)
    _fields_ = (
        ("sType", ctypes.c_uint32),
        ("pNext", ctypes.c_void_p),
        ("flags", ctypes.c_uint32),
        ("bindingCount", ctypes.c_uint32),
        ("pBindings", ctypes.c_void_p),
    )
class DeviceCreateInfo(Structure):
    TYPE = 3
    LENGTHS = (("pQueueCreateInfos", "queueCreateInfoCount"), ("ppEnabledLayerNames", "enabledLayerCount"), ("ppEnabledExtensionNames", "enabledExtensionCount"))
    _fields_ = (
        ("sType", ctypes.c_uint32),
        ("pNext", ctypes.c_void_p),
        ("flags", ctypes.c_uint32),
        ("queueCreateInfoCount", ctypes.c_uint32),
        ("pQueueCreateInfos", ctypes.c_void_p),
        ("enabledLayerCount", ctypes.c_uint32),
        ("ppEnabledLayerNames", ctypes.c_void_p),
        ("enabledExtensionCount", ctypes.c_uint32),
        ("ppEnabledExtensionNames", ctypes.c_void_p),
        ("pEnabledFeatures", ctypes.c_void_p),
    )
class DeviceQueueCreateInfo(Structure):
    TYPE = 2
    LENGTHS = (("pQueuePriorities", "queueCount"),)
    _fields_ = (
        ("sType", ctypes.c_uint32),
        ("pNext", ctypes.c_void_p),
        ("flags", ctypes.c_uint32),
        ("queueFamilyIndex", ctypes.c_uint32),
        ("queueCount", ctypes.c_uint32),
        ("pQueuePriorities", ctypes.c_void_p),
    )
class ExtensionProperties(Structure):
    _fields_ = (
        ("extensionName", ctypes.c_char * 256),
        ("specVersion", ctypes.c_uint32),
    )
class GraphicsPipelineCreateInfo(Structure):
    TYPE = 28
    LENGTHS = (("pStages", "stageCount"),)
    _fields_ = (
        ("sType", ctypes.c_uint32),
        ("pNext", ctypes.c_void_p),
        ("flags", ctypes.c_uint32),
        ("stageCount", ctypes.c_uint32),
        ("pStages", ctypes.c_void_p),
        ("pVertexInputState", ctypes.c_void_p),
        ("pInputAssemblyState", ctypes.c_void_p),
        ("pTessellationState", ctypes.c_void_p),
        ("pViewportState", ctypes.c_void_p),
        ("pRasterizationState", ctypes.c_void_p),
        ("pMultisampleState", ctypes.c_void_p),
        ("pDepthStencilState", ctypes.c_void_p),
        ("pColorBlendState", ctypes.c_void_p),
        ("pDynamicState", ctypes.c_void_p),
        ("layout", ctypes.c_uint64),
        ("renderPass", ctypes.c_uint64),
        ("subpass", ctypes.c_uint32),
        ("basePipelineHandle", ctypes.c_uint64),
        ("basePipelineIndex", ctypes.c_int32),
    )
class InstanceCreateInfo(Structure):
    TYPE = 1
    LENGTHS = (("ppEnabledLayerNames", "enabledLayerCount"), ("ppEnabledExtensionNames", "enabledExtensionCount"))
    _fields_ = (
        ("sType", ctypes.c_uint32),
        ("pNext", ctypes.c_void_p),
        ("flags", ctypes.c_uint32),
        ("pApplicationInfo", ctypes.c_void_p),
        ("enabledLayerCount", ctypes.c_uint32),
        ("ppEnabledLayerNames", ctypes.c_void_p),
        ("enabledExtensionCount", ctypes.c_uint32),
        ("ppEnabledExtensionNames", ctypes.c_void_p),
    )
class MutableDescriptorTypeCreateInfoEXT(Structure):
    TYPE = 1000351002
    LENGTHS = (("pMutableDescriptorTypeLists", "mutableDescriptorTypeListCount"),)
    _fields_ = (
        ("sType", ctypes.c_uint32),
        ("pNext", ctypes.c_void_p),
        ("mutableDescriptorTypeListCount", ctypes.c_uint32),
        ("pMutableDescriptorTypeLists", ctypes.c_void_p),
    )
class MutableDescriptorTypeListEXT(Structure):
    LENGTHS = (("pDescriptorTypes", "descriptorTypeCount"),)
    _fields_ = (
        ("descriptorTypeCount", ctypes.c_uint32),
        ("pDescriptorTypes", ctypes.c_void_p),
    )
class ConformanceVersion(Structure):
    _fields_ = (
        ("major", ctypes.c_uint8),
        ("minor", ctypes.c_uint8),
        ("subminor", ctypes.c_uint8),
        ("patch", ctypes.c_uint8),
    )
class PhysicalDeviceDriverProperties(Structure):
    TYPE = 1000196000
    _fields_ = (
        ("sType", ctypes.c_uint32),
        ("pNext", ctypes.c_void_p),
        ("driverID", ctypes.c_uint32),
        ("driverName", ctypes.c_char * 256),
        ("driverInfo", ctypes.c_char * 256),
        ("conformanceVersion", ConformanceVersion),
    )
class PhysicalDeviceFeatures(Structure):
    _fields_ = (
        ("robustBufferAccess", ctypes.c_uint32),
        ("fullDrawIndexUint32", ctypes.c_uint32),
        ("imageCubeArray", ctypes.c_uint32),
        ("independentBlend", ctypes.c_uint32),
        ("geometryShader", ctypes.c_uint32),
        ("tessellationShader", ctypes.c_uint32),
        ("sampleRateShading", ctypes.c_uint32),
        ("dualSrcBlend", ctypes.c_uint32),
        ("logicOp", ctypes.c_uint32),
        ("multiDrawIndirect", ctypes.c_uint32),
        ("drawIndirectFirstInstance", ctypes.c_uint32),
        ("depthClamp", ctypes.c_uint32),
        ("depthBiasClamp", ctypes.c_uint32),
        ("fillModeNonSolid", ctypes.c_uint32),
        ("depthBounds", ctypes.c_uint32),
        ("wideLines", ctypes.c_uint32),
        ("largePoints", ctypes.c_uint32),
        ("alphaToOne", ctypes.c_uint32),
        ("multiViewport", ctypes.c_uint32),
        ("samplerAnisotropy", ctypes.c_uint32),
        ("textureCompressionETC2", ctypes.c_uint32),
        ("textureCompressionASTC_LDR", ctypes.c_uint32),
        ("textureCompressionBC", ctypes.c_uint32),
        ("occlusionQueryPrecise", ctypes.c_uint32),
        ("pipelineStatisticsQuery", ctypes.c_uint32),
        ("vertexPipelineStoresAndAtomics", ctypes.c_uint32),
        ("fragmentStoresAndAtomics", ctypes.c_uint32),
        ("shaderTessellationAndGeometryPointSize", ctypes.c_uint32),
        ("shaderImageGatherExtended", ctypes.c_uint32),
        ("shaderStorageImageExtendedFormats", ctypes.c_uint32),
        ("shaderStorageImageMultisample", ctypes.c_uint32),
        ("shaderStorageImageReadWithoutFormat", ctypes.c_uint32),
        ("shaderStorageImageWriteWithoutFormat", ctypes.c_uint32),
        ("shaderUniformBufferArrayDynamicIndexing", ctypes.c_uint32),
        ("shaderSampledImageArrayDynamicIndexing", ctypes.c_uint32),
        ("shaderStorageBufferArrayDynamicIndexing", ctypes.c_uint32),
        ("shaderStorageImageArrayDynamicIndexing", ctypes.c_uint32),
        ("shaderClipDistance", ctypes.c_uint32),
        ("shaderCullDistance", ctypes.c_uint32),
        ("shaderFloat64", ctypes.c_uint32),
        ("shaderInt64", ctypes.c_uint32),
        ("shaderInt16", ctypes.c_uint32),
        ("shaderResourceResidency", ctypes.c_uint32),
        ("shaderResourceMinLod", ctypes.c_uint32),
        ("sparseBinding", ctypes.c_uint32),
        ("sparseResidencyBuffer", ctypes.c_uint32),
        ("sparseResidencyImage2D", ctypes.c_uint32),
        ("sparseResidencyImage3D", ctypes.c_uint32),
        ("sparseResidency2Samples", ctypes.c_uint32),
        ("sparseResidency4Samples", ctypes.c_uint32),
        ("sparseResidency8Samples", ctypes.c_uint32),
        ("sparseResidency16Samples", ctypes.c_uint32),
        ("sparseResidencyAliased", ctypes.c_uint32),
        ("variableMultisampleRate", ctypes.c_uint32),
        ("inheritedQueries", ctypes.c_uint32),
    )
class PhysicalDeviceFeatures2(Structure):
    TYPE = 1000059000
    _fields_ = (
        ("sType", ctypes.c_uint32),
        ("pNext", ctypes.c_void_p),
        ("features", PhysicalDeviceFeatures),
    )
class PhysicalDeviceLimits(Structure):
    _fields_ = (
        ("maxImageDimension1D", ctypes.c_uint32),
        ("maxImageDimension2D", ctypes.c_uint32),
        ("maxImageDimension3D", ctypes.c_uint32),
        ("maxImageDimensionCube", ctypes.c_uint32),
        ("maxImageArrayLayers", ctypes.c_uint32),
        ("maxTexelBufferElements", ctypes.c_uint32),
        ("maxUniformBufferRange", ctypes.c_uint32),
        ("maxStorageBufferRange", ctypes.c_uint32),
        ("maxPushConstantsSize", ctypes.c_uint32),
        ("maxMemoryAllocationCount", ctypes.c_uint32),
        ("maxSamplerAllocationCount", ctypes.c_uint32),
        ("bufferImageGranularity", ctypes.c_uint64),
        ("sparseAddressSpaceSize", ctypes.c_uint64),
        ("maxBoundDescriptorSets", ctypes.c_uint32),
        ("maxPerStageDescriptorSamplers", ctypes.c_uint32),
        ("maxPerStageDescriptorUniformBuffers", ctypes.c_uint32),
        ("maxPerStageDescriptorStorageBuffers", ctypes.c_uint32),
        ("maxPerStageDescriptorSampledImages", ctypes.c_uint32),
        ("maxPerStageDescriptorStorageImages", ctypes.c_uint32),
        ("maxPerStageDescriptorInputAttachments", ctypes.c_uint32),
        ("maxPerStageResources", ctypes.c_uint32),
        ("maxDescriptorSetSamplers", ctypes.c_uint32),
        ("maxDescriptorSetUniformBuffers", ctypes.c_uint32),
        ("maxDescriptorSetUniformBuffersDynamic", ctypes.c_uint32),
        ("maxDescriptorSetStorageBuffers", ctypes.c_uint32),
        ("maxDescriptorSetStorageBuffersDynamic", ctypes.c_uint32),
        ("maxDescriptorSetSampledImages", ctypes.c_uint32),
        ("maxDescriptorSetStorageImages", ctypes.c_uint32),
        ("maxDescriptorSetInputAttachments", ctypes.c_uint32),
        ("maxVertexInputAttributes", ctypes.c_uint32),
        ("maxVertexInputBindings", ctypes.c_uint32),
        ("maxVertexInputAttributeOffset", ctypes.c_uint32),
        ("maxVertexInputBindingStride", ctypes.c_uint32),
        ("maxVertexOutputComponents", ctypes.c_uint32),
        ("maxTessellationGenerationLevel", ctypes.c_uint32),
        ("maxTessellationPatchSize", ctypes.c_uint32),
        ("maxTessellationControlPerVertexInputComponents", ctypes.c_uint32),
        ("maxTessellationControlPerVertexOutputComponents", ctypes.c_uint32),
        ("maxTessellationControlPerPatchOutputComponents", ctypes.c_uint32),
        ("maxTessellationControlTotalOutputComponents", ctypes.c_uint32),
        ("maxTessellationEvaluationInputComponents", ctypes.c_uint32),
        ("maxTessellationEvaluationOutputComponents", ctypes.c_uint32),
        ("maxGeometryShaderInvocations", ctypes.c_uint32),
        ("maxGeometryInputComponents", ctypes.c_uint32),
        ("maxGeometryOutputComponents", ctypes.c_uint32),
        ("maxGeometryOutputVertices", ctypes.c_uint32),
        ("maxGeometryTotalOutputComponents", ctypes.c_uint32),
        ("maxFragmentInputComponents", ctypes.c_uint32),
        ("maxFragmentOutputAttachments", ctypes.c_uint32),
        ("maxFragmentDualSrcAttachments", ctypes.c_uint32),
        ("maxFragmentCombinedOutputResources", ctypes.c_uint32),
        ("maxComputeSharedMemorySize", ctypes.c_uint32),
        ("maxComputeWorkGroupCount", ctypes.c_uint32 * 3),
        ("maxComputeWorkGroupInvocations", ctypes.c_uint32),
        ("maxComputeWorkGroupSize", ctypes.c_uint32 * 3),
        ("subPixelPrecisionBits", ctypes.c_uint32),
        ("subTexelPrecisionBits", ctypes.c_uint32),
        ("mipmapPrecisionBits", ctypes.c_uint32),
        ("maxDrawIndexedIndexValue", ctypes.c_uint32),
        ("maxDrawIndirectCount", ctypes.c_uint32),
        ("maxSamplerLodBias", ctypes.c_float),
        ("maxSamplerAnisotropy", ctypes.c_float),
        ("maxViewports", ctypes.c_uint32),
        ("maxViewportDimensions", ctypes.c_uint32 * 2),
        ("viewportBoundsRange", ctypes.c_float * 2),
        ("viewportSubPixelBits", ctypes.c_uint32),
        ("minMemoryMapAlignment", ctypes.c_size_t),
        ("minTexelBufferOffsetAlignment", ctypes.c_uint64),
        ("minUniformBufferOffsetAlignment", ctypes.c_uint64),
        ("minStorageBufferOffsetAlignment", ctypes.c_uint64),
        ("minTexelOffset", ctypes.c_int32),
        ("maxTexelOffset", ctypes.c_uint32),
        ("minTexelGatherOffset", ctypes.c_int32),
        ("maxTexelGatherOffset", ctypes.c_uint32),
        ("minInterpolationOffset", ctypes.c_float),
        ("maxInterpolationOffset", ctypes.c_float),
        ("subPixelInterpolationOffsetBits", ctypes.c_uint32),
        ("maxFramebufferWidth", ctypes.c_uint32),
        ("maxFramebufferHeight", ctypes.c_uint32),
        ("maxFramebufferLayers", ctypes.c_uint32),
        ("framebufferColorSampleCounts", ctypes.c_uint32),
        ("framebufferDepthSampleCounts", ctypes.c_uint32),
        ("framebufferStencilSampleCounts", ctypes.c_uint32),
        ("framebufferNoAttachmentsSampleCounts", ctypes.c_uint32),
        ("maxColorAttachments", ctypes.c_uint32),
        ("sampledImageColorSampleCounts", ctypes.c_uint32),
        ("sampledImageIntegerSampleCounts", ctypes.c_uint32),
        ("sampledImageDepthSampleCounts", ctypes.c_uint32),
        ("sampledImageStencilSampleCounts", ctypes.c_uint32),
        ("storageImageSampleCounts", ctypes.c_uint32),
        ("maxSampleMaskWords", ctypes.c_uint32),
        ("timestampComputeAndGraphics", ctypes.c_uint32),
        ("timestampPeriod", ctypes.c_float),
        ("maxClipDistances", ctypes.c_uint32),
        ("maxCullDistances", ctypes.c_uint32),
        ("maxCombinedClipAndCullDistances", ctypes.c_uint32),
        ("discreteQueuePriorities", ctypes.c_uint32),
        ("pointSizeRange", ctypes.c_float * 2),
        ("lineWidthRange", ctypes.c_float * 2),
        ("pointSizeGranularity", ctypes.c_float),
        ("lineWidthGranularity", ctypes.c_float),
        ("strictLines", ctypes.c_uint32),
        ("standardSampleLocations", ctypes.c_uint32),
        ("optimalBufferCopyOffsetAlignment", ctypes.c_uint64),
        ("optimalBufferCopyRowPitchAlignment", ctypes.c_uint64),
        ("nonCoherentAtomSize", ctypes.c_uint64),
    )
class PhysicalDeviceSparseProperties(Structure):
    _fields_ = (
        ("residencyStandard2DBlockShape", ctypes.c_uint32),
        ("residencyStandard2DMultisampleBlockShape", ctypes.c_uint32),
        ("residencyStandard3DBlockShape", ctypes.c_uint32),
        ("residencyAlignedMipSize", ctypes.c_uint32),
        ("residencyNonResidentStrict", ctypes.c_uint32),
    )
class PhysicalDeviceProperties(Structure):
    _fields_ = (
        ("apiVersion", ctypes.c_uint32),
        ("driverVersion", ctypes.c_uint32),
        ("vendorID", ctypes.c_uint32),
        ("deviceID", ctypes.c_uint32),
        ("deviceType", ctypes.c_uint32),
        ("deviceName", ctypes.c_char * 256),
        ("pipelineCacheUUID", ctypes.c_uint8 * 16),
        ("limits", PhysicalDeviceLimits),
        ("sparseProperties", PhysicalDeviceSparseProperties),
    )
class PhysicalDeviceProperties2(Structure):
    TYPE = 1000059001
    _fields_ = (
        ("sType", ctypes.c_uint32),
        ("pNext", ctypes.c_void_p),
        ("properties", PhysicalDeviceProperties),
    )
class PhysicalDeviceSubgroupSizeControlProperties(Structure):
    TYPE = 1000225000
    _fields_ = (
        ("sType", ctypes.c_uint32),
        ("pNext", ctypes.c_void_p),
        ("minSubgroupSize", ctypes.c_uint32),
        ("maxSubgroupSize", ctypes.c_uint32),
        ("maxComputeWorkgroupSubgroups", ctypes.c_uint32),
        ("requiredSubgroupSizeStages", ctypes.c_uint32),
    )
class PipelineColorBlendAttachmentState(Structure):
    _fields_ = (
        ("blendEnable", ctypes.c_uint32),
        ("srcColorBlendFactor", ctypes.c_uint32),
        ("dstColorBlendFactor", ctypes.c_uint32),
        ("colorBlendOp", ctypes.c_uint32),
        ("srcAlphaBlendFactor", ctypes.c_uint32),
        ("dstAlphaBlendFactor", ctypes.c_uint32),
        ("alphaBlendOp", ctypes.c_uint32),
        ("colorWriteMask", ctypes.c_uint32),
    )
class PipelineColorBlendStateCreateInfo(Structure):
    TYPE = 26
    LENGTHS = (("pAttachments", "attachmentCount"),)
    _fields_ = (
        ("sType", ctypes.c_uint32),
        ("pNext", ctypes.c_void_p),
        ("flags", ctypes.c_uint32),
        ("logicOpEnable", ctypes.c_uint32),
        ("logicOp", ctypes.c_uint32),
        ("attachmentCount", ctypes.c_uint32),
        ("pAttachments", ctypes.c_void_p),
        ("blendConstants", ctypes.c_float * 4),
    )
class StencilOpState(Structure):
    _fields_ = (
        ("failOp", ctypes.c_uint32),
        ("passOp", ctypes.c_uint32),
        ("depthFailOp", ctypes.c_uint32),
        ("compareOp", ctypes.c_uint32),
        ("compareMask", ctypes.c_uint32),
        ("writeMask", ctypes.c_uint32),
        ("reference", ctypes.c_uint32),
    )
class PipelineDepthStencilStateCreateInfo(Structure):
    TYPE = 25
    _fields_ = (
        ("sType", ctypes.c_uint32),
        ("pNext", ctypes.c_void_p),
        ("flags", ctypes.c_uint32),
        ("depthTestEnable", ctypes.c_uint32),
        ("depthWriteEnable", ctypes.c_uint32),
        ("depthCompareOp", ctypes.c_uint32),
        ("depthBoundsTestEnable", ctypes.c_uint32),
        ("stencilTestEnable", ctypes.c_uint32),
        ("front", StencilOpState),
        ("back", StencilOpState),
        ("minDepthBounds", ctypes.c_float),
        ("maxDepthBounds", ctypes.c_float),
    )
class PipelineDynamicStateCreateInfo(Structure):
    TYPE = 27
    LENGTHS = (("pDynamicStates", "dynamicStateCount"),)
    _fields_ = (
        ("sType", ctypes.c_uint32),
        ("pNext", ctypes.c_void_p),
        ("flags", ctypes.c_uint32),
        ("dynamicStateCount", ctypes.c_uint32),
        ("pDynamicStates", ctypes.c_void_p),
    )
class PipelineExecutableInfoKHR(Structure):
    TYPE = 1000269003
    _fields_ = (
        ("sType", ctypes.c_uint32),
        ("pNext", ctypes.c_void_p),
        ("pipeline", ctypes.c_uint64),
        ("executableIndex", ctypes.c_uint32),
    )
class PipelineExecutableInternalRepresentationKHR(Structure):
    TYPE = 1000269005
    LENGTHS = (("pData", "dataSize"),)
    _fields_ = (
        ("sType", ctypes.c_uint32),
        ("pNext", ctypes.c_void_p),
        ("name", ctypes.c_char * 256),
        ("description", ctypes.c_char * 256),
        ("isText", ctypes.c_uint32),
        ("dataSize", ctypes.c_size_t),
        ("pData", ctypes.c_void_p),
    )
class PipelineExecutablePropertiesKHR(Structure):
    TYPE = 1000269002
    _fields_ = (
        ("sType", ctypes.c_uint32),
        ("pNext", ctypes.c_void_p),
        ("stages", ctypes.c_uint32),
        ("name", ctypes.c_char * 256),
        ("description", ctypes.c_char * 256),
        ("subgroupSize", ctypes.c_uint32),
    )
class PipelineExecutableStatisticValueKHR(ctypes.Union):
    _fields_ = (
        ("b32", ctypes.c_uint32),
        ("i64", ctypes.c_int64),
        ("u64", ctypes.c_uint64),
        ("f64", ctypes.c_double),
    )
class PipelineExecutableStatisticKHR(Structure):
    TYPE = 1000269004
    _fields_ = (
        ("sType", ctypes.c_uint32),
        ("pNext", ctypes.c_void_p),
        ("name", ctypes.c_char * 256),
        ("description", ctypes.c_char * 256),
        ("format", ctypes.c_uint32),
        ("value", PipelineExecutableStatisticValueKHR),
    )
class PipelineInfoKHR(Structure):
    TYPE = 1000269001
    _fields_ = (
        ("sType", ctypes.c_uint32),
        ("pNext", ctypes.c_void_p),
        ("pipeline", ctypes.c_uint64),
    )
class PipelineInputAssemblyStateCreateInfo(Structure):
    TYPE = 20
    _fields_ = (
        ("sType", ctypes.c_uint32),
        ("pNext", ctypes.c_void_p),
        ("flags", ctypes.c_uint32),
        ("topology", ctypes.c_uint32),
        ("primitiveRestartEnable", ctypes.c_uint32),
    )
class PipelineLayoutCreateInfo(Structure):
    TYPE = 30
    LENGTHS = (("pSetLayouts", "setLayoutCount"), ("pPushConstantRanges", "pushConstantRangeCount"))
    _fields_ = (
        ("sType", ctypes.c_uint32),
        ("pNext", ctypes.c_void_p),
        ("flags", ctypes.c_uint32),
        ("setLayoutCount", ctypes.c_uint32),
        ("pSetLayouts", ctypes.c_void_p),
        ("pushConstantRangeCount", ctypes.c_uint32),
        ("pPushConstantRanges", ctypes.c_void_p),
    )
class PipelineMultisampleStateCreateInfo(Structure):
    TYPE = 24
    _fields_ = (
        ("sType", ctypes.c_uint32),
        ("pNext", ctypes.c_void_p),
        ("flags", ctypes.c_uint32),
        ("rasterizationSamples", ctypes.c_uint32),
        ("sampleShadingEnable", ctypes.c_uint32),
        ("minSampleShading", ctypes.c_float),
        ("pSampleMask", ctypes.c_void_p),
        ("alphaToCoverageEnable", ctypes.c_uint32),
        ("alphaToOneEnable", ctypes.c_uint32),
    )
class PipelineRasterizationStateCreateInfo(Structure):
    TYPE = 23
    _fields_ = (
        ("sType", ctypes.c_uint32),
        ("pNext", ctypes.c_void_p),
        ("flags", ctypes.c_uint32),
        ("depthClampEnable", ctypes.c_uint32),
        ("rasterizerDiscardEnable", ctypes.c_uint32),
        ("polygonMode", ctypes.c_uint32),
        ("cullMode", ctypes.c_uint32),
        ("frontFace", ctypes.c_uint32),
        ("depthBiasEnable", ctypes.c_uint32),
        ("depthBiasConstantFactor", ctypes.c_float),
        ("depthBiasClamp", ctypes.c_float),
        ("depthBiasSlopeFactor", ctypes.c_float),
        ("lineWidth", ctypes.c_float),
    )
class PipelineShaderStageRequiredSubgroupSizeCreateInfo(Structure):
    TYPE = 1000225001
    _fields_ = (
        ("sType", ctypes.c_uint32),
        ("pNext", ctypes.c_void_p),
        ("requiredSubgroupSize", ctypes.c_uint32),
    )
class PipelineTessellationStateCreateInfo(Structure):
    TYPE = 21
    _fields_ = (
        ("sType", ctypes.c_uint32),
        ("pNext", ctypes.c_void_p),
        ("flags", ctypes.c_uint32),
        ("patchControlPoints", ctypes.c_uint32),
    )
class PipelineVertexInputStateCreateInfo(Structure):
    TYPE = 19
    LENGTHS = (("pVertexBindingDescriptions", "vertexBindingDescriptionCount"), ("pVertexAttributeDescriptions", "vertexAttributeDescriptionCount"))
    _fields_ = (
        ("sType", ctypes.c_uint32),
        ("pNext", ctypes.c_void_p),
        ("flags", ctypes.c_uint32),
        ("vertexBindingDescriptionCount", ctypes.c_uint32),
        ("pVertexBindingDescriptions", ctypes.c_void_p),
        ("vertexAttributeDescriptionCount", ctypes.c_uint32),
        ("pVertexAttributeDescriptions", ctypes.c_void_p),
    )
class PipelineViewportStateCreateInfo(Structure):
    TYPE = 22
    LENGTHS = (("pViewports", "viewportCount"), ("pScissors", "scissorCount"))
    _fields_ = (
        ("sType", ctypes.c_uint32),
        ("pNext", ctypes.c_void_p),
        ("flags", ctypes.c_uint32),
        ("viewportCount", ctypes.c_uint32),
        ("pViewports", ctypes.c_void_p),
        ("scissorCount", ctypes.c_uint32),
        ("pScissors", ctypes.c_void_p),
    )
class PushConstantRange(Structure):
    _fields_ = (
        ("stageFlags", ctypes.c_uint32),
        ("offset", ctypes.c_uint32),
        ("size", ctypes.c_uint32),
    )
class RayTracingPipelineCreateInfoKHR(Structure):
    TYPE = 1000150015
    LENGTHS = (("pStages", "stageCount"), ("pGroups", "groupCount"))
    _fields_ = (
        ("sType", ctypes.c_uint32),
        ("pNext", ctypes.c_void_p),
        ("flags", ctypes.c_uint32),
        ("stageCount", ctypes.c_uint32),
        ("pStages", ctypes.c_void_p),
        ("groupCount", ctypes.c_uint32),
        ("pGroups", ctypes.c_void_p),
        ("maxPipelineRayRecursionDepth", ctypes.c_uint32),
        ("pLibraryInfo", ctypes.c_void_p),
        ("pLibraryInterface", ctypes.c_void_p),
        ("pDynamicState", ctypes.c_void_p),
        ("layout", ctypes.c_uint64),
        ("basePipelineHandle", ctypes.c_uint64),
        ("basePipelineIndex", ctypes.c_int32),
    )
class RayTracingShaderGroupCreateInfoKHR(Structure):
    TYPE = 1000150016
    _fields_ = (
        ("sType", ctypes.c_uint32),
        ("pNext", ctypes.c_void_p),
        ("type", ctypes.c_uint32),
        ("generalShader", ctypes.c_uint32),
        ("closestHitShader", ctypes.c_uint32),
        ("anyHitShader", ctypes.c_uint32),
        ("intersectionShader", ctypes.c_uint32),
        ("pShaderGroupCaptureReplayHandle", ctypes.c_void_p),
    )
class RenderPassCreateInfo(Structure):
    TYPE = 38
    LENGTHS = (("pAttachments", "attachmentCount"), ("pSubpasses", "subpassCount"), ("pDependencies", "dependencyCount"))
    _fields_ = (
        ("sType", ctypes.c_uint32),
        ("pNext", ctypes.c_void_p),
        ("flags", ctypes.c_uint32),
        ("attachmentCount", ctypes.c_uint32),
        ("pAttachments", ctypes.c_void_p),
        ("subpassCount", ctypes.c_uint32),
        ("pSubpasses", ctypes.c_void_p),
        ("dependencyCount", ctypes.c_uint32),
        ("pDependencies", ctypes.c_void_p),
    )
class SamplerCreateInfo(Structure):
    TYPE = 31
    _fields_ = (
        ("sType", ctypes.c_uint32),
        ("pNext", ctypes.c_void_p),
        ("flags", ctypes.c_uint32),
        ("magFilter", ctypes.c_uint32),
        ("minFilter", ctypes.c_uint32),
        ("mipmapMode", ctypes.c_uint32),
        ("addressModeU", ctypes.c_uint32),
        ("addressModeV", ctypes.c_uint32),
        ("addressModeW", ctypes.c_uint32),
        ("mipLodBias", ctypes.c_float),
        ("anisotropyEnable", ctypes.c_uint32),
        ("maxAnisotropy", ctypes.c_float),
        ("compareEnable", ctypes.c_uint32),
        ("compareOp", ctypes.c_uint32),
        ("minLod", ctypes.c_float),
        ("maxLod", ctypes.c_float),
        ("borderColor", ctypes.c_uint32),
        ("unnormalizedCoordinates", ctypes.c_uint32),
    )
class SamplerReductionModeCreateInfo(Structure):
    TYPE = 1000130001
    _fields_ = (
        ("sType", ctypes.c_uint32),
        ("pNext", ctypes.c_void_p),
        ("reductionMode", ctypes.c_uint32),
    )
class ShaderModuleCreateInfo(Structure):
    TYPE = 16
    _fields_ = (
        ("sType", ctypes.c_uint32),
        ("pNext", ctypes.c_void_p),
        ("flags", ctypes.c_uint32),
        ("codeSize", ctypes.c_size_t),
        ("pCode", ctypes.c_void_p),
    )
class SpecializationInfo(Structure):
    LENGTHS = (("pMapEntries", "mapEntryCount"), ("pData", "dataSize"))
    _fields_ = (
        ("mapEntryCount", ctypes.c_uint32),
        ("pMapEntries", ctypes.c_void_p),
        ("dataSize", ctypes.c_size_t),
        ("pData", ctypes.c_void_p),
    )
class SpecializationMapEntry(Structure):
    _fields_ = (
        ("constantID", ctypes.c_uint32),
        ("offset", ctypes.c_uint32),
        ("size", ctypes.c_size_t),
    )
class SubpassDescription(Structure):
    LENGTHS = (("pInputAttachments", "inputAttachmentCount"), ("pColorAttachments", "colorAttachmentCount"), ("pResolveAttachments", "colorAttachmentCount"), ("pPreserveAttachments", "preserveAttachmentCount"))
    _fields_ = (
        ("flags", ctypes.c_uint32),
        ("pipelineBindPoint", ctypes.c_uint32),
        ("inputAttachmentCount", ctypes.c_uint32),
        ("pInputAttachments", ctypes.c_void_p),
        ("colorAttachmentCount", ctypes.c_uint32),
        ("pColorAttachments", ctypes.c_void_p),
        ("pResolveAttachments", ctypes.c_void_p),
        ("pDepthStencilAttachment", ctypes.c_void_p),
        ("preserveAttachmentCount", ctypes.c_uint32),
        ("pPreserveAttachments", ctypes.c_void_p),
    )
class VertexInputAttributeDescription(Structure):
    _fields_ = (
        ("location", ctypes.c_uint32),
        ("binding", ctypes.c_uint32),
        ("format", ctypes.c_uint32),
        ("offset", ctypes.c_uint32),
    )
class VertexInputBindingDescription(Structure):
    _fields_ = (
        ("binding", ctypes.c_uint32),
        ("stride", ctypes.c_uint32),
        ("inputRate", ctypes.c_uint32),
    )
FORMATS = {
    "R16_UINT": 74,
    "R16_SINT": 75,
    "R16_SFLOAT": 76,
    "R16G16_UINT": 81,
    "R16G16_SINT": 82,
    "R16G16_SFLOAT": 83,
    "R16G16B16_UINT": 88,
    "R16G16B16_SINT": 89,
    "R16G16B16_SFLOAT": 90,
    "R16G16B16A16_UINT": 95,
    "R16G16B16A16_SINT": 96,
    "R16G16B16A16_SFLOAT": 97,
    "R32_UINT": 98,
    "R32_SINT": 99,
    "R32_SFLOAT": 100,
    "R32G32_UINT": 101,
    "R32G32_SINT": 102,
    "R32G32_SFLOAT": 103,
    "R32G32B32_UINT": 104,
    "R32G32B32_SINT": 105,
    "R32G32B32_SFLOAT": 106,
    "R32G32B32A32_UINT": 107,
    "R32G32B32A32_SINT": 108,
    "R32G32B32A32_SFLOAT": 109,
    "R64_UINT": 110,
    "R64_SINT": 111,
    "R64_SFLOAT": 112,
    "R64G64_UINT": 113,
    "R64G64_SINT": 114,
    "R64G64_SFLOAT": 115,
    "R64G64B64_UINT": 116,
    "R64G64B64_SINT": 117,
    "R64G64B64_SFLOAT": 118,
    "R64G64B64A64_UINT": 119,
    "R64G64B64A64_SINT": 120,
    "R64G64B64A64_SFLOAT": 121,
}
# Each place is a structure"s type, an index among how many booleans, and the version or extension.
FEATURES: dict[str, tuple[tuple[int, int, int, str], ...]] = {
    "accelerationStructure": ((1000150013, 0, 5, "VK_KHR_acceleration_structure"),),
    "attachmentFragmentShadingRate": ((1000226003, 2, 3, "VK_KHR_fragment_shading_rate"),),
    "bufferDeviceAddress": ((51, 38, 47, "1.2"), (1000257000, 0, 3, "1.2"), (1000244000, 0, 3, "VK_EXT_buffer_device_address"), (1000257000, 0, 3, "VK_KHR_buffer_device_address")),
    "clusterAccelerationStructure": ((1000569000, 0, 1, "VK_NV_cluster_acceleration_structure"),),
    "clustercullingShader": ((1000404000, 0, 2, "VK_HUAWEI_cluster_culling_shader"),),
    "computeDerivativeGroupLinear": ((1000201000, 1, 2, "VK_NV_compute_shader_derivatives"), (1000201000, 1, 2, "VK_KHR_compute_shader_derivatives")),
    "computeDerivativeGroupQuads": ((1000201000, 0, 2, "VK_NV_compute_shader_derivatives"), (1000201000, 0, 2, "VK_KHR_compute_shader_derivatives")),
    "cooperativeMatrix": ((1000249000, 0, 2, "VK_NV_cooperative_matrix"), (1000506000, 0, 2, "VK_KHR_cooperative_matrix")),
    "cooperativeMatrixBlockLoads": ((1000593000, 6, 7, "VK_NV_cooperative_matrix2"),),
    "cooperativeMatrixConversions": ((1000593000, 3, 7, "VK_NV_cooperative_matrix2"),),
    "cooperativeMatrixPerElementOperations": ((1000593000, 4, 7, "VK_NV_cooperative_matrix2"),),
    "cooperativeMatrixReductions": ((1000593000, 2, 7, "VK_NV_cooperative_matrix2"),),
    "cooperativeMatrixTensorAddressing": ((1000593000, 5, 7, "VK_NV_cooperative_matrix2"),),
    "cooperativeVector": ((1000491000, 0, 2, "VK_NV_cooperative_vector"),),
    "cooperativeVectorTraining": ((1000491000, 1, 2, "VK_NV_cooperative_vector"),),
    "dataGraph": ((1000507006, 0, 5, "VK_ARM_data_graph"),),
    "descriptorBindingAccelerationStructureUpdateAfterBind": ((1000150013, 4, 5, "VK_KHR_acceleration_structure"),),
    "descriptorBindingPartiallyBound": ((51, 27, 47, "1.2"), (1000161001, 17, 20, "1.2"), (1000161001, 17, 20, "VK_EXT_descriptor_indexing")),
    "descriptorBindingSampledImageUpdateAfterBind": ((51, 21, 47, "1.2"), (1000161001, 11, 20, "1.2"), (1000161001, 11, 20, "VK_EXT_descriptor_indexing")),
    "descriptorBindingStorageBufferUpdateAfterBind": ((51, 23, 47, "1.2"), (1000161001, 13, 20, "1.2"), (1000161001, 13, 20, "VK_EXT_descriptor_indexing")),
    "descriptorBindingStorageImageUpdateAfterBind": ((51, 22, 47, "1.2"), (1000161001, 12, 20, "1.2"), (1000161001, 12, 20, "VK_EXT_descriptor_indexing")),
    "descriptorBindingStorageTexelBufferUpdateAfterBind": ((51, 25, 47, "1.2"), (1000161001, 15, 20, "1.2"), (1000161001, 15, 20, "VK_EXT_descriptor_indexing")),
    "descriptorBindingUniformBufferUpdateAfterBind": ((51, 20, 47, "1.2"), (1000161001, 10, 20, "1.2"), (1000161001, 10, 20, "VK_EXT_descriptor_indexing")),
    "descriptorBindingUniformTexelBufferUpdateAfterBind": ((51, 24, 47, "1.2"), (1000161001, 14, 20, "1.2"), (1000161001, 14, 20, "VK_EXT_descriptor_indexing")),
    "descriptorBindingVariableDescriptorCount": ((51, 28, 47, "1.2"), (1000161001, 18, 20, "1.2"), (1000161001, 18, 20, "VK_EXT_descriptor_indexing")),
    "descriptorHeap": ((1000135009, 0, 2, "VK_EXT_descriptor_heap"),),
    "dualSrcBlend": ((1000059000, 7, 55, "1.0"),),
    "fragmentDensityMap": ((1000218000, 0, 3, "VK_EXT_fragment_density_map"),),
    "fragmentShaderBarycentric": ((1000203000, 0, 1, "VK_NV_fragment_shader_barycentric"), (1000203000, 0, 1, "VK_KHR_fragment_shader_barycentric")),
    "fragmentShaderPixelInterlock": ((1000251000, 1, 3, "VK_EXT_fragment_shader_interlock"),),
    "fragmentShaderSampleInterlock": ((1000251000, 0, 3, "VK_EXT_fragment_shader_interlock"),),
    "fragmentShaderShadingRateInterlock": ((1000251000, 2, 3, "VK_EXT_fragment_shader_interlock"),),
    "fragmentStoresAndAtomics": ((1000059000, 26, 55, "1.0"),),
    "geometryShader": ((1000059000, 4, 55, "1.0"),),
    "geometryStreams": ((1000028000, 1, 2, "VK_EXT_transform_feedback"),),
    "imageCubeArray": ((1000059000, 2, 55, "1.0"),),
    "imageFootprint": ((1000204000, 0, 1, "VK_NV_shader_image_footprint"),),
    "linearSweptSpheres": ((1000429008, 1, 2, "VK_NV_ray_tracing_linear_swept_spheres"),),
    "longVector": ((1000635000, 0, 1, "VK_EXT_shader_long_vector"),),
    "maintenance4": ((53, 14, 15, "1.3"), (1000413000, 0, 1, "1.3"), (1000413000, 0, 1, "VK_KHR_maintenance4")),
    "meshShader": ((1000328000, 1, 5, "VK_EXT_mesh_shader"),),
    "multiViewport": ((1000059000, 18, 55, "1.0"),),
    "multiview": ((49, 4, 12, "1.2"), (1000053001, 0, 3, "1.1"), (1000053001, 0, 3, "VK_KHR_multiview")),
    "multiviewGeometryShader": ((49, 5, 12, "1.2"), (1000053001, 1, 3, "1.1"), (1000053001, 1, 3, "VK_KHR_multiview")),
    "multiviewMeshShader": ((1000328000, 2, 5, "VK_EXT_mesh_shader"),),
    "multiviewTessellationShader": ((49, 6, 12, "1.2"), (1000053001, 2, 3, "1.1"), (1000053001, 2, 3, "VK_KHR_multiview")),
    "mutableDescriptorType": ((1000351000, 0, 1, "VK_VALVE_mutable_descriptor_type"), (1000351000, 0, 1, "VK_EXT_mutable_descriptor_type")),
    "pipelineExecutableInfo": ((1000269000, 0, 1, "VK_KHR_pipeline_executable_properties"),),
    "pipelineFragmentShadingRate": ((1000226003, 0, 3, "VK_KHR_fragment_shading_rate"),),
    "primitiveFragmentShadingRate": ((1000226003, 1, 3, "VK_KHR_fragment_shading_rate"),),
    "primitiveFragmentShadingRateMeshShader": ((1000328000, 3, 5, "VK_EXT_mesh_shader"),),
    "pushConstantBank": ((1000580001, 0, 1, "VK_NV_push_constant_bank"),),
    "rayQuery": ((1000348013, 0, 1, "VK_KHR_ray_query"),),
    "rayTracingMaintenance1": ((1000386000, 0, 2, "VK_KHR_ray_tracing_maintenance1"),),
    "rayTracingMotionBlur": ((1000327001, 0, 2, "VK_NV_ray_tracing_motion_blur"),),
    "rayTracingPipeline": ((1000347000, 0, 5, "VK_KHR_ray_tracing_pipeline"),),
    "rayTracingPositionFetch": ((1000481000, 0, 1, "VK_KHR_ray_tracing_position_fetch"),),
    "rayTraversalPrimitiveCulling": ((1000347000, 4, 5, "VK_KHR_ray_tracing_pipeline"),),
    "runtimeDescriptorArray": ((51, 29, 47, "1.2"), (1000161001, 19, 20, "1.2"), (1000161001, 19, 20, "VK_EXT_descriptor_indexing")),
    "sampleRateShading": ((1000059000, 6, 55, "1.0"),),
    "samplerAnisotropy": ((1000059000, 19, 55, "1.0"),),
    "samplerFilterMinmax": ((51, 30, 47, "1.2"),),
    "samplerMirrorClampToEdge": ((51, 0, 47, "1.2"),),
    "scalarBlockLayout": ((51, 31, 47, "1.2"), (1000221000, 0, 1, "1.2"), (1000221000, 0, 1, "VK_EXT_scalar_block_layout")),
    "shader64BitIndexing": ((1000627000, 0, 1, "VK_EXT_shader_64bit_indexing"),),
    "shaderBFloat16CooperativeMatrix": ((1000141000, 2, 3, "VK_KHR_shader_bfloat16"),),
    "shaderBFloat16DotProduct": ((1000141000, 1, 3, "VK_KHR_shader_bfloat16"),),
    "shaderBFloat16Type": ((1000141000, 0, 3, "VK_KHR_shader_bfloat16"),),
    "shaderBufferFloat16AtomicAdd": ((1000273000, 1, 12, "VK_EXT_shader_atomic_float2"),),
    "shaderBufferFloat16AtomicMinMax": ((1000273000, 2, 12, "VK_EXT_shader_atomic_float2"),),
    "shaderBufferFloat16Atomics": ((1000273000, 0, 12, "VK_EXT_shader_atomic_float2"),),
    "shaderBufferFloat32AtomicAdd": ((1000260000, 1, 12, "VK_EXT_shader_atomic_float"),),
    "shaderBufferFloat32AtomicMinMax": ((1000273000, 3, 12, "VK_EXT_shader_atomic_float2"),),
    "shaderBufferFloat32Atomics": ((1000260000, 0, 12, "VK_EXT_shader_atomic_float"),),
    "shaderBufferFloat64AtomicAdd": ((1000260000, 3, 12, "VK_EXT_shader_atomic_float"),),
    "shaderBufferFloat64AtomicMinMax": ((1000273000, 4, 12, "VK_EXT_shader_atomic_float2"),),
    "shaderBufferFloat64Atomics": ((1000260000, 2, 12, "VK_EXT_shader_atomic_float"),),
    "shaderBufferInt64Atomics": ((51, 5, 47, "1.2"), (1000180000, 0, 2, "1.2"), (1000180000, 0, 2, "VK_KHR_shader_atomic_int64")),
    "shaderClipDistance": ((1000059000, 37, 55, "1.0"),),
    "shaderCoreBuiltins": ((1000497000, 0, 1, "VK_ARM_shader_core_builtins"),),
    "shaderCullDistance": ((1000059000, 38, 55, "1.0"),),
    "shaderDemoteToHelperInvocation": ((53, 5, 15, "1.3"), (1000276000, 0, 1, "1.3"), (1000276000, 0, 1, "VK_EXT_shader_demote_to_helper_invocation")),
    "shaderDeviceClock": ((1000181000, 1, 2, "VK_KHR_shader_clock"),),
    "shaderDrawParameters": ((49, 11, 12, "1.2"), (1000063000, 0, 1, "1.1")),
    "shaderEnqueue": ((1000134000, 0, 2, "VK_AMDX_shader_enqueue"),),
    "shaderExpectAssume": ((55, 4, 21, "1.4"), (1000544000, 0, 1, "1.4"), (1000544000, 0, 1, "VK_KHR_shader_expect_assume")),
    "shaderFloat16": ((51, 7, 47, "1.2"), (1000082000, 0, 2, "1.2"), (1000082000, 0, 2, "VK_KHR_shader_float16_int8")),
    "shaderFloat16VectorAtomics": ((1000563000, 0, 1, "VK_NV_shader_atomic_float16_vector"),),
    "shaderFloat64": ((1000059000, 39, 55, "1.0"),),
    "shaderFloat8": ((1000567000, 0, 2, "VK_EXT_shader_float8"),),
    "shaderFloat8CooperativeMatrix": ((1000567000, 1, 2, "VK_EXT_shader_float8"),),
    "shaderFloatControls2": ((55, 3, 21, "1.4"), (1000528000, 0, 1, "1.4"), (1000528000, 0, 1, "VK_KHR_shader_float_controls2")),
    "shaderFmaFloat16": ((1000579000, 0, 3, "VK_KHR_shader_fma"),),
    "shaderFmaFloat32": ((1000579000, 1, 3, "VK_KHR_shader_fma"),),
    "shaderFmaFloat64": ((1000579000, 2, 3, "VK_KHR_shader_fma"),),
    "shaderImageFloat32AtomicAdd": ((1000260000, 9, 12, "VK_EXT_shader_atomic_float"),),
    "shaderImageFloat32AtomicMinMax": ((1000273000, 10, 12, "VK_EXT_shader_atomic_float2"),),
    "shaderImageFloat32Atomics": ((1000260000, 8, 12, "VK_EXT_shader_atomic_float"),),
    "shaderImageGatherExtended": ((1000059000, 28, 55, "1.0"),),
    "shaderImageInt64Atomics": ((1000234000, 0, 2, "VK_EXT_shader_image_atomic_int64"),),
    "shaderInputAttachmentArrayDynamicIndexing": ((51, 10, 47, "1.2"), (1000161001, 0, 20, "1.2"), (1000161001, 0, 20, "VK_EXT_descriptor_indexing")),
    "shaderInputAttachmentArrayNonUniformIndexing": ((51, 17, 47, "1.2"), (1000161001, 7, 20, "1.2"), (1000161001, 7, 20, "VK_EXT_descriptor_indexing")),
    "shaderInt16": ((1000059000, 41, 55, "1.0"),),
    "shaderInt64": ((1000059000, 40, 55, "1.0"),),
    "shaderInt8": ((51, 8, 47, "1.2"), (1000082000, 1, 2, "1.2"), (1000082000, 1, 2, "VK_KHR_shader_float16_int8")),
    "shaderIntegerDotProduct": ((53, 13, 15, "1.3"), (1000280000, 0, 1, "1.3"), (1000280000, 0, 1, "VK_KHR_shader_integer_dot_product")),
    "shaderIntegerFunctions2": ((1000209000, 0, 1, "VK_INTEL_shader_integer_functions2"),),
    "shaderMaximalReconvergence": ((1000434000, 0, 1, "VK_KHR_shader_maximal_reconvergence"),),
    "shaderOutputLayer": ((51, 45, 47, "1.2"),),
    "shaderOutputViewportIndex": ((51, 44, 47, "1.2"),),
    "shaderQuadControl": ((1000235000, 0, 1, "VK_KHR_shader_quad_control"),),
    "shaderRawAccessChains": ((1000555000, 0, 1, "VK_NV_raw_access_chains"),),
    "shaderRelaxedExtendedInstruction": ((1000558000, 0, 1, "VK_KHR_shader_relaxed_extended_instruction"),),
    "shaderReplicatedComposites": ((1000564000, 0, 1, "VK_EXT_shader_replicated_composites"),),
    "shaderResourceMinLod": ((1000059000, 43, 55, "1.0"),),
    "shaderResourceResidency": ((1000059000, 42, 55, "1.0"),),
    "shaderSMBuiltins": ((1000154000, 0, 1, "VK_NV_shader_sm_builtins"),),
    "shaderSampledImageArrayDynamicIndexing": ((1000059000, 34, 55, "1.0"),),
    "shaderSampledImageArrayNonUniformIndexing": ((51, 14, 47, "1.2"), (1000161001, 4, 20, "1.2"), (1000161001, 4, 20, "VK_EXT_descriptor_indexing")),
    "shaderSharedFloat16AtomicAdd": ((1000273000, 6, 12, "VK_EXT_shader_atomic_float2"),),
    "shaderSharedFloat16AtomicMinMax": ((1000273000, 7, 12, "VK_EXT_shader_atomic_float2"),),
    "shaderSharedFloat16Atomics": ((1000273000, 5, 12, "VK_EXT_shader_atomic_float2"),),
    "shaderSharedFloat32AtomicAdd": ((1000260000, 5, 12, "VK_EXT_shader_atomic_float"),),
    "shaderSharedFloat32AtomicMinMax": ((1000273000, 8, 12, "VK_EXT_shader_atomic_float2"),),
    "shaderSharedFloat32Atomics": ((1000260000, 4, 12, "VK_EXT_shader_atomic_float"),),
    "shaderSharedFloat64AtomicAdd": ((1000260000, 7, 12, "VK_EXT_shader_atomic_float"),),
    "shaderSharedFloat64AtomicMinMax": ((1000273000, 9, 12, "VK_EXT_shader_atomic_float2"),),
    "shaderSharedFloat64Atomics": ((1000260000, 6, 12, "VK_EXT_shader_atomic_float"),),
    "shaderSharedInt64Atomics": ((51, 6, 47, "1.2"), (1000180000, 1, 2, "1.2"), (1000180000, 1, 2, "VK_KHR_shader_atomic_int64")),
    "shaderStorageBufferArrayDynamicIndexing": ((1000059000, 35, 55, "1.0"),),
    "shaderStorageBufferArrayNonUniformIndexing": ((51, 15, 47, "1.2"), (1000161001, 5, 20, "1.2"), (1000161001, 5, 20, "VK_EXT_descriptor_indexing")),
    "shaderStorageImageArrayDynamicIndexing": ((1000059000, 36, 55, "1.0"),),
    "shaderStorageImageArrayNonUniformIndexing": ((51, 16, 47, "1.2"), (1000161001, 6, 20, "1.2"), (1000161001, 6, 20, "VK_EXT_descriptor_indexing")),
    "shaderStorageImageMultisample": ((1000059000, 30, 55, "1.0"),),
    "shaderStorageImageReadWithoutFormat": ((1000059000, 31, 55, "1.0"),),
    "shaderStorageImageWriteWithoutFormat": ((1000059000, 32, 55, "1.0"),),
    "shaderStorageTensorArrayDynamicIndexing": ((1000460009, 2, 6, "VK_ARM_tensors"),),
    "shaderStorageTensorArrayNonUniformIndexing": ((1000460009, 3, 6, "VK_ARM_tensors"),),
    "shaderStorageTexelBufferArrayDynamicIndexing": ((51, 12, 47, "1.2"), (1000161001, 2, 20, "1.2"), (1000161001, 2, 20, "VK_EXT_descriptor_indexing")),
    "shaderStorageTexelBufferArrayNonUniformIndexing": ((51, 19, 47, "1.2"), (1000161001, 9, 20, "1.2"), (1000161001, 9, 20, "VK_EXT_descriptor_indexing")),
    "shaderSubgroupClock": ((1000181000, 0, 2, "VK_KHR_shader_clock"),),
    "shaderSubgroupExtendedTypes": ((51, 34, 47, "1.2"), (1000175000, 0, 1, "1.2"), (1000175000, 0, 1, "VK_KHR_shader_subgroup_extended_types")),
    "shaderSubgroupPartitioned": ((1000662000, 0, 1, "VK_EXT_shader_subgroup_partitioned"),),
    "shaderSubgroupRotate": ((55, 1, 21, "1.4"), (1000416000, 0, 2, "1.4"), (1000416000, 0, 2, "VK_KHR_shader_subgroup_rotate")),
    "shaderSubgroupUniformControlFlow": ((1000323000, 0, 1, "VK_KHR_shader_subgroup_uniform_control_flow"),),
    "shaderTensorAccess": ((1000460009, 1, 6, "VK_ARM_tensors"),),
    "shaderTerminateInvocation": ((53, 6, 15, "1.3"), (1000215000, 0, 1, "1.3"), (1000215000, 0, 1, "VK_KHR_shader_terminate_invocation")),
    "shaderTessellationAndGeometryPointSize": ((1000059000, 27, 55, "1.0"),),
    "shaderTileImageColorReadAccess": ((1000395000, 0, 3, "VK_EXT_shader_tile_image"),),
    "shaderTileImageDepthReadAccess": ((1000395000, 1, 3, "VK_EXT_shader_tile_image"),),
    "shaderTileImageStencilReadAccess": ((1000395000, 2, 3, "VK_EXT_shader_tile_image"),),
    "shaderUniformBufferArrayDynamicIndexing": ((1000059000, 33, 55, "1.0"),),
    "shaderUniformBufferArrayNonUniformIndexing": ((51, 13, 47, "1.2"), (1000161001, 3, 20, "1.2"), (1000161001, 3, 20, "VK_EXT_descriptor_indexing")),
    "shaderUniformTexelBufferArrayDynamicIndexing": ((51, 11, 47, "1.2"), (1000161001, 1, 20, "1.2"), (1000161001, 1, 20, "VK_EXT_descriptor_indexing")),
    "shaderUniformTexelBufferArrayNonUniformIndexing": ((51, 18, 47, "1.2"), (1000161001, 8, 20, "1.2"), (1000161001, 8, 20, "VK_EXT_descriptor_indexing")),
    "shaderUntypedPointers": ((1000387000, 0, 1, "VK_KHR_shader_untyped_pointers"),),
    "shaderZeroInitializeWorkgroupMemory": ((53, 11, 15, "1.3"), (1000325000, 0, 1, "1.3"), (1000325000, 0, 1, "VK_KHR_zero_initialize_workgroup_memory")),
    "shadingRateImage": ((1000164001, 0, 2, "VK_NV_shading_rate_image"),),
    "spheres": ((1000429008, 0, 2, "VK_NV_ray_tracing_linear_swept_spheres"),),
    "storageBuffer16BitAccess": ((49, 0, 12, "1.2"), (1000083000, 0, 4, "1.1"), (1000083000, 0, 4, "VK_KHR_16bit_storage")),
    "storageBuffer8BitAccess": ((51, 2, 47, "1.2"), (1000177000, 0, 3, "1.2"), (1000177000, 0, 3, "VK_KHR_8bit_storage")),
    "storageInputOutput16": ((49, 3, 12, "1.2"), (1000083000, 3, 4, "1.1"), (1000083000, 3, 4, "VK_KHR_16bit_storage")),
    "storagePushConstant16": ((49, 2, 12, "1.2"), (1000083000, 2, 4, "1.1"), (1000083000, 2, 4, "VK_KHR_16bit_storage")),
    "storagePushConstant8": ((51, 4, 47, "1.2"), (1000177000, 2, 3, "1.2"), (1000177000, 2, 3, "VK_KHR_8bit_storage")),
    "subgroupBroadcastDynamicId": ((51, 46, 47, "1.2"),),
    "subgroupSizeControl": ((53, 7, 15, "1.3"), (1000225002, 0, 2, "1.3"), (1000225002, 0, 2, "VK_EXT_subgroup_size_control")),
    "taskShader": ((1000328000, 0, 5, "VK_EXT_mesh_shader"),),
    "tessellationShader": ((1000059000, 5, 55, "1.0"),),
    "textureBlockMatch": ((1000440000, 2, 3, "VK_QCOM_image_processing"),),
    "textureBlockMatch2": ((1000518000, 0, 1, "VK_QCOM_image_processing2"),),
    "textureBoxFilter": ((1000440000, 1, 3, "VK_QCOM_image_processing"),),
    "textureSampleWeighted": ((1000440000, 0, 3, "VK_QCOM_image_processing"),),
    "tileShading": ((1000309000, 0, 14, "VK_QCOM_tile_shading"),),
    "transformFeedback": ((1000028000, 0, 2, "VK_EXT_transform_feedback"),),
    "uniformAndStorageBuffer16BitAccess": ((49, 1, 12, "1.2"), (1000083000, 1, 4, "1.1"), (1000083000, 1, 4, "VK_KHR_16bit_storage")),
    "uniformAndStorageBuffer8BitAccess": ((51, 3, 47, "1.2"), (1000177000, 1, 3, "1.2"), (1000177000, 1, 3, "VK_KHR_8bit_storage")),
    "variablePointers": ((49, 8, 12, "1.2"), (1000120000, 1, 2, "1.1"), (1000120000, 1, 2, "VK_KHR_variable_pointers")),
    "variablePointersStorageBuffer": ((49, 7, 12, "1.2"), (1000120000, 0, 2, "1.1"), (1000120000, 0, 2, "VK_KHR_variable_pointers")),
    "vertexPipelineStoresAndAtomics": ((1000059000, 25, 55, "1.0"),),
    "vulkanMemoryModel": ((51, 41, 47, "1.2"), (1000211000, 0, 3, "1.2"), (1000211000, 0, 3, "VK_KHR_vulkan_memory_model")),
    "vulkanMemoryModelDeviceScope": ((51, 42, 47, "1.2"), (1000211000, 1, 3, "1.2"), (1000211000, 1, 3, "VK_KHR_vulkan_memory_model")),
    "workgroupMemoryExplicitLayout": ((1000336000, 0, 4, "VK_KHR_workgroup_memory_explicit_layout"),),
    "workgroupMemoryExplicitLayout16BitAccess": ((1000336000, 3, 4, "VK_KHR_workgroup_memory_explicit_layout"),),
    "workgroupMemoryExplicitLayout8BitAccess": ((1000336000, 2, 4, "VK_KHR_workgroup_memory_explicit_layout"),),
}
# Each pair has a need, and something else that meets it too.
SUBSTITUTES = (
    ("VK_EXT_descriptor_indexing", "1.2"),
    ("VK_EXT_shader_demote_to_helper_invocation", "1.3"),
    ("VK_KHR_16bit_storage", "1.1"),
    ("VK_KHR_8bit_storage", "1.2"),
    ("VK_KHR_buffer_device_address", "1.2"),
    ("VK_KHR_device_group", "1.1"),
    ("VK_KHR_multiview", "1.1"),
    ("VK_KHR_shader_draw_parameters", "1.1"),
    ("VK_KHR_shader_expect_assume", "1.4"),
    ("VK_KHR_shader_float_controls", "1.2"),
    ("VK_KHR_shader_float_controls2", "1.4"),
    ("VK_KHR_shader_integer_dot_product", "1.3"),
    ("VK_KHR_shader_non_semantic_info", "1.3"),
    ("VK_KHR_shader_subgroup_rotate", "1.4"),
    ("VK_KHR_shader_terminate_invocation", "1.3"),
    ("VK_KHR_storage_buffer_storage_class", "1.1"),
    ("VK_KHR_variable_pointers", "1.1"),
    ("VK_KHR_vulkan_memory_model", "1.2"),
    ("VK_NV_shader_subgroup_partitioned", "VK_EXT_shader_subgroup_partitioned"),
    ("fragmentDensityMap", "shadingRateImage"),
    ("fragmentShaderShadingRateInterlock", "shadingRateImage"),
    ("pipelineFragmentShadingRate", "attachmentFragmentShadingRate"),
    ("pipelineFragmentShadingRate", "primitiveFragmentShadingRate"),
    ("rayTraversalPrimitiveCulling", "rayQuery"),
    ("shaderDrawParameters", "VK_KHR_shader_draw_parameters"),
    ("shaderFloat16", "VK_AMD_gpu_shader_half_float"),
    ("shaderStorageImageReadWithoutFormat", "1.3"),
    ("shaderStorageImageReadWithoutFormat", "VK_KHR_format_feature_flags2"),
    ("shaderStorageImageWriteWithoutFormat", "1.3"),
    ("shaderStorageImageWriteWithoutFormat", "VK_KHR_format_feature_flags2"),
    ("shaderSubgroupPartitioned", "VK_SUBGROUP_FEATURE_PARTITIONED_BIT_NV"),
)
# Each pair has an extension, and another one that it needs.
DEPENDENCIES = (
    ("VK_AMDX_shader_enqueue", "VK_EXT_extended_dynamic_state"),
    ("VK_AMDX_shader_enqueue", "VK_KHR_maintenance5"),
    ("VK_AMDX_shader_enqueue", "VK_KHR_pipeline_library"),
    ("VK_AMDX_shader_enqueue", "VK_KHR_spirv_1_4"),
    ("VK_AMDX_shader_enqueue", "VK_KHR_synchronization2"),
    ("VK_ARM_data_graph", "VK_KHR_deferred_host_operations"),
    ("VK_ARM_data_graph", "VK_KHR_maintenance5"),
    ("VK_EXT_descriptor_heap", "VK_KHR_buffer_device_address"),
    ("VK_EXT_descriptor_heap", "VK_KHR_maintenance5"),
    ("VK_EXT_mesh_shader", "VK_KHR_spirv_1_4"),
    ("VK_EXT_opacity_micromap", "VK_KHR_acceleration_structure"),
    ("VK_EXT_opacity_micromap", "VK_KHR_synchronization2"),
    ("VK_EXT_ray_tracing_invocation_reorder", "VK_KHR_ray_tracing_pipeline"),
    ("VK_EXT_shader_atomic_float2", "VK_EXT_shader_atomic_float"),
    ("VK_HUAWEI_subpass_shading", "VK_KHR_create_renderpass2"),
    ("VK_HUAWEI_subpass_shading", "VK_KHR_synchronization2"),
    ("VK_KHR_acceleration_structure", "VK_EXT_descriptor_indexing"),
    ("VK_KHR_acceleration_structure", "VK_KHR_buffer_device_address"),
    ("VK_KHR_acceleration_structure", "VK_KHR_deferred_host_operations"),
    ("VK_KHR_depth_stencil_resolve", "VK_KHR_create_renderpass2"),
    ("VK_KHR_dynamic_rendering", "VK_KHR_depth_stencil_resolve"),
    ("VK_KHR_fragment_shading_rate", "VK_KHR_create_renderpass2"),
    ("VK_KHR_maintenance5", "VK_KHR_dynamic_rendering"),
    ("VK_KHR_ray_query", "VK_KHR_acceleration_structure"),
    ("VK_KHR_ray_query", "VK_KHR_spirv_1_4"),
    ("VK_KHR_ray_tracing_maintenance1", "VK_KHR_acceleration_structure"),
    ("VK_KHR_ray_tracing_pipeline", "VK_KHR_acceleration_structure"),
    ("VK_KHR_ray_tracing_pipeline", "VK_KHR_spirv_1_4"),
    ("VK_KHR_ray_tracing_position_fetch", "VK_KHR_acceleration_structure"),
    ("VK_KHR_shader_float_controls2", "VK_KHR_shader_float_controls"),
    ("VK_KHR_shader_quad_control", "VK_KHR_shader_maximal_reconvergence"),
    ("VK_KHR_shader_quad_control", "VK_KHR_vulkan_memory_model"),
    ("VK_KHR_spirv_1_4", "VK_KHR_shader_float_controls"),
    ("VK_NV_cluster_acceleration_structure", "VK_KHR_acceleration_structure"),
    ("VK_NV_cooperative_matrix2", "VK_KHR_cooperative_matrix"),
    ("VK_NV_ray_tracing_invocation_reorder", "VK_KHR_ray_tracing_pipeline"),
    ("VK_NV_ray_tracing_linear_swept_spheres", "VK_KHR_ray_tracing_pipeline"),
    ("VK_NV_ray_tracing_motion_blur", "VK_KHR_ray_tracing_pipeline"),
    ("VK_QCOM_image_processing", "VK_KHR_format_feature_flags2"),
    ("VK_QCOM_image_processing2", "VK_QCOM_image_processing"),
    ("VK_QCOM_tile_shading", "VK_QCOM_tile_properties"),
)
