"""What allows what, in Vulkan's registry. scripts/tables.py writes this file."""

# fmt: off
# Any one of these features, properties, extensions and versions allows the capability.
CAPABILITIES: dict[int, tuple[str, ...]] = {
    0: ("1.0",),  # Matrix
    1: ("1.0",),  # Shader
    40: ("1.0",),  # InputAttachment
    43: ("1.0",),  # Sampled1D
    44: ("1.0",),  # Image1D
    46: ("1.0",),  # SampledBuffer
    47: ("1.0",),  # ImageBuffer
    50: ("1.0",),  # ImageQuery
    51: ("1.0",),  # DerivativeControl
    2: ("geometryShader",),  # Geometry
    3: ("tessellationShader",),  # Tessellation
    10: ("shaderFloat64",),  # Float64
    11: ("shaderInt64",),  # Int64
    12: (),  # Int64Atomics
    6095: (),  # AtomicFloat16AddEXT
    6033: (),  # AtomicFloat32AddEXT
    6034: (),  # AtomicFloat64AddEXT
    5616: (),  # AtomicFloat16MinMaxEXT
    5612: (),  # AtomicFloat32MinMaxEXT
    5613: (),  # AtomicFloat64MinMaxEXT
    5404: ("shaderFloat16VectorAtomics",),  # AtomicFloat16VectorNV
    5016: ("shaderImageInt64Atomics",),  # Int64ImageEXT
    22: ("shaderInt16",),  # Int16
    23: ("shaderTessellationAndGeometryPointSize",),  # TessellationPointSize
    24: ("shaderTessellationAndGeometryPointSize",),  # GeometryPointSize
    25: ("shaderImageGatherExtended",),  # ImageGatherExtended
    27: ("shaderStorageImageMultisample",),  # StorageImageMultisample
    28: ("shaderUniformBufferArrayDynamicIndexing",),  # UniformBufferArrayDynamicIndexing
    29: ("shaderSampledImageArrayDynamicIndexing",),  # SampledImageArrayDynamicIndexing
    30: ("shaderStorageBufferArrayDynamicIndexing",),  # StorageBufferArrayDynamicIndexing
    31: ("shaderStorageImageArrayDynamicIndexing",),  # StorageImageArrayDynamicIndexing
    32: ("shaderClipDistance",),  # ClipDistance
    33: ("shaderCullDistance",),  # CullDistance
    34: ("imageCubeArray",),  # ImageCubeArray
    35: ("sampleRateShading",),  # SampleRateShading
    41: ("shaderResourceResidency",),  # SparseResidency
    42: ("shaderResourceMinLod",),  # MinLod
    45: ("imageCubeArray",),  # SampledCubeArray
    48: ("shaderStorageImageMultisample",),  # ImageMSArray
    49: ("1.0",),  # StorageImageExtendedFormats
    52: ("sampleRateShading",),  # InterpolationFunction
    55: ("shaderStorageImageReadWithoutFormat", "1.3", "VK_KHR_format_feature_flags2"),  # StorageImageReadWithoutFormat
    56: ("shaderStorageImageWriteWithoutFormat", "1.3", "VK_KHR_format_feature_flags2"),  # StorageImageWriteWithoutFormat
    57: ("multiViewport",),  # MultiViewport
    4427: ("shaderDrawParameters", "VK_KHR_shader_draw_parameters"),  # DrawParameters
    4439: ("multiview",),  # MultiView
    4437: ("1.1", "VK_KHR_device_group"),  # DeviceGroup
    4441: ("variablePointersStorageBuffer",),  # VariablePointersStorageBuffer
    4442: ("variablePointers",),  # VariablePointers
    5055: ("VK_KHR_shader_clock",),  # ShaderClockKHR
    5013: ("VK_EXT_shader_stencil_export",),  # StencilExportEXT
    4423: ("VK_EXT_shader_subgroup_ballot",),  # SubgroupBallotKHR
    4431: ("VK_EXT_shader_subgroup_vote",),  # SubgroupVoteKHR
    5015: ("VK_AMD_shader_image_load_store_lod",),  # ImageReadWriteLodAMD
    5009: ("VK_AMD_texture_gather_bias_lod",),  # ImageGatherBiasLodAMD
    5010: ("VK_AMD_shader_fragment_mask",),  # FragmentMaskAMD
    5249: ("VK_NV_sample_mask_override_coverage",),  # SampleMaskOverrideCoverageNV
    5251: ("VK_NV_geometry_shader_passthrough",),  # GeometryShaderPassthroughNV
    70: ("shaderOutputViewportIndex",),  # ShaderViewportIndex
    69: ("shaderOutputLayer",),  # ShaderLayer
    5254: ("VK_EXT_shader_viewport_index_layer", "VK_NV_viewport_array2"),  # ShaderViewportIndexLayerEXT
    5255: ("VK_NV_viewport_array2",),  # ShaderViewportMaskNV
    5260: ("VK_NVX_multiview_per_view_attributes",),  # PerViewAttributesNV
    4433: ("storageBuffer16BitAccess",),  # StorageBuffer16BitAccess
    4434: ("uniformAndStorageBuffer16BitAccess",),  # UniformAndStorageBuffer16BitAccess
    4435: ("storagePushConstant16",),  # StoragePushConstant16
    4436: ("storageInputOutput16",),  # StorageInputOutput16
    61: ("VK_SUBGROUP_FEATURE_BASIC_BIT",),  # GroupNonUniform
    62: ("VK_SUBGROUP_FEATURE_VOTE_BIT",),  # GroupNonUniformVote
    63: ("VK_SUBGROUP_FEATURE_ARITHMETIC_BIT",),  # GroupNonUniformArithmetic
    64: ("VK_SUBGROUP_FEATURE_BALLOT_BIT",),  # GroupNonUniformBallot
    65: ("VK_SUBGROUP_FEATURE_SHUFFLE_BIT",),  # GroupNonUniformShuffle
    66: ("VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT",),  # GroupNonUniformShuffleRelative
    67: ("VK_SUBGROUP_FEATURE_CLUSTERED_BIT",),  # GroupNonUniformClustered
    68: ("VK_SUBGROUP_FEATURE_QUAD_BIT",),  # GroupNonUniformQuad
    5297: ("shaderSubgroupPartitioned", "VK_SUBGROUP_FEATURE_PARTITIONED_BIT_NV"),  # GroupNonUniformPartitionedEXT
    4447: ("VK_EXT_post_depth_coverage",),  # SampleMaskPostDepthCoverage
    5301: ("1.2", "VK_EXT_descriptor_indexing"),  # ShaderNonUniform
    5302: ("runtimeDescriptorArray",),  # RuntimeDescriptorArray
    5303: ("shaderInputAttachmentArrayDynamicIndexing",),  # InputAttachmentArrayDynamicIndexing
    5304: ("shaderUniformTexelBufferArrayDynamicIndexing",),  # UniformTexelBufferArrayDynamicIndexing
    5305: ("shaderStorageTexelBufferArrayDynamicIndexing",),  # StorageTexelBufferArrayDynamicIndexing
    5306: ("shaderUniformBufferArrayNonUniformIndexing",),  # UniformBufferArrayNonUniformIndexing
    5307: ("shaderSampledImageArrayNonUniformIndexing",),  # SampledImageArrayNonUniformIndexing
    5308: ("shaderStorageBufferArrayNonUniformIndexing",),  # StorageBufferArrayNonUniformIndexing
    5309: ("shaderStorageImageArrayNonUniformIndexing",),  # StorageImageArrayNonUniformIndexing
    5310: ("shaderInputAttachmentArrayNonUniformIndexing",),  # InputAttachmentArrayNonUniformIndexing
    5311: ("shaderUniformTexelBufferArrayNonUniformIndexing",),  # UniformTexelBufferArrayNonUniformIndexing
    5312: ("shaderStorageTexelBufferArrayNonUniformIndexing",),  # StorageTexelBufferArrayNonUniformIndexing
    5265: ("VK_EXT_conservative_rasterization",),  # FragmentFullyCoveredEXT
    9: ("shaderFloat16", "VK_AMD_gpu_shader_half_float"),  # Float16
    39: ("shaderInt8",),  # Int8
    4448: ("storageBuffer8BitAccess",),  # StorageBuffer8BitAccess
    4449: ("uniformAndStorageBuffer8BitAccess",),  # UniformAndStorageBuffer8BitAccess
    4450: ("storagePushConstant8",),  # StoragePushConstant8
    5345: ("vulkanMemoryModel",),  # VulkanMemoryModel
    5346: ("vulkanMemoryModelDeviceScope",),  # VulkanMemoryModelDeviceScope
    4464: (),  # DenormPreserve
    4465: (),  # DenormFlushToZero
    4466: (),  # SignedZeroInfNanPreserve
    4467: (),  # RoundingModeRTE
    4468: (),  # RoundingModeRTZ
    5288: ("computeDerivativeGroupQuads",),  # ComputeDerivativeGroupQuadsKHR
    5350: ("computeDerivativeGroupLinear",),  # ComputeDerivativeGroupLinearKHR
    5282: ("imageFootprint",),  # ImageFootprintNV
    5266: ("VK_NV_mesh_shader",),  # MeshShadingNV
    4479: ("rayTracingPipeline",),  # RayTracingKHR
    4472: ("rayQuery",),  # RayQueryKHR
    4478: ("rayTraversalPrimitiveCulling", "rayQuery"),  # RayTraversalPrimitiveCullingKHR
    6020: ("rayTracingMaintenance1",),  # RayCullMaskKHR
    5340: ("VK_NV_ray_tracing",),  # RayTracingNV
    5341: ("rayTracingMotionBlur",),  # RayTracingMotionBlurNV
    53: ("transformFeedback",),  # TransformFeedback
    54: ("geometryStreams",),  # GeometryStreams
    5291: ("fragmentDensityMap", "shadingRateImage"),  # FragmentDensityEXT
    5347: ("bufferDeviceAddress",),  # PhysicalStorageBufferAddresses
    5357: ("cooperativeMatrix",),  # CooperativeMatrixNV
    5584: ("shaderIntegerFunctions2",),  # IntegerFunctions2INTEL
    5373: ("shaderSMBuiltins",),  # ShaderSMBuiltinsNV
    5363: ("fragmentShaderSampleInterlock",),  # FragmentShaderSampleInterlockEXT
    5378: ("fragmentShaderPixelInterlock",),  # FragmentShaderPixelInterlockEXT
    5372: ("fragmentShaderShadingRateInterlock", "shadingRateImage"),  # FragmentShaderShadingRateInterlockEXT
    5379: ("shaderDemoteToHelperInvocation",),  # DemoteToHelperInvocation
    4422: ("pipelineFragmentShadingRate", "primitiveFragmentShadingRate", "attachmentFragmentShadingRate"),  # FragmentShadingRateKHR
    4428: ("workgroupMemoryExplicitLayout",),  # WorkgroupMemoryExplicitLayoutKHR
    4429: ("workgroupMemoryExplicitLayout8BitAccess",),  # WorkgroupMemoryExplicitLayout8BitAccessKHR
    4430: ("workgroupMemoryExplicitLayout16BitAccess",),  # WorkgroupMemoryExplicitLayout16BitAccessKHR
    6016: ("shaderIntegerDotProduct",),  # DotProductInputAll
    6017: ("shaderIntegerDotProduct",),  # DotProductInput4x8Bit
    6018: ("shaderIntegerDotProduct",),  # DotProductInput4x8BitPacked
    6019: ("shaderIntegerDotProduct",),  # DotProduct
    5284: ("fragmentShaderBarycentric",),  # FragmentBarycentricKHR
    4484: ("textureSampleWeighted",),  # TextureSampleWeightedQCOM
    4485: ("textureBoxFilter",),  # TextureBoxFilterQCOM
    4486: ("textureBlockMatch",),  # TextureBlockMatchQCOM
    4498: ("textureBlockMatch2",),  # TextureBlockMatch2QCOM
    5283: ("VK_EXT_mesh_shader",),  # MeshShadingEXT
    5381: ("VK_EXT_opacity_micromap",),  # RayTracingOpacityMicromapEXT
    4165: ("shaderCoreBuiltins",),  # CoreBuiltinsARM
    5383: ("VK_NV_ray_tracing_invocation_reorder",),  # ShaderInvocationReorderNV
    5336: ("rayTracingPositionFetch",),  # RayTracingPositionFetchKHR
    5391: ("rayTracingPositionFetch",),  # RayQueryPositionFetchKHR
    4166: ("shaderTileImageColorReadAccess",),  # TileImageColorReadAccessEXT
    4167: ("shaderTileImageDepthReadAccess",),  # TileImageDepthReadAccessEXT
    4168: ("shaderTileImageStencilReadAccess",),  # TileImageStencilReadAccessEXT
    6022: ("cooperativeMatrix",),  # CooperativeMatrixKHR
    5067: ("shaderEnqueue",),  # ShaderEnqueueAMDX
    6026: ("shaderSubgroupRotate",),  # GroupNonUniformRotateKHR
    5629: ("shaderExpectAssume",),  # ExpectAssumeKHR
    6029: ("shaderFloatControls2",),  # FloatControls2
    5087: ("shaderQuadControl",),  # QuadControlKHR
    5116: ("shaderBFloat16Type",),  # BFloat16TypeKHR
    5117: ("shaderBFloat16DotProduct",),  # BFloat16DotProductKHR
    5118: ("shaderBFloat16CooperativeMatrix",),  # BFloat16CooperativeMatrixKHR
    5414: ("shaderRawAccessChains",),  # RawAccessChainsNV
    6024: ("shaderReplicatedComposites",),  # ReplicatedCompositesEXT
    5439: ("cooperativeMatrixTensorAddressing",),  # TensorAddressingNV
    5430: ("cooperativeMatrixReductions",),  # CooperativeMatrixReductionsNV
    5431: ("cooperativeMatrixConversions",),  # CooperativeMatrixConversionsNV
    5432: ("cooperativeMatrixPerElementOperations",),  # CooperativeMatrixPerElementOperationsNV
    5433: ("cooperativeMatrixTensorAddressing",),  # CooperativeMatrixTensorAddressingNV
    5434: ("cooperativeMatrixBlockLoads",),  # CooperativeMatrixBlockLoadsNV
    5418: ("spheres",),  # RayTracingSpheresGeometryNV
    5419: ("linearSweptSpheres",),  # RayTracingLinearSweptSpheresGeometryNV
    5437: ("clusterAccelerationStructure",),  # RayTracingClusterAccelerationStructureNV
    5394: ("cooperativeVector",),  # CooperativeVectorNV
    5435: ("cooperativeVectorTraining",),  # CooperativeVectorTrainingNV
    5423: ("pushConstantBank",),  # PushConstantBanksNV
    5388: ("VK_EXT_ray_tracing_invocation_reorder",),  # ShaderInvocationReorderEXT
    4495: ("tileShading",),  # TileShadingQCOM
    4174: ("shaderTensorAccess",),  # TensorsARM
    4175: ("shaderStorageTensorArrayDynamicIndexing",),  # StorageTensorArrayDynamicIndexingARM
    4176: ("shaderStorageTensorArrayNonUniformIndexing",),  # StorageTensorArrayNonUniformIndexingARM
    4212: ("shaderFloat8",),  # Float8EXT
    4213: ("shaderFloat8CooperativeMatrix",),  # Float8CooperativeMatrixEXT
    4191: ("dataGraph",),  # GraphARM
    4473: ("shaderUntypedPointers",),  # UntypedPointersKHR
    6030: (),  # FMAKHR
    5426: ("shader64BitIndexing",),  # Shader64BitIndexingEXT
    5425: ("longVector",),  # LongVectorEXT
    5128: ("descriptorHeap",),  # DescriptorHeapEXT
}
SPIRV_EXTENSIONS: dict[str, tuple[str, ...]] = {
    "SPV_KHR_variable_pointers": ("1.1", "VK_KHR_variable_pointers"),
    "SPV_AMD_shader_explicit_vertex_parameter": ("VK_AMD_shader_explicit_vertex_parameter",),
    "SPV_AMD_gcn_shader": ("VK_AMD_gcn_shader",),
    "SPV_AMD_gpu_shader_half_float": ("VK_AMD_gpu_shader_half_float",),
    "SPV_AMD_gpu_shader_int16": ("VK_AMD_gpu_shader_int16",),
    "SPV_AMD_shader_ballot": ("VK_AMD_shader_ballot",),
    "SPV_AMD_shader_fragment_mask": ("VK_AMD_shader_fragment_mask",),
    "SPV_AMD_shader_image_load_store_lod": ("VK_AMD_shader_image_load_store_lod",),
    "SPV_AMD_shader_trinary_minmax": ("VK_AMD_shader_trinary_minmax",),
    "SPV_AMD_texture_gather_bias_lod": ("VK_AMD_texture_gather_bias_lod",),
    "SPV_AMD_shader_early_and_late_fragment_tests": ("VK_AMD_shader_early_and_late_fragment_tests",),
    "SPV_KHR_shader_draw_parameters": ("1.1", "VK_KHR_shader_draw_parameters"),
    "SPV_KHR_8bit_storage": ("1.2", "VK_KHR_8bit_storage"),
    "SPV_KHR_16bit_storage": ("1.1", "VK_KHR_16bit_storage"),
    "SPV_KHR_shader_clock": ("VK_KHR_shader_clock",),
    "SPV_KHR_float_controls": ("1.2", "VK_KHR_shader_float_controls"),
    "SPV_KHR_storage_buffer_storage_class": ("1.1", "VK_KHR_storage_buffer_storage_class"),
    "SPV_KHR_post_depth_coverage": ("VK_EXT_post_depth_coverage",),
    "SPV_EXT_shader_stencil_export": ("VK_EXT_shader_stencil_export",),
    "SPV_KHR_shader_ballot": ("VK_EXT_shader_subgroup_ballot",),
    "SPV_KHR_subgroup_vote": ("VK_EXT_shader_subgroup_vote",),
    "SPV_NV_sample_mask_override_coverage": ("VK_NV_sample_mask_override_coverage",),
    "SPV_NV_geometry_shader_passthrough": ("VK_NV_geometry_shader_passthrough",),
    "SPV_NV_mesh_shader": ("VK_NV_mesh_shader",),
    "SPV_NV_viewport_array2": ("VK_NV_viewport_array2",),
    "SPV_NV_shader_subgroup_partitioned": ("VK_NV_shader_subgroup_partitioned", "VK_EXT_shader_subgroup_partitioned"),
    "SPV_EXT_shader_subgroup_partitioned": ("VK_EXT_shader_subgroup_partitioned",),
    "SPV_NV_shader_invocation_reorder": ("VK_NV_ray_tracing_invocation_reorder",),
    "SPV_EXT_shader_viewport_index_layer": ("1.2", "VK_EXT_shader_viewport_index_layer"),
    "SPV_NVX_multiview_per_view_attributes": ("VK_NVX_multiview_per_view_attributes",),
    "SPV_EXT_descriptor_indexing": ("1.2", "VK_EXT_descriptor_indexing"),
    "SPV_KHR_vulkan_memory_model": ("1.2", "VK_KHR_vulkan_memory_model"),
    "SPV_NV_compute_shader_derivatives": ("VK_NV_compute_shader_derivatives",),
    "SPV_NV_fragment_shader_barycentric": ("VK_NV_fragment_shader_barycentric",),
    "SPV_NV_shader_image_footprint": ("VK_NV_shader_image_footprint",),
    "SPV_NV_shading_rate": ("VK_NV_shading_rate_image",),
    "SPV_NV_ray_tracing": ("VK_NV_ray_tracing",),
    "SPV_KHR_ray_tracing": ("VK_KHR_ray_tracing_pipeline",),
    "SPV_KHR_ray_query": ("VK_KHR_ray_query",),
    "SPV_KHR_ray_cull_mask": ("VK_KHR_ray_tracing_maintenance1",),
    "SPV_GOOGLE_hlsl_functionality1": ("VK_GOOGLE_hlsl_functionality1",),
    "SPV_GOOGLE_user_type": ("VK_GOOGLE_user_type",),
    "SPV_GOOGLE_decorate_string": ("VK_GOOGLE_decorate_string",),
    "SPV_EXT_fragment_invocation_density": ("VK_EXT_fragment_density_map",),
    "SPV_KHR_physical_storage_buffer": ("1.2", "VK_KHR_buffer_device_address"),
    "SPV_EXT_physical_storage_buffer": ("VK_EXT_buffer_device_address",),
    "SPV_NV_cooperative_matrix": ("VK_NV_cooperative_matrix",),
    "SPV_NV_shader_sm_builtins": ("VK_NV_shader_sm_builtins",),
    "SPV_EXT_fragment_shader_interlock": ("VK_EXT_fragment_shader_interlock",),
    "SPV_EXT_demote_to_helper_invocation": ("1.3", "VK_EXT_shader_demote_to_helper_invocation"),
    "SPV_KHR_fragment_shading_rate": ("VK_KHR_fragment_shading_rate",),
    "SPV_KHR_non_semantic_info": ("1.3", "VK_KHR_shader_non_semantic_info"),
    "SPV_EXT_shader_image_int64": ("VK_EXT_shader_image_atomic_int64",),
    "SPV_KHR_terminate_invocation": ("1.3", "VK_KHR_shader_terminate_invocation"),
    "SPV_KHR_multiview": ("1.1", "VK_KHR_multiview"),
    "SPV_KHR_workgroup_memory_explicit_layout": ("VK_KHR_workgroup_memory_explicit_layout",),
    "SPV_EXT_shader_atomic_float_add": ("VK_EXT_shader_atomic_float",),
    "SPV_KHR_fragment_shader_barycentric": ("VK_KHR_fragment_shader_barycentric",),
    "SPV_KHR_subgroup_uniform_control_flow": ("VK_KHR_shader_subgroup_uniform_control_flow",),
    "SPV_EXT_shader_atomic_float_min_max": ("VK_EXT_shader_atomic_float2",),
    "SPV_EXT_shader_atomic_float16_add": ("VK_EXT_shader_atomic_float2",),
    "SPV_NV_shader_atomic_fp16_vector": ("VK_NV_shader_atomic_float16_vector",),
    "SPV_EXT_fragment_fully_covered": ("VK_EXT_conservative_rasterization",),
    "SPV_KHR_integer_dot_product": ("1.3", "VK_KHR_shader_integer_dot_product"),
    "SPV_INTEL_shader_integer_functions2": ("VK_INTEL_shader_integer_functions2",),
    "SPV_KHR_device_group": ("1.1", "VK_KHR_device_group"),
    "SPV_QCOM_image_processing": ("VK_QCOM_image_processing",),
    "SPV_QCOM_image_processing2": ("VK_QCOM_image_processing2",),
    "SPV_EXT_mesh_shader": ("VK_EXT_mesh_shader",),
    "SPV_KHR_ray_tracing_position_fetch": ("VK_KHR_ray_tracing_position_fetch",),
    "SPV_EXT_shader_tile_image": ("VK_EXT_shader_tile_image",),
    "SPV_EXT_opacity_micromap": ("VK_EXT_opacity_micromap",),
    "SPV_KHR_cooperative_matrix": ("VK_KHR_cooperative_matrix",),
    "SPV_ARM_core_builtins": ("VK_ARM_shader_core_builtins",),
    "SPV_HUAWEI_cluster_culling_shader": ("VK_HUAWEI_cluster_culling_shader",),
    "SPV_HUAWEI_subpass_shading": ("VK_HUAWEI_subpass_shading",),
    "SPV_NV_ray_tracing_motion_blur": ("VK_NV_ray_tracing_motion_blur",),
    "SPV_KHR_maximal_reconvergence": ("VK_KHR_shader_maximal_reconvergence",),
    "SPV_KHR_subgroup_rotate": ("1.4", "VK_KHR_shader_subgroup_rotate"),
    "SPV_KHR_expect_assume": ("1.4", "VK_KHR_shader_expect_assume"),
    "SPV_KHR_float_controls2": ("1.4", "VK_KHR_shader_float_controls2"),
    "SPV_KHR_fma": ("VK_KHR_shader_fma",),
    "SPV_KHR_quad_control": ("VK_KHR_shader_quad_control",),
    "SPV_KHR_bfloat16": ("VK_KHR_shader_bfloat16",),
    "SPV_NV_raw_access_chains": ("VK_NV_raw_access_chains",),
    "SPV_KHR_compute_shader_derivatives": ("VK_KHR_compute_shader_derivatives",),
    "SPV_EXT_replicated_composites": ("VK_EXT_shader_replicated_composites",),
    "SPV_KHR_relaxed_extended_instruction": ("VK_KHR_shader_relaxed_extended_instruction",),
    "SPV_NV_cooperative_matrix2": ("VK_NV_cooperative_matrix2",),
    "SPV_NV_tensor_addressing": ("VK_NV_cooperative_matrix2",),
    "SPV_NV_linear_swept_spheres": ("VK_NV_ray_tracing_linear_swept_spheres",),
    "SPV_NV_cluster_acceleration_structure": ("VK_NV_cluster_acceleration_structure",),
    "SPV_NV_cooperative_vector": ("VK_NV_cooperative_vector",),
    "SPV_NV_push_constant_bank": ("VK_NV_push_constant_bank",),
    "SPV_EXT_shader_invocation_reorder": ("VK_EXT_ray_tracing_invocation_reorder",),
    "SPV_QCOM_tile_shading": ("VK_QCOM_tile_shading",),
    "SPV_ARM_tensors": ("VK_ARM_tensors",),
    "SPV_EXT_float8": ("VK_EXT_shader_float8",),
    "SPV_ARM_graph": ("VK_ARM_data_graph",),
    "SPV_KHR_untyped_pointers": ("VK_KHR_shader_untyped_pointers",),
    "SPV_EXT_shader_64bit_indexing": ("VK_EXT_shader_64bit_indexing",),
    "SPV_EXT_long_vector": ("VK_EXT_shader_long_vector",),
    "SPV_EXT_descriptor_heap": ("VK_EXT_descriptor_heap",),
}
# Whoever enables the feature has the extension, or a version that took it in.
EXTENSION_OF = {
    "accelerationStructure": "VK_KHR_acceleration_structure",
    "attachmentFragmentShadingRate": "VK_KHR_fragment_shading_rate",
    "clusterAccelerationStructure": "VK_NV_cluster_acceleration_structure",
    "clustercullingShader": "VK_HUAWEI_cluster_culling_shader",
    "cooperativeMatrixBlockLoads": "VK_NV_cooperative_matrix2",
    "cooperativeMatrixConversions": "VK_NV_cooperative_matrix2",
    "cooperativeMatrixPerElementOperations": "VK_NV_cooperative_matrix2",
    "cooperativeMatrixReductions": "VK_NV_cooperative_matrix2",
    "cooperativeMatrixTensorAddressing": "VK_NV_cooperative_matrix2",
    "cooperativeVector": "VK_NV_cooperative_vector",
    "cooperativeVectorTraining": "VK_NV_cooperative_vector",
    "dataGraph": "VK_ARM_data_graph",
    "descriptorBindingAccelerationStructureUpdateAfterBind": "VK_KHR_acceleration_structure",
    "descriptorBindingPartiallyBound": "VK_EXT_descriptor_indexing",
    "descriptorBindingSampledImageUpdateAfterBind": "VK_EXT_descriptor_indexing",
    "descriptorBindingStorageBufferUpdateAfterBind": "VK_EXT_descriptor_indexing",
    "descriptorBindingStorageImageUpdateAfterBind": "VK_EXT_descriptor_indexing",
    "descriptorBindingStorageTexelBufferUpdateAfterBind": "VK_EXT_descriptor_indexing",
    "descriptorBindingUniformBufferUpdateAfterBind": "VK_EXT_descriptor_indexing",
    "descriptorBindingUniformTexelBufferUpdateAfterBind": "VK_EXT_descriptor_indexing",
    "descriptorBindingVariableDescriptorCount": "VK_EXT_descriptor_indexing",
    "descriptorHeap": "VK_EXT_descriptor_heap",
    "fragmentDensityMap": "VK_EXT_fragment_density_map",
    "fragmentShaderPixelInterlock": "VK_EXT_fragment_shader_interlock",
    "fragmentShaderSampleInterlock": "VK_EXT_fragment_shader_interlock",
    "fragmentShaderShadingRateInterlock": "VK_EXT_fragment_shader_interlock",
    "geometryStreams": "VK_EXT_transform_feedback",
    "imageFootprint": "VK_NV_shader_image_footprint",
    "linearSweptSpheres": "VK_NV_ray_tracing_linear_swept_spheres",
    "longVector": "VK_EXT_shader_long_vector",
    "maintenance4": "VK_KHR_maintenance4",
    "meshShader": "VK_EXT_mesh_shader",
    "multiview": "VK_KHR_multiview",
    "multiviewGeometryShader": "VK_KHR_multiview",
    "multiviewMeshShader": "VK_EXT_mesh_shader",
    "multiviewTessellationShader": "VK_KHR_multiview",
    "pipelineFragmentShadingRate": "VK_KHR_fragment_shading_rate",
    "primitiveFragmentShadingRate": "VK_KHR_fragment_shading_rate",
    "primitiveFragmentShadingRateMeshShader": "VK_EXT_mesh_shader",
    "pushConstantBank": "VK_NV_push_constant_bank",
    "rayQuery": "VK_KHR_ray_query",
    "rayTracingMaintenance1": "VK_KHR_ray_tracing_maintenance1",
    "rayTracingMotionBlur": "VK_NV_ray_tracing_motion_blur",
    "rayTracingPipeline": "VK_KHR_ray_tracing_pipeline",
    "rayTracingPositionFetch": "VK_KHR_ray_tracing_position_fetch",
    "rayTraversalPrimitiveCulling": "VK_KHR_ray_tracing_pipeline",
    "runtimeDescriptorArray": "VK_EXT_descriptor_indexing",
    "scalarBlockLayout": "VK_EXT_scalar_block_layout",
    "shader64BitIndexing": "VK_EXT_shader_64bit_indexing",
    "shaderBFloat16CooperativeMatrix": "VK_KHR_shader_bfloat16",
    "shaderBFloat16DotProduct": "VK_KHR_shader_bfloat16",
    "shaderBFloat16Type": "VK_KHR_shader_bfloat16",
    "shaderBufferFloat16AtomicAdd": "VK_EXT_shader_atomic_float2",
    "shaderBufferFloat16AtomicMinMax": "VK_EXT_shader_atomic_float2",
    "shaderBufferFloat16Atomics": "VK_EXT_shader_atomic_float2",
    "shaderBufferFloat32AtomicAdd": "VK_EXT_shader_atomic_float",
    "shaderBufferFloat32AtomicMinMax": "VK_EXT_shader_atomic_float2",
    "shaderBufferFloat32Atomics": "VK_EXT_shader_atomic_float",
    "shaderBufferFloat64AtomicAdd": "VK_EXT_shader_atomic_float",
    "shaderBufferFloat64AtomicMinMax": "VK_EXT_shader_atomic_float2",
    "shaderBufferFloat64Atomics": "VK_EXT_shader_atomic_float",
    "shaderBufferInt64Atomics": "VK_KHR_shader_atomic_int64",
    "shaderCoreBuiltins": "VK_ARM_shader_core_builtins",
    "shaderDemoteToHelperInvocation": "VK_EXT_shader_demote_to_helper_invocation",
    "shaderDeviceClock": "VK_KHR_shader_clock",
    "shaderEnqueue": "VK_AMDX_shader_enqueue",
    "shaderExpectAssume": "VK_KHR_shader_expect_assume",
    "shaderFloat16": "VK_KHR_shader_float16_int8",
    "shaderFloat16VectorAtomics": "VK_NV_shader_atomic_float16_vector",
    "shaderFloat8": "VK_EXT_shader_float8",
    "shaderFloat8CooperativeMatrix": "VK_EXT_shader_float8",
    "shaderFloatControls2": "VK_KHR_shader_float_controls2",
    "shaderFmaFloat16": "VK_KHR_shader_fma",
    "shaderFmaFloat32": "VK_KHR_shader_fma",
    "shaderFmaFloat64": "VK_KHR_shader_fma",
    "shaderImageFloat32AtomicAdd": "VK_EXT_shader_atomic_float",
    "shaderImageFloat32AtomicMinMax": "VK_EXT_shader_atomic_float2",
    "shaderImageFloat32Atomics": "VK_EXT_shader_atomic_float",
    "shaderImageInt64Atomics": "VK_EXT_shader_image_atomic_int64",
    "shaderInputAttachmentArrayDynamicIndexing": "VK_EXT_descriptor_indexing",
    "shaderInputAttachmentArrayNonUniformIndexing": "VK_EXT_descriptor_indexing",
    "shaderInt8": "VK_KHR_shader_float16_int8",
    "shaderIntegerDotProduct": "VK_KHR_shader_integer_dot_product",
    "shaderIntegerFunctions2": "VK_INTEL_shader_integer_functions2",
    "shaderMaximalReconvergence": "VK_KHR_shader_maximal_reconvergence",
    "shaderQuadControl": "VK_KHR_shader_quad_control",
    "shaderRawAccessChains": "VK_NV_raw_access_chains",
    "shaderRelaxedExtendedInstruction": "VK_KHR_shader_relaxed_extended_instruction",
    "shaderReplicatedComposites": "VK_EXT_shader_replicated_composites",
    "shaderSMBuiltins": "VK_NV_shader_sm_builtins",
    "shaderSampledImageArrayNonUniformIndexing": "VK_EXT_descriptor_indexing",
    "shaderSharedFloat16AtomicAdd": "VK_EXT_shader_atomic_float2",
    "shaderSharedFloat16AtomicMinMax": "VK_EXT_shader_atomic_float2",
    "shaderSharedFloat16Atomics": "VK_EXT_shader_atomic_float2",
    "shaderSharedFloat32AtomicAdd": "VK_EXT_shader_atomic_float",
    "shaderSharedFloat32AtomicMinMax": "VK_EXT_shader_atomic_float2",
    "shaderSharedFloat32Atomics": "VK_EXT_shader_atomic_float",
    "shaderSharedFloat64AtomicAdd": "VK_EXT_shader_atomic_float",
    "shaderSharedFloat64AtomicMinMax": "VK_EXT_shader_atomic_float2",
    "shaderSharedFloat64Atomics": "VK_EXT_shader_atomic_float",
    "shaderSharedInt64Atomics": "VK_KHR_shader_atomic_int64",
    "shaderStorageBufferArrayNonUniformIndexing": "VK_EXT_descriptor_indexing",
    "shaderStorageImageArrayNonUniformIndexing": "VK_EXT_descriptor_indexing",
    "shaderStorageTensorArrayDynamicIndexing": "VK_ARM_tensors",
    "shaderStorageTensorArrayNonUniformIndexing": "VK_ARM_tensors",
    "shaderStorageTexelBufferArrayDynamicIndexing": "VK_EXT_descriptor_indexing",
    "shaderStorageTexelBufferArrayNonUniformIndexing": "VK_EXT_descriptor_indexing",
    "shaderSubgroupClock": "VK_KHR_shader_clock",
    "shaderSubgroupExtendedTypes": "VK_KHR_shader_subgroup_extended_types",
    "shaderSubgroupPartitioned": "VK_EXT_shader_subgroup_partitioned",
    "shaderSubgroupRotate": "VK_KHR_shader_subgroup_rotate",
    "shaderSubgroupUniformControlFlow": "VK_KHR_shader_subgroup_uniform_control_flow",
    "shaderTensorAccess": "VK_ARM_tensors",
    "shaderTerminateInvocation": "VK_KHR_shader_terminate_invocation",
    "shaderTileImageColorReadAccess": "VK_EXT_shader_tile_image",
    "shaderTileImageDepthReadAccess": "VK_EXT_shader_tile_image",
    "shaderTileImageStencilReadAccess": "VK_EXT_shader_tile_image",
    "shaderUniformBufferArrayNonUniformIndexing": "VK_EXT_descriptor_indexing",
    "shaderUniformTexelBufferArrayDynamicIndexing": "VK_EXT_descriptor_indexing",
    "shaderUniformTexelBufferArrayNonUniformIndexing": "VK_EXT_descriptor_indexing",
    "shaderUntypedPointers": "VK_KHR_shader_untyped_pointers",
    "shaderZeroInitializeWorkgroupMemory": "VK_KHR_zero_initialize_workgroup_memory",
    "shadingRateImage": "VK_NV_shading_rate_image",
    "spheres": "VK_NV_ray_tracing_linear_swept_spheres",
    "storageBuffer16BitAccess": "VK_KHR_16bit_storage",
    "storageBuffer8BitAccess": "VK_KHR_8bit_storage",
    "storageInputOutput16": "VK_KHR_16bit_storage",
    "storagePushConstant16": "VK_KHR_16bit_storage",
    "storagePushConstant8": "VK_KHR_8bit_storage",
    "subgroupSizeControl": "VK_EXT_subgroup_size_control",
    "taskShader": "VK_EXT_mesh_shader",
    "textureBlockMatch": "VK_QCOM_image_processing",
    "textureBlockMatch2": "VK_QCOM_image_processing2",
    "textureBoxFilter": "VK_QCOM_image_processing",
    "textureSampleWeighted": "VK_QCOM_image_processing",
    "tileShading": "VK_QCOM_tile_shading",
    "transformFeedback": "VK_EXT_transform_feedback",
    "uniformAndStorageBuffer16BitAccess": "VK_KHR_16bit_storage",
    "uniformAndStorageBuffer8BitAccess": "VK_KHR_8bit_storage",
    "variablePointers": "VK_KHR_variable_pointers",
    "variablePointersStorageBuffer": "VK_KHR_variable_pointers",
    "vulkanMemoryModel": "VK_KHR_vulkan_memory_model",
    "vulkanMemoryModelDeviceScope": "VK_KHR_vulkan_memory_model",
    "workgroupMemoryExplicitLayout": "VK_KHR_workgroup_memory_explicit_layout",
    "workgroupMemoryExplicitLayout16BitAccess": "VK_KHR_workgroup_memory_explicit_layout",
    "workgroupMemoryExplicitLayout8BitAccess": "VK_KHR_workgroup_memory_explicit_layout",
}
