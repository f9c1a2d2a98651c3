"""Declares the capabilities that compilers leave out, and those that our own edits call for."""

from cooker.spirv.accesses import Accesses
from cooker.spirv.enums import BuiltIn, Capability, Decoration, Op, StorageClass
from cooker.spirv.module import Module
from cooker.spirv.resources import Resource
from cooker.spirv.types import ARRAYS, number, without_arrays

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
_SKIPS_PRIMITIVES = 0x100 | 0x200  # these ray flags skip triangles and procedural primitives
_STORES = (Op.Store, Op.AtomicStore, Op.CopyMemory)  # these instructions have no result
# For scalars of each size in bytes, this gives the capability for buffers, the one for push constants, their extension,
# and the minor version of SPIR-V that no longer needs the extension.
_SMALL_SCALARS = {
    2: (Capability.UniformAndStorageBuffer16BitAccess, Capability.StoragePushConstant16, "SPV_KHR_16bit_storage", 3),
    1: (Capability.UniformAndStorageBuffer8BitAccess, Capability.StoragePushConstant8, "SPV_KHR_8bit_storage", 5),
}
# For each capability, this gives its extension, and the minor version of SPIR-V that no longer needs it.
_EXTENSIONS = {
    Capability.DemoteToHelperInvocation: ("SPV_EXT_demote_to_helper_invocation", 6),
    Capability.DrawParameters: ("SPV_KHR_shader_draw_parameters", 3),
    Capability.FragmentBarycentricKHR: ("SPV_KHR_fragment_shader_barycentric", None),
    Capability.FragmentFullyCoveredEXT: ("SPV_EXT_fragment_fully_covered", None),
    Capability.FragmentShadingRateKHR: ("SPV_KHR_fragment_shading_rate", None),
    Capability.Int64ImageEXT: ("SPV_EXT_shader_image_int64", None),
    Capability.MeshShadingEXT: ("SPV_EXT_mesh_shader", None),
    Capability.RayQueryKHR: ("SPV_KHR_ray_query", None),
    Capability.RayTracingKHR: ("SPV_KHR_ray_tracing", None),
    Capability.DeviceGroup: ("SPV_KHR_device_group", 3),
    Capability.MultiView: ("SPV_KHR_multiview", 3),
    Capability.ShaderViewportIndexLayerEXT: ("SPV_EXT_shader_viewport_index_layer", None),
    Capability.StencilExportEXT: ("SPV_EXT_shader_stencil_export", None),
}
_OF_BUILT_INS = {
    **dict.fromkeys((BuiltIn.BaseVertex, BuiltIn.BaseInstance, BuiltIn.DrawIndex), Capability.DrawParameters),
    **dict.fromkeys((BuiltIn.BaryCoordKHR, BuiltIn.BaryCoordNoPerspKHR), Capability.FragmentBarycentricKHR),
    **dict.fromkeys((BuiltIn.ShadingRateKHR, BuiltIn.PrimitiveShadingRateKHR), Capability.FragmentShadingRateKHR),
    **dict.fromkeys((BuiltIn.SubgroupSize, BuiltIn.SubgroupLocalInvocationId), Capability.GroupNonUniform),
    **dict.fromkeys((BuiltIn.SampleId, BuiltIn.SamplePosition), Capability.SampleRateShading),
    BuiltIn.DeviceIndex: Capability.DeviceGroup,
    BuiltIn.ClipDistance: Capability.ClipDistance,
    BuiltIn.CullDistance: Capability.CullDistance,
    BuiltIn.FragStencilRefEXT: Capability.StencilExportEXT,
    BuiltIn.FullyCoveredEXT: Capability.FragmentFullyCoveredEXT,
    BuiltIn.ViewIndex: Capability.MultiView,
    BuiltIn.ViewportIndex: Capability.MultiViewport,
}


def declare(module: Module, capability: Capability) -> None:
    """Adds a capability, with the extension that the module's version needs for it."""
    extension, core_since = _EXTENSIONS.get(capability, (None, None))
    module.require(capability, None if core_since and module.version >= (1, core_since) else extension)


def declare_built_in(module: Module, builtin: BuiltIn, stage: str) -> None:
    if builtin in _OF_BUILT_INS:
        declare(module, _OF_BUILT_INS[builtin])
    if builtin in (BuiltIn.Layer, BuiltIn.ViewportIndex) and stage in ("vertex", "domain"):
        core = Capability.ShaderLayer if builtin == BuiltIn.Layer else Capability.ShaderViewportIndex
        declare(module, core if module.version >= (1, 5) else Capability.ShaderViewportIndexLayerEXT)
    elif builtin in (BuiltIn.Layer, BuiltIn.PrimitiveId) and stage == "pixel":
        declare(module, Capability.Geometry)
    elif builtin == BuiltIn.PointSize and stage not in ("vertex", "mesh"):
        declare(module, Capability.GeometryPointSize if stage == "geometry" else Capability.TessellationPointSize)


