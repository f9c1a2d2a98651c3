"""Where DXC's SPIR-V differs from its DXIL. docs/other-compilers.md lists the faults."""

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
    """DXC gives `isnan` and `isinf` of a buffer's element the type that a bool has in a buffer."""
    module = code.module

    def is_bool(value: int) -> bool:
        found = number(module, code.type_of(value)) if value in code.results else None
        return bool(found and found.kind == "bool")

    for each in code.all(Op.IsNan, Op.IsInf, *_KEEP_BOOLS):
        found = number(module, each.operands[0])
        if found and found.kind != "bool" and (each.op not in _KEEP_BOOLS or is_bool(each.operands[2])):
            truth = module.intern(Op.TypeBool)
            each.operands[0] = module.intern(Op.TypeVector, truth, found.columns) if found.columns > 1 else truth
    for each in code.all(Op.INotEqual):  # with which it turns such a uint back into a bool
        if is_bool(each.operands[2]):
            each.op, each.operands[3:] = Op.CopyObject, []


def refuse_row_major_in_raw_buffers(outline: Outline, code: str) -> None:
    """DXC lays out every matrix in a byte address buffer by columns."""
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
    """In Direct3D, bit fields of int and uint share a word. DXC gives each kind a word of its own."""

    def is_mixed(member: MemberFacts) -> bool:
        return len({each.kind for each in member.bit_fields}) > 1 or any(map(is_mixed, member.members.values()))

    for name, resource in compiled.facts.resources.items():
        if is_mixed(resource.contents):
            message = f"DXC does not pack the bit fields in '{name}' as Direct3D does: give those of a word one type"
            raise ShaderFault(message, compiled.places.get(name))


def read_constant_buffers_in_place(code: Code) -> None:
    """DXC copies a ConstantBuffer into a local variable, with a type that is invalid there."""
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
    # Only one that is set once can stand for its source.
    pointers = {variable: found[0] for variable, found in sources.items() if len(found) == 1 and found[0]}
    for each in code.all(Op.AccessChain, Op.Load) if pointers else ():
        if source := pointers.get(each.operands[2]):
            each.operands[2] = source
            if each.op == Op.AccessChain:
                storage, pointee = module[code.type_of(source)].operands[1], module[each.operands[0]].operands[2]
                each.operands[0] = module.intern(Op.TypePointer, storage, pointee)
                pointers[each.operands[1]] = each.operands[1]
                if Decoration.NonUniform in module.decorated(source):
                    module.decorated(each.operands[1])[Decoration.NonUniform] = []


def drop_unused_ray_queries(module: Module) -> None:
    """DXC declares them for any acceleration structure. Some devices trace rays without them."""
    if Capability.RayTracingKHR in module.capabilities and all(
        each.op != Op.TypeRayQueryKHR for each in module.globals
    ):
        module.forgo(Capability.RayQueryKHR, "SPV_KHR_ray_query")
