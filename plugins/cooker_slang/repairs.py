"""From Slang's SPIR-V to what the core expects."""

import re

from cooker.sdk import COUNTER_SUFFIX, GLOBALS, ShaderFault
from cooker.sdk.hlsl import Outline, SignatureElement
from cooker.sdk.spirv import (
    WHOLE,
    Decoration,
    ExecutionMode,
    Module,
    Op,
    SourceLanguage,
    StorageClass,
    from_text,
    without_arrays,
)

_RESOURCES = (StorageClass.Uniform, StorageClass.StorageBuffer)
_WRAPPERS = ("_Array_", "_MatrixStorage_")


def restore_resource_names(module: Module) -> None:
    """Slang wraps arrays and ConstantBuffers in structs. The core looks through a member without a name."""
    module.undecorate(Decoration.CounterBuffer)
    for variable in module.variables(*_RESOURCES):
        name = re.sub(r"\.counter$", COUNTER_SUFFIX, module.name(variable).removesuffix(".elements"))
        module.names[variable, WHOLE] = GLOBALS if name == "globalParams" else name
    for (target, member), name in module.names.items():
        if member == 0 and (name in ("__member0", "$base") or module.name(target).startswith(_WRAPPERS)):
            module.names[target, member] = ""


def restore_semantics(module: Module, outline: Outline) -> None:
    """Slang emits none, but it names each varying after its parameter and members.

    It also numbers render targets by their order, and does not mark the values of a patch as such.
    """
    for variable in module.variables(StorageClass.Input, StorageClass.Output):
        decorations = module.decorated(variable)
        if Decoration.Location in decorations:
            first = _first_element(module, variable, outline)
            decorations[Decoration.UserSemantic] = from_text(f"{first.name}{first.index}")
            if first.name == "SV_TARGET" and first.location is None:
                decorations[Decoration.Location] = [first.index]
            if first.is_relaxed:
                decorations[Decoration.RelaxedPrecision] = []
            if first.patch:
                decorations[Decoration.Patch] = []


def _first_element(module: Module, variable: int, outline: Outline) -> SignatureElement:
    name, output = module.name(variable), module[variable].operands[2] == StorageClass.Output
    owner, *members = name.removeprefix("entryPointParam_").split(".")
    alike = [each for each in outline.signature if each.output == output and list(each.path[1:]) == members]
    named = [each for each in alike if each.path[0] == owner]
    rows = list({(each.name, each.index, each.patch): each for each in named or alike}.values())
    if len({(row.name, row.index - at, row.patch) for at, row in enumerate(rows)}) != 1:
        raise ShaderFault(f"cannot tell which semantic Slang gave '{name}': use a simpler struct")
    if not rows[0].name:
        raise ShaderFault(f"'{name}' needs a semantic", rows[0].token)
    return rows[0]


def drop_offsets_of_varyings(module: Module) -> None:
    """Slang wraps a matrix varying in a struct that is laid out as if for a buffer, which Vulkan forbids."""
    for variable in module.variables(StorageClass.Input, StorageClass.Output):
        module.decorated(without_arrays(module, module.pointee(variable))[0], 0).pop(Decoration.Offset, None)


def leave_spacing_to_the_hull(module: Module, stage: str) -> None:
    """Slang gives a domain stage equal spacing, whatever the hull stage's partitioning."""
    if stage == "domain":
        module.modes = [mode for mode in module.modes if mode.operands[1] != ExecutionMode.SpacingEqual]


def call_the_source_hlsl(module: Module) -> None:
    """Validation layers from before 2024 refuse a module whose language is Slang."""
    for each in module.sources:
        if each.op == Op.Source:
            each.operands[0] = SourceLanguage.HLSL