def declare_primitive_culling(module: Module) -> None:
    """Declares the capability for a ray whose flags skip triangles or boxes.

    The code may compute the flags, so this also looks at the constants that they are made of.
    """
    if not {Capability.RayQueryKHR, Capability.RayTracingKHR}.intersection(module.capabilities):
        return
    rays = module.in_body(Op.TraceRayKHR, Op.RayQueryInitializeKHR)
    flags = [each.operands[1 if each.op == Op.TraceRayKHR else 2] for each in rays]
    joins = module.in_body(Op.BitwiseOr, Op.BitwiseXor, Op.IAdd, Op.IMul, Op.Select, Op.Phi, Op.Bitcast)
    parts = {each.operands[1]: each.operands[2:] for each in joins}
    for each in flags:
        flags += parts.pop(each, ())
    if any((module.integer(each) or 0) & _SKIPS_PRIMITIVES for each in flags):
        module.require(Capability.RayTraversalPrimitiveCullingKHR)


def require_indexing(module: Module, capability: Capability) -> None:
    is_core = capability <= Capability.StorageImageArrayDynamicIndexing or module.version >= (1, 5)
    module.require(capability, None if is_core else "SPV_EXT_descriptor_indexing")


def mark_non_uniform(module: Module, accesses: Accesses, every_index: bool) -> None:
    """Decorates everything that follows from a non-uniform index into an array of descriptors as NonUniform.

    Vulkan needs the decoration on all of it, and DXC loses it at a variable or a call. With `every_index`, each
    computed index counts as if it were wrapped in NonUniformResourceIndex.
    """
    if not every_index and Capability.ShaderNonUniform not in module.capabilities:
        return

    def varies(index: int) -> bool:
        return module.integer(index) is None and (every_index or Decoration.NonUniform in module.decorated(index))

    marked = set()
    for variable in module.variables(StorageClass.UniformConstant, StorageClass.Uniform, StorageClass.StorageBuffer):
        if module[module.pointee(variable)].op in ARRAYS:
            computed = (use for use in accesses[variable] if use.indices and varies(use.indices[0]))
            marked |= {use.instruction.operands[1] for use in computed if use.instruction.op not in _STORES}
    for each in module.in_body(Op.SampledImage, Op.Image, Op.CopyObject):
        if not marked.isdisjoint(each.operands[2:]):
            marked.add(each.operands[1])
    for result in sorted(marked):
        module.decorated(result)[Decoration.NonUniform] = []
        require_indexing(module, Capability.ShaderNonUniform)


def declare_array_indexing(module: Module, resources: list[Resource], accesses: Accesses) -> None:
    """Declares the capabilities for computed indices into arrays of descriptors, which compilers leave out."""
    for resource in resources:
        kind = _INDEXED.get(resource.descriptor_type)
        if not kind or module[module.pointee(resource.variables[0])].op not in ARRAYS:
            continue
        for variable in resource.variables:
            for access in accesses[variable]:
                if access.makes_pointer and access.indices and module.integer(access.indices[0]) is None:
                    uniform = Decoration.NonUniform not in module.decorated(access.instruction.operands[1])
                    require_indexing(module, Capability[f"{kind}Array{'Dynamic' if uniform else 'NonUniform'}Indexing"])


def declare_small_buffers(module: Module) -> None:
    """Declares the capabilities for 16-bit types in buffers, including one that a wider capability implies.

    Compilers leave out the implied one for storage buffers. But a device has a feature for each capability, and the
    header requires a feature only if its capability is declared.
    """
    if all(each.operands[1] != 16 for each in module.in_globals(Op.TypeInt, Op.TypeFloat)):
        return
    extension = None if module.version >= (1, 3) else "SPV_KHR_16bit_storage"
    for variable in module.variables(StorageClass.Uniform, StorageClass.StorageBuffer):
        if 2 in _widths_of(module, [variable]):
            # An old-style storage buffer has the storage class Uniform too.
            is_uniform = module[variable].operands[2] == StorageClass.Uniform
            if is_uniform:
                module.require(Capability.UniformAndStorageBuffer16BitAccess, extension)
            block = module.decorated(without_arrays(module, module.pointee(variable))[0])
            if not is_uniform or Decoration.BufferBlock in block:
                module.require(Capability.StorageBuffer16BitAccess, extension)


def declare_small_push_constants(module: Module) -> None:
    """Adjusts the capabilities for 8-bit and 16-bit types after a cbuffer has become push constants."""
    pushed = _widths_in(module, StorageClass.PushConstant)
    for width in pushed & _SMALL_SCALARS.keys():
        in_buffers, in_push_constants, extension, core_since = _SMALL_SCALARS[width]
        module.require(in_push_constants, None if module.version >= (1, core_since) else extension)
        has_addresses = Capability.PhysicalStorageBufferAddresses in module.capabilities
        if width not in _widths_in(module, StorageClass.Uniform, StorageClass.StorageBuffer) and not has_addresses:
            module.capabilities = [each for each in module.capabilities if each != in_buffers]


def _widths_in(module: Module, *storage: StorageClass) -> set[int]:
    return _widths_of(module, module.variables(*storage))


def _widths_of(module: Module, variables: list[int]) -> set[int]:
    waiting, seen, widths = set(map(module.pointee, variables)), set[int](), set[int]()
    while waiting := waiting - seen:
        seen.add(type_id := waiting.pop())
        element, _ = without_arrays(module, type_id)
        if numeric := number(module, element):
            widths.add(numeric.width)
        elif module[element].op == Op.TypeStruct:
            waiting.update(module[element].operands[1:])
    return widths
