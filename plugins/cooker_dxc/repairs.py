"""Repairs or refuses the cases in which DXC's SPIR-V differs from its DXIL. docs/other-compilers.md lists them."""

import re
from itertools import pairwise

from cooker.sdk import Compiled, MemberFacts, ShaderFault
from cooker.sdk.hlsl import Outline
from cooker.sdk.spirv import (
    Capability,
    Code,
    Decoration,
    Module,
    Op,
    StorageClass,
    number,
)

_RAW_ACCESS = re.compile(
    r"\.\n(Load|Store)\n(?:<\n((?:[^<>();]|<[^<>]*+>)*+)>\n)?\((?=(?:(?<=Store\n\()[^;]*\n(\w++)\n\)\n;)?)"
)
_KEEP_BOOLS = (Op.LogicalNot, Op.Any, Op.All, Op.CompositeExtract, Op.VectorShuffle)


def explained(message: str) -> str:
    """Adds a remedy to a message with which DXC gives up on valid HLSL."""
    if message == "sign intrinsic function unimplemented":
        return "DXC has no sign() of a uint for Vulkan: write (x != 0) instead"
    if message.startswith("DXC failed: Internal") or message.endswith("unimplemented"):
        return f"{message}. The default compiler may take this: set 'compiler: glslang'"
    return message


def fix_tests_of_buffer_elements(code: Code) -> None:
    """Makes `isnan` and `isinf` of a buffer's element give a bool. DXC gives them the type of a bool in a buffer."""
    module = code.module

    def is_bool(value: int) -> bool:
        numeric = number(module, code.type_of(value)) if value in code.results else None
        return bool(numeric and numeric.kind == "bool")

    for each in code.all(Op.IsNan, Op.IsInf, *_KEEP_BOOLS):
        numeric = number(module, each.operands[0])
        if numeric and numeric.kind != "bool" and (each.op not in _KEEP_BOOLS or is_bool(each.operands[2])):
            truth = module.intern(Op.TypeBool)
            each.operands[0] = module.intern(Op.TypeVector, truth, numeric.columns) if numeric.columns > 1 else truth
    for each in code.all(Op.INotEqual):  # DXC uses this to turn such a uint back into a bool
        if is_bool(each.operands[2]):
            each.op, each.operands[3:] = Op.CopyObject, []


def refuse_row_major_in_raw_buffers(outline: Outline, code: str) -> None:
    """Refuses a row_major matrix in a byte address buffer, since DXC lays out every matrix there by columns."""
    if "row_major" not in code:
        return
    tokens = code.split("\n")
    types = set(filter(outline.holds_row_major, set(tokens)))
    values = {name for type, name in pairwise(tokens) if type in types}  # a `Store` need not name its type
    for match in _RAW_ACCESS.finditer(code):
        words = set((match[2] or "").split())
        if words & {"row_major", *types} or (not words and match[1] == "Store" and match[3] in values):
            message = f"DXC ignores row_major in {match[1]}<T>: use column_major, or 'compiler: glslang'"
            raise ShaderFault(message, code.count("\n", 0, match.start(1)))


def refuse_mixed_bit_fields(compiled: Compiled) -> None:
    """Refuses bit fields of different types in one word. Direct3D packs int and uint together, and DXC does not."""

    def is_mixed(member: MemberFacts) -> bool:
        return len({each.kind for each in member.bit_fields}) > 1 or any(map(is_mixed, member.members.values()))

    for name, resource in compiled.facts.resources.items():
        if is_mixed(resource.contents):
            message = f"DXC does not pack the bit fields in '{name}' as Direct3D does: use one type within each word"
            raise ShaderFault(message, compiled.places.get(name))


def read_constant_buffers_in_place(code: Code) -> None:
    """Makes the code read a ConstantBuffer directly. DXC copies it to a local variable, whose type is invalid there."""
    module, sources = code.module, dict[int, list[int]]()
    blocks = {target for (target, _), each in module.decorations.items() if Decoration.Block in each}
    local = {
        each.operands[1]
        for each in code.all(Op.Variable)
        if each.operands[2] == StorageClass.Function and module[each.operands[0]].operands[2] in blocks
    }
    for store in (each for each in code.all(Op.Store) if each.operands[0] in local):
        value = code.results[store.operands[1]]
        sources.setdefault(store.operands[0], []).append(value.operands[2] if value.op == Op.Load else 0)
    # Only a variable that is set once can be replaced with its source.
    pointers = {variable: stored[0] for variable, stored in sources.items() if len(stored) == 1 and stored[0]}
    if not pointers:
        return
    for each in code.all(Op.AccessChain, Op.Load):
        if source := pointers.get(each.operands[2]):
            each.operands[2] = source
            if each.op == Op.AccessChain:
                storage, pointee = module[code.type_of(source)].operands[1], module[each.operands[0]].operands[2]
                each.operands[0] = module.intern(Op.TypePointer, storage, pointee)
                pointers[each.operands[1]] = each.operands[1]
                if Decoration.NonUniform in module.decorated(source):
                    module.decorated(each.operands[1])[Decoration.NonUniform] = []


def drop_unused_ray_queries(module: Module) -> None:
    """Removes the capability for ray queries from a ray-tracing stage that has none.

    DXC declares it for any acceleration structure, and some devices can trace rays without it.
    """
    if Capability.RayTracingKHR in module.capabilities and all(
        each.op != Op.TypeRayQueryKHR for each in module.globals
    ):
        module.forgo(Capability.RayQueryKHR, "SPV_KHR_ray_query")
