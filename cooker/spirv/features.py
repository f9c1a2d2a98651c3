"""What a module needs of a device, by the Vulkan specification's appendix "Vulkan Environment for SPIR-V".

A need without a feature of its own goes by its extension's name, or by its subgroup operation's flag.
"""

from collections.abc import Iterator

from cooker.model.header import Descriptor
from cooker.spirv.accesses import Accesses
from cooker.spirv.enums import Capability, Decoration, Op, StorageClass
from cooker.spirv.module import Module
from cooker.spirv.resources import Resource
from cooker.spirv.types import ARRAYS

_INDEXED = {
    "uniform_buffer": "UniformBuffer",
    "sampler": "SampledImage",
    "sampled_image": "SampledImage",
    "combined_image_sampler": "SampledImage",
    "storage_buffer": "StorageBuffer",
    "storage_image": "StorageImage",
    "input_attachment": "InputAttachment",
    "uniform_texel_buffer": "UniformTexelBuffer",
    "storage_texel_buffer": "StorageTexelBuffer",
}
_ARRAY_INDEXING = [f"{kind}Array{how}Indexing" for kind in _INDEXED.values() for how in ("Dynamic", "NonUniform")]
_NAMED_AFTER_THEIR_CAPABILITY = (
    *("Float16", "Float64", "Int8", "Int16", "Int64", "ImageGatherExtended", "ClipDistance", "CullDistance"),
    *("StorageImageMultisample", "StorageImageExtendedFormats", "DrawParameters", "DemoteToHelperInvocation"),
    *("StorageImageReadWithoutFormat", "StorageImageWriteWithoutFormat", *_ARRAY_INDEXING),
)
_FEATURES: dict[int, str] = {
    **{Capability[name]: f"shader{name}" for name in _NAMED_AFTER_THEIR_CAPABILITY},
    Capability.Geometry: "geometryShader",
    Capability.Tessellation: "tessellationShader",
    Capability.Int64Atomics: "shaderBufferInt64Atomics",
    Capability.Int64ImageEXT: "shaderImageInt64Atomics",
    Capability.TessellationPointSize: "shaderTessellationAndGeometryPointSize",
    Capability.GeometryPointSize: "shaderTessellationAndGeometryPointSize",
    Capability.ImageCubeArray: "imageCubeArray",
    Capability.SampledCubeArray: "imageCubeArray",
    Capability.ImageMSArray: "shaderStorageImageMultisample",
    Capability.SampleRateShading: "sampleRateShading",
    Capability.InterpolationFunction: "sampleRateShading",
    Capability.SparseResidency: "shaderResourceResidency",
    Capability.MinLod: "shaderResourceMinLod",
    Capability.TransformFeedback: "transformFeedback",
    Capability.GeometryStreams: "geometryStreams",
    Capability.MultiViewport: "multiViewport",
    Capability.MultiView: "multiview",
    Capability.ShaderLayer: "shaderOutputLayer",
    Capability.ShaderViewportIndex: "shaderOutputViewportIndex",
    Capability.ShaderViewportIndexLayerEXT: "VK_EXT_shader_viewport_index_layer",
    Capability.StencilExportEXT: "VK_EXT_shader_stencil_export",
    Capability.FragmentFullyCoveredEXT: "VK_EXT_conservative_rasterization",
    Capability.SampleMaskPostDepthCoverage: "VK_EXT_post_depth_coverage",
    Capability.GroupNonUniform: "VK_SUBGROUP_FEATURE_BASIC_BIT",
    Capability.GroupNonUniformVote: "VK_SUBGROUP_FEATURE_VOTE_BIT",
    Capability.GroupNonUniformArithmetic: "VK_SUBGROUP_FEATURE_ARITHMETIC_BIT",
    Capability.GroupNonUniformBallot: "VK_SUBGROUP_FEATURE_BALLOT_BIT",
    Capability.GroupNonUniformShuffle: "VK_SUBGROUP_FEATURE_SHUFFLE_BIT",
    Capability.GroupNonUniformShuffleRelative: "VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT",
    Capability.GroupNonUniformClustered: "VK_SUBGROUP_FEATURE_CLUSTERED_BIT",
    Capability.GroupNonUniformQuad: "VK_SUBGROUP_FEATURE_QUAD_BIT",
    Capability.StorageBuffer16BitAccess: "storageBuffer16BitAccess",
    Capability.UniformAndStorageBuffer16BitAccess: "uniformAndStorageBuffer16BitAccess",
    Capability.StoragePushConstant16: "storagePushConstant16",
    Capability.StorageInputOutput16: "storageInputOutput16",
    Capability.StorageBuffer8BitAccess: "storageBuffer8BitAccess",
    Capability.UniformAndStorageBuffer8BitAccess: "uniformAndStorageBuffer8BitAccess",
    Capability.StoragePushConstant8: "storagePushConstant8",
    Capability.VariablePointersStorageBuffer: "variablePointersStorageBuffer",
    Capability.VariablePointers: "variablePointers",
    Capability.RuntimeDescriptorArray: "runtimeDescriptorArray",
    Capability.VulkanMemoryModel: "vulkanMemoryModel",
    Capability.VulkanMemoryModelDeviceScope: "vulkanMemoryModelDeviceScope",
    Capability.PhysicalStorageBufferAddresses: "bufferDeviceAddress",
    Capability.ShaderClockKHR: "shaderSubgroupClock",
    Capability.FragmentBarycentricKHR: "fragmentShaderBarycentric",
    Capability.FragmentShadingRateKHR: "pipelineFragmentShadingRate",
    Capability.FragmentShaderSampleInterlockEXT: "fragmentShaderSampleInterlock",
    Capability.FragmentShaderPixelInterlockEXT: "fragmentShaderPixelInterlock",
    Capability.AtomicFloat32AddEXT: "shaderBufferFloat32AtomicAdd",
    **dict.fromkeys(range(Capability.DotProductInputAll, Capability.DotProduct + 1), "shaderIntegerDotProduct"),
    Capability.MeshShadingEXT: "meshShader",
    Capability.RayTracingKHR: "rayTracingPipeline",
    Capability.RayQueryKHR: "rayQuery",
    Capability.RayTraversalPrimitiveCullingKHR: "rayTraversalPrimitiveCulling",
}
_ON_EVERY_DEVICE = {
    *(Capability.Matrix, Capability.Shader, Capability.InputAttachment, Capability.ImageQuery),
    *(Capability.Sampled1D, Capability.Image1D, Capability.SampledBuffer, Capability.ImageBuffer),
    *(Capability.DerivativeControl, Capability.ShaderNonUniform, Capability.DeviceGroup),
}
_STORES = {"pixel": "fragmentStoresAndAtomics"} | dict.fromkeys(
    ("vertex", "hull", "domain", "geometry"), "vertexPipelineStoresAndAtomics"
)


