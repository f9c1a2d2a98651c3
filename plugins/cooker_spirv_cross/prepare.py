"""Edits a module so that it can be exported to an API other than Vulkan."""

import re
from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from cooker.sdk import Descriptor, ExportOptions, ShaderFault, SpecializationConstant, StageToExport
from cooker.sdk.spirv import (
    Capability,
    Decoration,
    Module,
    Op,
    StorageClass,
    keep_draw_offsets,
    run_passes,
    undo_flip,
    without_arrays,
)
from cooker_spirv_cross.rules import drop_plain_point_size, loosen_float_functions

PUSH_CONSTANTS = (0xFFFFFFFF, 0)  # the set and binding by which SPIRV-Cross knows them
_BOUND = (StorageClass.UniformConstant, StorageClass.Uniform, StorageClass.StorageBuffer)
_16_BIT_STORAGE = {
    Capability.StorageBuffer16BitAccess,
    Capability.UniformAndStorageBuffer16BitAccess,
    Capability.StoragePushConstant16,
}


class Resource(Struct, frozen=True):
    """One resource variable. A texture that is both sampled and compared has two, and so takes two registers."""

    variable: int
    key: tuple[int, int]
    """The variable's set and binding in the edited module."""
    descriptor: Descriptor
    is_pushed: bool = False


def source_language(options: ExportOptions) -> str:
    return "hlsl" if options.language in ("dxil", "dxbc") else options.language


def shader_model(options: ExportOptions) -> str:
    """Returns the shader model of the exported code. DXIL starts at 6.0, so a lower one only picks its binding map."""
    return max(options.shader_model, "6.0") if options.language == "dxil" else options.shader_model


def has_16_bit_types(module: Module, model: str) -> bool:
    """Returns whether the HLSL needs real 16-bit types, and refuses them in buffers before Shader Model 6.2.

    In those models they become min16float and its kin, which take 32 bits in a buffer.
    """
    if model < "6.2" and not _16_BIT_STORAGE.isdisjoint(module.capabilities):
        raise ShaderFault("16-bit types in a buffer need --shader-model 6.2 or later")
    return model >= "6.2" and any(each.operands[1] == 16 for each in module.in_globals(Op.TypeFloat, Op.TypeInt))


def prepare(stage: StageToExport, options: ExportOptions) -> tuple[Module, list[Resource]]:
    module = Module(_bake_constants(stage, options))
    if stage.header.y_flipped and not options.keep_flip:
        undo_flip(module)
    if source_language(options) != "glsl":
        drop_plain_point_size(module)
    if source_language(options) == "hlsl":
        if Capability.RayQueryKHR in module.capabilities and shader_model(options) < "6.5":
            raise ShaderFault("a ray query needs --shader-model 6.5 or later")
        keep_draw_offsets(module)  # HLSL's own ids already leave the offsets out
        loosen_float_functions(module)
    return module, list(_resources(module, stage))


def _bake_constants(stage: StageToExport, options: ExportOptions) -> bytes:
    if not (constants := stage.header.specialization_constants):
        return stage.spirv
    chosen = ((each, options.constants.get(each.name, options.constants.get(str(each.id)))) for each in constants)
    values = " ".join(f"{each.id}:{_literal(each, text)}" for each, text in chosen if text is not None)
    passes = [f"--set-spec-const-default-value={values}"] if values else []
    passes += ["--freeze-spec-const", "--fold-spec-const-op-composite", "--eliminate-dead-branches"]
    spirv, log = run_passes(stage.spirv, int(stage.header.vulkan.partition(".")[2]), passes)
    if not spirv:
        raise ShaderFault(f"the specialization constants cannot take these values: {' '.join(log.split())}")
    return spirv


def _literal(constant: SpecializationConstant, text: str) -> str:
    if constant.type == "bool":
        pattern, text = "true|false", {"1": "true", "0": "false"}.get(text, text.lower())
    elif "int" in constant.type:
        pattern = ("" if constant.type.startswith("u") else "-?") + "(0|[1-9][0-9]*|0x[0-9a-fA-F]+)"
    else:
        pattern = r"-?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?"
    if not re.fullmatch(pattern, text):
        raise ShaderFault(f"'{text}' is not a valid {constant.type} for the constant {constant.name or constant.id}")
    return text


def _resources(module: Module, stage: StageToExport) -> Iterator[Resource]:
    """Yields the resources in the order of their sets and bindings, and the push constants last."""
    slots: dict[tuple[int | None, int | None], list[int]] = {}
    for variable in module.variables(*_BOUND):
        slot = module.decoration(variable, Decoration.DescriptorSet), module.decoration(variable, Decoration.Binding)
        slots.setdefault(slot, []).append(variable)
    for first, second in pairwise(stage.header.descriptors):
        if (first.set, first.binding) == (second.set, second.binding):
            raise ShaderFault(f"'{first.name}' and '{second.name}' share a binding, which only Vulkan allows")
    for descriptor in stage.header.descriptors:
        for variable in slots.get((descriptor.set, descriptor.binding), ()):
            module.decorated(variable).update({Decoration.DescriptorSet: [0], Decoration.Binding: [variable]})
            yield Resource(variable, (0, variable), _half_of(descriptor, module, variable))
    for variable in module.variables(StorageClass.PushConstant):
        name = stage.header.push_constants.name if stage.header.push_constants else ""
        as_cbuffer = Descriptor(
            name=name,
            set=0,
            binding=0,
            count=1,
            register=None,
            space=0,
            descriptor_type="uniform_buffer",
            kind="cbuffer",
        )
        yield Resource(variable, PUSH_CONSTANTS, as_cbuffer, is_pushed=True)


def _half_of(descriptor: Descriptor, module: Module, variable: int) -> Descriptor:
    """Returns the descriptor of one variable.

    In a module from HLSL, a combined image sampler is still two variables.
    """
    element, arrays = without_arrays(module, module.pointee(variable))
    op, count = module[element].op, descriptor.count if arrays else 1
    if descriptor.descriptor_type != "combined_image_sampler" or op == Op.TypeSampledImage:
        return descriptor
    if op == Op.TypeSampler:
        return replace(descriptor, name=descriptor.sampler or descriptor.name, descriptor_type="sampler", count=count)
    return replace(descriptor, descriptor_type="sampled_image")
