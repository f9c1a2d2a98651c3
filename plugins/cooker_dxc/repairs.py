"""Where DXC's SPIR-V differs from its DXIL. docs/hlsl.md lists what is left."""

import re
from itertools import pairwise

from cooker.compiler import Compiled
from cooker.facts import MemberFacts
from cooker.hlsl.check.program import Program
from cooker.hlsl.tree.symbols import Alias, Field, Symbol
from cooker.hlsl.tree.types import Numeric, Struct, innermost, numeric_type
from cooker.notes import ShaderFault
from cooker.spirv.code import Code
from cooker.spirv.enums import Op
from cooker.spirv.types import number

_RAW_ACCESS = re.compile(r"\.\n(Load|Store)\n(?:<\n((?:[^<>();]|<[^<>]*+>)*+)>\n)?\((?=(?:[^;]*\n(\w+)\n\)\n;)?)")
_KEEP_BOOLS = (Op.LogicalNot, Op.Any, Op.All, Op.CompositeExtract, Op.VectorShuffle)
HINTS = {"sign intrinsic function unimplemented": "DXC has no sign() of a uint for Vulkan: write (x != 0) instead"}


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


def refuse_row_major_in_raw_buffers(program: Program, code: str) -> None:
    """DXC lays out every matrix in a byte address buffer by columns."""
    tokens = code.split("\n") if "row_major" in code else []
    types = {each for each in set(tokens) if any(map(_has_rows, program.named(each)))}
    if any(each.startswith("#") and "row_major" in each for each in tokens):
        types |= {each for each in set(tokens) if (found := numeric_type(each)) and found.is_matrix}
    values = {name for type, name in pairwise(tokens) if type in types}  # a `Store` need not name its type
    for match in _RAW_ACCESS.finditer(code) if tokens else ():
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


def _has_rows(symbol: Symbol) -> bool:
    """Of a type's name, or a struct's member."""
    if not isinstance(symbol, Alias | Field):
        return False
    type = innermost(symbol.type)
    if isinstance(type, Struct):
        return any(map(_has_rows, type.fields))
    return isinstance(type, Numeric) and type.is_matrix and "row_major" in symbol.modifiers
