"""Gives Direct3D's results to the operations whose results the SPIR-V of any compiler leaves undefined."""

from cooker.model.options import Arithmetic
from cooker.spirv.code import Code
from cooker.spirv.enums import GlslFunction, Op, StorageClass
from cooker.spirv.module import Instruction, Module, to_text
from cooker.spirv.types import number

_STRICTER: dict[int, int] = {
    GlslFunction.FMin: GlslFunction.NMin,
    GlslFunction.FMax: GlslFunction.NMax,
    GlslFunction.FClamp: GlslFunction.NClamp,
    GlslFunction.Round: GlslFunction.RoundEven,
}
_PLAIN_DATA = {Op.TypeBool, Op.TypeInt, Op.TypeFloat, Op.TypeVector, Op.TypeMatrix}


def zero_statics(module: Module) -> None:
    """Initializes each static that has no initializer to zero, as Direct3D does."""
    plain: set[int] = set()
    for each in module.in_globals(*_PLAIN_DATA, Op.TypeArray, Op.TypeStruct):
        parts = each.operands[1:2] if each.op == Op.TypeArray else each.operands[1:]
        if each.op in _PLAIN_DATA or plain.issuperset(parts):
            plain.add(each.operands[0])
    for variable in module.variables(StorageClass.Private):
        if module.pointee(variable) in plain and not module[variable].operands[3:]:
            module[variable].operands.append(module.intern(Op.ConstantNull, module.pointee(variable)))
            module.move_last(variable)


def define_integer_arithmetic(code: Code, source: str) -> None:
    """Gives `%`, shifts, `mad`, `abs` and `sign` of integers the results that they have in Direct3D.

    `source` is the unit's code, with one token on each line. Each repair runs only if its operation appears there.
    """
    if "%" in source:
        _divide_for_remainders(code)
    if "<<" in source or ">>" in source:
        _mask_shifts(code)
    if "mad\n(" in source:
        _split_integer_mads(code)
    if "abs\n(" in source or "sign\n(" in source:
        _drop_signs_of_uints(code)
    code.commit()


def define_float_arithmetic(module: Module) -> None:
    """Gives float operations the results that they have in Direct3D.

    There, `min`, `max` and `saturate` drop a NaN, `round` goes to even, and a NaN is unequal to everything. This runs
    after the optimizer, which folds only the loose forms.
    """
    for each in _glsl_calls(module):
        each.operands[3] = _STRICTER.get(each.operands[3], each.operands[3])
    for each in module.in_body(Op.FOrdNotEqual):
        each.op = Op.FUnordNotEqual


def write_whole_texels(module: Module, arithmetic: Arithmetic) -> None:
    """Widens each texel that is written to four components, since Vulkan needs all that the image's format has.

    In DXIL, the missing components repeat the first. That costs a move for each, so with native arithmetic they are
    left undefined.
    """
    code = Code(module)
    for each in code.all(Op.ImageWrite):
        texel = each.operands[2]
        type_id = code.type_of(texel)
        scalar, size = module[type_id].operands[1:] if module[type_id].op == Op.TypeVector else (type_id, 1)
        if size < 4:
            if arithmetic == "native":
                filler = module.intern(Op.Undef, scalar)
            else:
                filler = texel if size == 1 else code.before(each, Op.CompositeExtract, scalar, texel, 0)
            whole = module.intern(Op.TypeVector, scalar, 4)
            each.operands[2] = code.before(each, Op.CompositeConstruct, whole, texel, *[filler] * (4 - size))
    code.commit()


