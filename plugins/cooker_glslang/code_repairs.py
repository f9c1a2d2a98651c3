"""Repairs to the instructions in glslang's functions, before the optimizer can build on their faults."""

import math
import struct

from cooker.compiler import Unit
from cooker.facts import ResourceFacts
from cooker.notes import ShaderFault
from cooker.spirv.accesses import splice
from cooker.spirv.blocks import read_field
from cooker.spirv.code import Code
from cooker.spirv.enums import Op, StorageClass
from cooker.spirv.module import Instruction, Module
from cooker.spirv.packing import Field, Rules, pack
from cooker.spirv.types import number

_WORD_SIZE = 4
_SIGNED: dict[int, Op] = {Op.AtomicUMin: Op.AtomicSMin, Op.AtomicUMax: Op.AtomicSMax}


def fix_float_remainders(code: Code) -> None:
    """HLSL's remainder has the sign of the dividend. glslang emits the form that takes the divisor's."""
    for each in code.all(Op.FMod):
        each.op = Op.FRem
        dividend, divisor = (_value(code, operand) for operand in each.operands[2:])
        if math.isfinite(dividend) and math.isfinite(divisor) and divisor:  # the optimizer does not fold OpFRem
            each.op, each.operands[2:] = Op.CopyObject, [code.constant(each.operands[0], math.fmod(dividend, divisor))]


def multiply_marked_matrices_by_components(code: Code) -> None:
    """The mark is a factor of 1 that was converted from an int at run time, which only our repair writes."""
    marked = set()
    for each in code.all(Op.MatrixTimesScalar):
        factor = code.results[each.operands[3]]
        if factor.op == Op.ConvertSToF and code.module.integer(factor.operands[2]) == 1:
            each.op, each.operands[3:] = Op.CopyObject, []
            marked.add(each.operands[1])
    for each in code.all(Op.MatrixTimesMatrix):
        type_id, result, left, right = each.operands
        if left in marked or right in marked:
            if not type_id == code.type_of(left) == code.type_of(right):
                raise ShaderFault("'*' needs two matrices of one shape: did you mean mul()?")
            _, row, rows = code.module[type_id].operands
            parts = [
                [code.before(each, Op.CompositeExtract, row, side, at) for side in (left, right)] for at in range(rows)
            ]
            products = [code.before(each, Op.FMul, row, *pair) for pair in parts]
            each.op, each.operands = Op.CompositeConstruct, [type_id, result, *products]


def fix_any_and_all(code: Code) -> None:
    """glslang hands OpAny and OpAll a scalar, or numbers, as they are."""
    module = code.module
    for each in code.all(Op.Any, Op.All):
        truth, _, value = each.operands
        found = number(module, code.type_of(value))
        if not found or found.rows > 1:
            continue
        if found.kind != "bool":
            truths = module.intern(Op.TypeVector, truth, found.columns) if found.columns > 1 else truth
            test = Op.FUnordNotEqual if found.kind == "float" else Op.INotEqual
            each.operands[2] = code.before(each, test, truths, value, code.constant(code.type_of(value), 0))
        if found.columns == 1:
            each.op = Op.CopyObject


def fix_atomic_types(code: Code) -> None:
    """glslang does not convert between int and uint around an atomic operation."""

    def convert(user: Instruction, at: int, wanted: int) -> None:
        if code.type_of(user.operands[at]) != wanted:
            user.operands[at] = code.before(user, Op.Bitcast, wanted, user.operands[at])

    atomics = set()
    for each in code.all(*range(Op.AtomicExchange, Op.AtomicXor + 1)):
        each.operands[0] = code.pointee(each.operands[2])
        atomics.add(each.operands[1])
        if each.op in _SIGNED and _is_signed(code, each.operands[-1]):  # a byte address buffer goes by the value
            each.op = _SIGNED[each.op]
        for at in range(6 if each.op == Op.AtomicCompareExchange else 5, len(each.operands)):
            convert(each, at, each.operands[0])
    for each in code.all(Op.Store):
        if each.operands[1] in atomics:
            convert(each, 1, code.pointee(each.operands[0]))


def fix_buffer_dimensions(code: Code, resources: dict[str, ResourceFacts], unit: Unit) -> None:
    """`GetDimensions` gives the stride of glslang's own layout, and a byte address buffer's size in words."""
    module, names = code.module, _buffers_behind(code.module)
    rules = Rules(in_registers=False, d3d=unit.packing == "d3d", relaxed=unit.vulkan_minor > 0)
    after = {}
    for at, each in enumerate(module.body):
        if each.op != Op.ArrayLength:
            continue
        type_id, result, pointer, _ = each.operands
        buffers = [resources[name] for name in sorted(names.get(pointer, ())) if name in resources]
        if buffers and buffers[0].kind == "byte_address_buffer":
            each.operands[1] = module.new_id()
            size = code.constant(type_id, _WORD_SIZE)
            after[id(each)] = [Instruction(Op.IMul, [type_id, result, each.operands[1], size])]
        elif buffers:
            block = code.pointee(pointer)
            array = read_field(module, module[block].operands[1], buffers[0].contents, (block, 0))
            stores = (later for later in module.body[at : at + 200] if later.op == Op.Store)
            _, stride = next(stores), next(stores, None)
            if stride and stride.operands[1] in module:
                packed = pack(Field(members=(array,)), rules).members[0].stride
                stride.operands[1] = code.constant(code.type_of(stride.operands[1]), packed)
    splice(module, {}, after)


def _buffers_behind(module: Module) -> dict[int, set[str]]:
    """For each buffer variable, and each parameter that gets one, the names of the buffers that it can be."""
    names = {each: {module.name(each)} for each in module.variables(StorageClass.Uniform, StorageClass.StorageBuffer)}
    parameters: dict[int, list[int]] = {}
    for each in module.body:
        if each.op == Op.Function:
            current = parameters[each.operands[1]] = []
        elif each.op == Op.FunctionParameter:
            current.append(each.operands[1])
    calls = (each.operands for each in module.body if each.op == Op.FunctionCall)
    passed = [pair for call in calls for pair in zip(call[3:], parameters[call[2]], strict=True)]
    while news := [(given, to) for given, to in passed if names.get(given, set()) - names.get(to, set())]:
        for given, to in news:
            names[to] = names.get(to, set()) | names[given]
    return names


def _is_signed(code: Code, value: int) -> bool:
    """A literal without a minus sign counts as unsigned, like the buffer."""
    found, constant = number(code.module, code.type_of(value)), code.module.integer(value)
    return bool(found and found.kind == "int" and (constant is None or constant >> 31))


def _value(code: Code, result: int) -> float:
    """NaN unless it is a constant."""
    found = code.results[result]
    kind = number(code.module, found.operands[0])
    if found.op == Op.Constant and kind and kind.base in ("float", "int"):
        return float(struct.unpack("<f" if kind.base == "float" else "<i", struct.pack("<I", found.operands[2]))[0])
    if found.op == Op.ConvertSToF and kind and kind.base == "float":
        return _value(code, found.operands[2])
    if found.op == Op.FMul and 1.0 in (factors := [_value(code, factor) for factor in found.operands[2:]]):
        return math.prod(factors)
    return math.nan
