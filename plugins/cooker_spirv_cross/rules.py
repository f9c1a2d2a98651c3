"""Takes out what the cooker adds for Direct3D's results, where the target language has those results anyway."""

from cooker.sdk.spirv import BuiltIn, Decoration, GlslFunction, Module, Op, StorageClass

_ONE = 0x3F800000  # these are the bits of the float 1.0
_LOOSER: dict[int, int] = {
    GlslFunction.NMin: GlslFunction.FMin,
    GlslFunction.NMax: GlslFunction.FMax,
    GlslFunction.NClamp: GlslFunction.FClamp,
    GlslFunction.RoundEven: GlslFunction.Round,
}


def drop_plain_point_size(module: Module) -> None:
    """Removes a point size that the code only sets to 1."""
    for variable in module.variables(StorageClass.Output):
        if module.decoration(variable, Decoration.BuiltIn) != BuiltIn.PointSize:
            continue
        stores = [each for each in module.in_body(Op.Store) if each.operands[0] == variable]
        reads = module.in_body(Op.Load, Op.AccessChain, Op.CopyObject, Op.CopyMemory, Op.FunctionCall)
        is_plain = len(stores) == 1 and module.integer(stores[0].operands[1]) == _ONE
        if is_plain and not any(variable in each.operands for each in reads):
            module.body.remove(stores[0])
            module.remove({variable})
            module.entry.interface.remove(variable)


def loosen_float_functions(module: Module) -> None:
    """Restores the plain `min`, `max`, `clamp` and `round`, which already have the strict meaning in HLSL."""
    calls = module.in_body(Op.ExtInst)
    functions = module.glsl_functions() if calls else None
    for each in calls:
        if each.operands[2] == functions:
            each.operands[3] = _LOOSER.get(each.operands[3], each.operands[3])
