"""Works out what a module needs of a device, by the Vulkan specification's appendix "Vulkan Environment for SPIR-V".

Vulkan's registry says what each capability and extension needs. The rest of this file finds the needs that no
capability or extension signals.
"""

from collections.abc import Iterator

from cooker.base.notes import ShaderFault
from cooker.model.header import Descriptor
from cooker.spirv import registry
from cooker.spirv.built_ins import has_built_in
from cooker.spirv.code import Code
from cooker.spirv.enums import BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, Op, Scope, StorageClass
from cooker.spirv.module import Instruction, Module
from cooker.spirv.types import Number, number

_STORES = {"pixel": "fragmentStoresAndAtomics"} | dict.fromkeys(
    ("vertex", "hull", "domain", "geometry"), "vertexPipelineStoresAndAtomics"
)
_IN_MULTIVIEW = {"geometry": "multiviewGeometryShader", "mesh": "multiviewMeshShader"} | dict.fromkeys(
    ("hull", "domain"), "multiviewTessellationShader"
)
_WITH_CAPABILITY: dict[int, str] = {
    Capability.MeshShadingEXT: "meshShader",
    Capability.VariablePointers: "variablePointersStorageBuffer",
}
_WITH_MODE: dict[int, str] = {
    ExecutionMode.LocalSizeId: "maintenance4",
    ExecutionMode.SubgroupUniformControlFlowKHR: "shaderSubgroupUniformControlFlow",
    ExecutionMode.MaximallyReconvergesKHR: "shaderMaximalReconvergence",
}
_WITH_EXTENSION = {
    "SPV_KHR_terminate_invocation": "shaderTerminateInvocation",
    "SPV_KHR_relaxed_extended_instruction": "shaderRelaxedExtendedInstruction",
}
_FLOAT_CONTROLS = range(ExecutionMode.DenormPreserve, ExecutionMode.RoundingModeRTZ + 1)
_ATOMICS: dict[int, str] = {
    **dict.fromkeys(range(Op.AtomicLoad, Op.AtomicXor + 1), "Atomics"),
    **{Op.AtomicFAddEXT: "AtomicAdd", Op.AtomicFMinEXT: "AtomicMinMax", Op.AtomicFMaxEXT: "AtomicMinMax"},
}
_MEMORIES: dict[int, str] = {
    StorageClass.Image: "Image",
    StorageClass.Workgroup: "Shared",
    StorageClass.TaskPayloadWorkgroupEXT: "Shared",
}
_DERIVATIVE_GROUPS = ExecutionMode.DerivativeGroupQuadsKHR, ExecutionMode.DerivativeGroupLinearKHR
_SUBGROUP = {*range(Op.GroupNonUniformElect, Op.GroupNonUniformQuadSwap + 1), Op.GroupNonUniformRotateKHR}
_TELLING = {*_ATOMICS, *_SUBGROUP, Op.ReadClockKHR, Op.FmaKHR}


def required_features(module: Module, stage: str, descriptors: tuple[Descriptor, ...], vulkan: str) -> set[str]:
    """Returns the names of the device features that the module needs.

    A need that has no feature is named by its property, its extension, or the flag of its subgroup operation.
    """
    needs = {
        *_of_registry(module, vulkan),
        *_of_declarations(module),
        *_of_views(module, stage),
        *_of_stage(module, stage, descriptors),
        *_of_code(module),
    }
    return needs - {registry.EXTENSION_OF.get(need) for need in needs}


def _of_registry(module: Module, vulkan: str) -> Iterator[str]:
    try:
        alternatives = [registry.CAPABILITIES[capability] for capability in module.capabilities]
        alternatives += (registry.SPIRV_EXTENSIONS[extension] for extension in module.extensions)
    except KeyError as unknown:
        kind = "extension" if isinstance(unknown.args[0], str) else "capability"
        raise ShaderFault(
            f"this needs the SPIR-V {kind} {unknown}, which is in no version of Vulkan that the cooker knows"
        ) from None
    for ways in alternatives:
        if "rayQuery" in ways and Capability.RayTracingKHR not in module.capabilities:
            ways = ("rayQuery",)  # some devices have ray queries without ray-tracing pipelines
        versions = [way for way in ways if way[0].isdigit()]
        if ways and not any(version <= vulkan for version in versions):
            yield next(way for way in ways if way not in versions)