def guard_constant_divisions(module: Module) -> None:
    """Guards against a zero divisor in each division that is itself a specialization constant.

    The guards that are added to the functions do not cover those.
    """
    for each in module.in_globals(Op.SpecConstantOp):
        type_id, _, op, *operands = each.operands
        if op not in (Op.UDiv, Op.UMod) or module[type_id].operands[1:] != [32, 0] or module.integer(operands[1]):
            continue
        truth, end = module.intern(Op.TypeBool), len(module.globals)
        zero, one, ones = (module.add(Op.Constant, type_id, value) for value in (0, 1, 2**32 - 1))
        is_zero = module.add(Op.SpecConstantOp, truth, Op.IEqual, operands[1], zero)
        divisor = module.add(Op.SpecConstantOp, type_id, Op.Select, is_zero, one, operands[1])
        each.operands[2:] = Op.Select, is_zero, ones, module.add(Op.SpecConstantOp, type_id, op, operands[0], divisor)
        added, module.globals[end:] = module.globals[end:], []
        module.globals.remove(module[truth])
        at = module.globals.index(each)
        module.globals[at:at] = added
        module.globals.insert(0, module[truth])


def replace_negative_indices(module: Module) -> None:
    """Replaces each negative constant index with 0.

    An unrolled loop can leave such an index in a branch that never runs, and the validator refuses it even there.
    """
    signed = {each.operands[0] for each in module.in_globals(Op.TypeInt) if each.operands[1:] == [32, 1]}
    constants = (each.operands for each in module.in_globals(Op.Constant) if each.operands[0] in signed)
    negative = {result: type_id for type_id, result, value in constants if value >> 31}
    if not negative:
        return
    for each in module.in_body(Op.AccessChain, Op.InBoundsAccessChain):
        each.operands[3:] = [
            module.intern(Op.Constant, negative[at], 0) if at in negative else at for at in each.operands[3:]
        ]


def _glsl_calls(module: Module) -> list[Instruction]:
    imports = {each.operands[0] for each in module.setup if to_text(each.operands[1:]) == "GLSL.std.450"}
    return [each for each in module.in_body(Op.ExtInst) if each.operands[2] in imports]


def _divide_for_remainders(code: Code) -> None:
    """Computes each signed remainder from a division, so that it has the sign of the dividend, as in HLSL.

    Vulkan leaves OpSRem and OpSMod undefined for negative operands.
    """
    for each in code.all(Op.SRem, Op.SMod):
        type_id, _, dividend, divisor = each.operands
        quotient = code.before(each, Op.SDiv, type_id, dividend, divisor)
        each.op, each.operands[3] = Op.ISub, code.before(each, Op.IMul, type_id, quotient, divisor)


def _mask_shifts(code: Code) -> None:
    """Masks each shift amount to its low bits, as Direct3D does.

    Vulkan leaves a shift by the width or more undefined.
    """
    for each in code.all(Op.ShiftLeftLogical, Op.ShiftRightLogical, Op.ShiftRightArithmetic):
        result_type, amount = number(code.module, each.operands[0]), each.operands[3]
        assert result_type
        if code.module.integer(amount) not in range(8 * result_type.width):
            mask = code.constant(code.type_of(amount), 8 * result_type.width - 1)
            each.operands[3] = code.before(each, Op.BitwiseAnd, code.type_of(amount), amount, mask)


def _drop_signs_of_uints(code: Code) -> None:
    """Replaces `abs` and `sign` of a uint, because SPIR-V's SAbs and SSign would take its top bit for a sign."""
    for each in _glsl_calls(code.module):
        if each.operands[3] not in (GlslFunction.SAbs, GlslFunction.SSign):
            continue
        type_id = code.type_of(value := each.operands[4])
        if (operand_type := number(code.module, type_id)) and operand_type.kind == "uint":
            if each.operands[3] == GlslFunction.SSign:
                value = code.before(
                    each, Op.ExtInst, type_id, each.operands[2], GlslFunction.UMin, value, code.constant(type_id, 1)
                )
            each.op, each.operands[2:] = Op.CopyObject if type_id == each.operands[0] else Op.Bitcast, [value]


def _split_integer_mads(code: Code) -> None:
    """Turns each integer `mad` into a product and a sum, because SPIR-V's Fma is only for floats."""
    for each in _glsl_calls(code.module):
        result_type = number(code.module, each.operands[0])
        if each.operands[3] == GlslFunction.Fma and result_type and result_type.kind != "float":
            product = code.before(each, Op.IMul, each.operands[0], *each.operands[4:6])
            each.op, each.operands[2:] = Op.IAdd, [product, each.operands[6]]
