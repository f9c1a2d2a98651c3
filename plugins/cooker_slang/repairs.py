"""Turns Slang's SPIR-V into what the core of the cooker expects."""

import re

from msgspec.structs import replace

from cooker.sdk import COUNTER_SUFFIX, GLOBALS, Facts, ShaderFault
from cooker.sdk.hlsl import Outline, SignatureElement
from cooker.sdk.spirv import (
    WHOLE,
    Capability,
    Code,
    Decoration,
    ExecutionMode,
    GlslFunction,
    Module,
    Op,
    SourceLanguage,
    StorageClass,
    from_text,
    number,
    without_arrays,
)
from cooker_slang.helpers import SIGNED_ATOMIC

_SIGNED: dict[int, int] = {Op.AtomicUMin: Op.AtomicSMin, Op.AtomicUMax: Op.AtomicSMax}
_RESOURCES = (StorageClass.Uniform, StorageClass.StorageBuffer)
_WRAPPERS = ("_Array_", "_MatrixStorage_")


def restore_resource_names(module: Module) -> None:
    """Gives buffers the names that they have in the source, and removes the names of Slang's wrapper members.

    Slang wraps arrays and ConstantBuffers in structs. The core looks through a member that has no name.
    """
    module.undecorate(Decoration.CounterBuffer)
    for variable in module.variables(*_RESOURCES):
        name = re.sub(r"\.counter$", COUNTER_SUFFIX, module.name(variable).removesuffix(".elements"))
        module.names[variable, WHOLE] = GLOBALS if name == "globalParams" else name
    for (target, member), name in module.names.items():
        if member == 0 and (name in ("__member0", "$base") or module.name(target).startswith(_WRAPPERS)):
            module.names[target, member] = ""


def restore_semantics(module: Module, outline: Outline) -> None:
    """Gives each varying its semantic. Slang emits none, but names each varying after its parameter and members.

    This also corrects the locations of render targets, which Slang numbers by their order, and marks the values of a
    patch, which Slang does not.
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


def with_signed_bools(facts: Facts) -> Facts:
    """Makes each `bool` attribute an int. Slang reads it as one, so its format must be signed."""
    vertex = (replace(each, kind="int") if each.kind == "bool" else each for each in facts.vertex)
    return replace(facts, vertex=tuple(vertex))


def drop_offsets_of_varyings(module: Module) -> None:
    """Removes the offset from the struct that Slang wraps a matrix varying in.

    Vulkan allows offsets only in buffers.
    """
    for variable in module.variables(StorageClass.Input, StorageClass.Output):
        module.decorated(without_arrays(module, module.pointee(variable))[0], 0).pop(Decoration.Offset, None)


def leave_spacing_to_the_hull(module: Module, stage: str) -> None:
    """Removes the equal spacing that Slang gives a domain stage whatever the hull stage's partitioning is."""
    if stage == "domain":
        module.modes = [mode for mode in module.modes if mode.operands[1] != ExecutionMode.SpacingEqual]


def pack_halves(code: Code) -> None:
    """Turns Slang's `f32tof16`, which converts to a 16-bit float, into PackHalf2x16.

    The core rounds toward zero only where halves are packed.
    """
    module = code.module
    for each in code.all(Op.UConvert):
        bits = code.results.get(each.operands[2])
        half = code.results.get(bits.operands[2]) if bits and bits.op == Op.Bitcast else None
        value = half.operands[2] if half and half.op == Op.FConvert else 0
        source, result = value and number(module, code.type_of(value)), number(module, each.operands[0])
        if not (source and result and source.width == result.width == 4 and source.columns == result.columns):
            continue
        real, word = module.intern(Op.TypeFloat, 32), module.intern(Op.TypeInt, 32, 0)
        packed = []
        for at in range(source.columns):
            part = code.before(each, Op.CompositeExtract, real, value, at) if source.columns > 1 else value
            pair = code.before(
                each, Op.CompositeConstruct, module.intern(Op.TypeVector, real, 2), part, code.constant(real, 0)
            )
            packed.append(code.before(each, Op.ExtInst, word, module.glsl_functions(), GlslFunction.PackHalf2x16, pair))
        each.op, each.operands[2:] = Op.CompositeConstruct if source.columns > 1 else Op.CopyObject, packed
    code.commit()


def sign_atomics(module: Module) -> None:
    """Makes the minimum or maximum signed in each function that `helpers` defines for signed atomics."""
    is_signed = False
    for each in module.in_body(Op.Function, *_SIGNED):
        if each.op == Op.Function:
            is_signed = module.name(each.operands[1]).startswith(SIGNED_ATOMIC)
        elif is_signed:
            each.op = _SIGNED[each.op]


def forgo_later_capabilities(module: Module) -> None:
    """Removes the capabilities for a layer and a viewport index that Slang declares even below SPIR-V 1.5."""
    if module.version < (1, 5):
        later = (Capability.ShaderLayer, Capability.ShaderViewportIndex)
        module.capabilities = [each for each in module.capabilities if each not in later]


def call_the_source_hlsl(module: Module) -> None:
    """Sets the source language to HLSL. Validation layers from before 2024 refuse a module whose language is Slang."""
    for each in module.sources:
        if each.op == Op.Source:
            each.operands[0] = SourceLanguage.HLSL