def _of_declarations(module: Module) -> Iterator[str]:
    yield from filter(None, map(_WITH_CAPABILITY.get, module.capabilities))
    yield from filter(None, map(_WITH_EXTENSION.get, module.extensions))
    for _, mode, *operands in (each.operands for each in module.modes):
        if mode in _WITH_MODE:
            yield _WITH_MODE[mode]
        elif mode in _FLOAT_CONTROLS:
            yield f"shader{ExecutionMode(mode).name}Float{operands[0]}"
    if any(len(module[each].operands) > 3 for each in module.variables(StorageClass.Workgroup)):
        yield "shaderZeroInitializeWorkgroupMemory"
    if any(module.decoration(output, Decoration.Index) for output in module.variables(StorageClass.Output)):
        yield "dualSrcBlend"
    if has_built_in(module, BuiltIn.PrimitiveShadingRateKHR):
        yield "primitiveFragmentShadingRate"
        if module.entry.model == ExecutionModel.MeshEXT:
            yield "primitiveFragmentShadingRateMeshShader"


def _of_views(module: Module, stage: str) -> Iterator[str]:
    """Yields the multiview feature for a stage that reads its view index, and so is meant for a multiview pass."""
    if stage in _IN_MULTIVIEW and has_built_in(module, BuiltIn.ViewIndex):
        yield _IN_MULTIVIEW[stage]


def _of_stage(module: Module, stage: str, descriptors: tuple[Descriptor, ...]) -> Iterator[str]:
    if stage in _STORES and any(descriptor.writable for descriptor in descriptors):
        yield _STORES[stage]
    if any(descriptor.kind == "texture_cube" and descriptor.arrayed for descriptor in descriptors):
        yield "imageCubeArray"  # not every compiler declares the capability for cube arrays
    if stage == "amplification" or (stage == "mesh" and module.variables(StorageClass.TaskPayloadWorkgroupEXT)):
        yield "taskShader"
    if stage in ("amplification", "mesh") and module.mode(*_DERIVATIVE_GROUPS):
        yield "meshAndTaskShaderDerivatives"
    if any(descriptor.kind == "acceleration_structure" for descriptor in descriptors):
        yield "accelerationStructure"


def _of_code(module: Module) -> Iterator[str]:
    if not (telling := module.in_body(*_TELLING)):
        return
    code = Code(module)
    yield from (need for _, need in atomic_needs(module, code))
    for each in telling:
        if each.op in _SUBGROUP:
            value = code.type_of(each.operands[3]) if each.op == Op.GroupNonUniformAllEqual else each.operands[0]
            yield from _of_subgroup_operation(module, each, number(module, value))
        elif each.op == Op.ReadClockKHR:
            yield "shaderDeviceClock" if module.integer(each.operands[2]) == Scope.Device else "shaderSubgroupClock"
        elif each.op == Op.FmaKHR and (operand := number(module, each.operands[0])):
            yield f"shaderFmaFloat{8 * operand.width}"


def atomic_needs(module: Module, code: Code) -> Iterator[tuple[int, str]]:
    """Yields the pointer of each atomic operation that needs a feature, and that feature."""
    for each in module.in_body(*_ATOMICS):
        pointer = each.operands[0 if each.op == Op.AtomicStore else 2]
        yield from ((pointer, need) for need in _of_atomic(module, each.op, module[code.type_of(pointer)]))


def _of_atomic(module: Module, op: int, pointer_type: Instruction) -> Iterator[str]:
    _, storage, pointee = pointer_type.operands
    value, memory = number(module, pointee), _MEMORIES.get(storage, "Buffer")
    if value and value.kind == "float" and value.columns == 1:
        yield f"shader{memory}Float{8 * value.width}{_ATOMICS[op]}"
    elif value and value.width == 8:
        yield f"shader{memory}Int64Atomics"


def _of_subgroup_operation(module: Module, operation: Instruction, value: Number | None) -> Iterator[str]:
    if value and value.width != 4 and value.base != "double":
        yield "shaderSubgroupExtendedTypes"
    is_broadcast = operation.op in (Op.GroupNonUniformBroadcast, Op.GroupNonUniformQuadBroadcast)
    if is_broadcast and operation.operands[4] not in module:
        yield "subgroupBroadcastDynamicId"