def require_indexing(module: Module, capability: Capability) -> None:
    is_core = capability <= Capability.StorageImageArrayDynamicIndexing or module.version >= (1, 5)
    module.require(capability, None if is_core else "SPV_EXT_descriptor_indexing")


def mark_non_uniform(module: Module, accesses: Accesses) -> None:
    """Stands in for NonUniformResourceIndex: every computed index into an array of descriptors counts as one."""
    marked = set()
    for variable in module.variables(StorageClass.UniformConstant, StorageClass.Uniform, StorageClass.StorageBuffer):
        if module[module.pointee(variable)].op in ARRAYS:
            computed = (use for use in accesses[variable] if use.indices and module.integer(use.indices[0]) is None)
            marked |= {use.instruction.operands[1] for use in computed if use.instruction.op != Op.Store}
    for each in module.body:
        if each.op in (Op.SampledImage, Op.Image) and not marked.isdisjoint(each.operands[2:]):
            marked.add(each.operands[1])
    for result in sorted(marked):
        module.decorated(result)[Decoration.NonUniform] = []
        require_indexing(module, Capability.ShaderNonUniform)


def declare_array_indexing(module: Module, resources: list[Resource], accesses: Accesses) -> None:
    """Compilers leave out the capabilities for a computed index into an array of descriptors."""
    for resource in resources:
        kind = _INDEXED.get(resource.descriptor_type)
        if not kind or module[module.pointee(resource.variables[0])].op not in ARRAYS:
            continue
        for variable in resource.variables:
            for access in accesses[variable]:
                if access.makes_pointer and access.indices and module.integer(access.indices[0]) is None:
                    uniform = Decoration.NonUniform not in module.decorated(access.instruction.operands[1])
                    require_indexing(module, Capability[f"{kind}Array{'Dynamic' if uniform else 'NonUniform'}Indexing"])


def required_features(module: Module, stage: str, descriptors: tuple[Descriptor, ...]) -> Iterator[str]:
    for capability in set(module.capabilities) - _ON_EVERY_DEVICE:
        yield _FEATURES.get(capability, f"SpvCapability{capability}")
    if stage in _STORES and any(descriptor.writable for descriptor in descriptors):
        yield _STORES[stage]
    if any(descriptor.kind == "texture_cube" and descriptor.arrayed for descriptor in descriptors):
        yield "imageCubeArray"  # not every compiler declares its capability
    if stage == "amplification":
        yield "taskShader"
    if any(descriptor.kind == "acceleration_structure" for descriptor in descriptors):
        yield "accelerationStructure"
    if any(module.decoration(output, Decoration.Index) for output in module.variables(StorageClass.Output)):
        yield "dualSrcBlend"
    if "SPV_KHR_non_semantic_info" in module.extensions and module.version < (1, 6):
        yield "VK_KHR_shader_non_semantic_info"
