"""Adds what Direct3D does to a stage's inputs and outputs by itself, and Vulkan does only if the module says so.

These rules are applied after the optimizer, which would remove some of what they add.
"""

from cooker.model.facts import Facts
from cooker.spirv.accesses import find_accesses, splice
from cooker.spirv.built_ins import add_built_in, find_built_in, has_built_in, run_first
from cooker.spirv.capabilities import declare, declare_built_in
from cooker.spirv.code import Code
from cooker.spirv.draw_ids import settle_draw_parameters
from cooker.spirv.enums import BuiltIn, Capability, Decoration, ExecutionMode, GlslFunction, Op, StorageClass
from cooker.spirv.module import Instruction, Module
from cooker.spirv.types import part_types

_ONE = 0x3F800000  # these are the bits of the float 1.0


def apply_stage_rules(module: Module, stage: str, facts: Facts) -> None:
    if stage not in ("compute", "mesh"):
        _declare_layers(module, stage)
    if stage == "vertex":
        settle_draw_parameters(module)
    elif stage == "hull" and facts.max_tess_factor is not None:
        _clamp_factors(module, facts.max_tess_factor)
    elif stage == "pixel":
        if has_built_in(module, BuiltIn.FragStencilRefEXT) and not module.mode(ExecutionMode.StencilRefReplacingEXT):
            mode = [module.entry.function, ExecutionMode.StencilRefReplacingEXT]
            module.modes.append(Instruction(Op.ExecutionMode, mode))
        if facts.shades_samples:
            _shade_each_sample(module)
        if facts.shades_samples and not facts.has_sample_position:
            _centre_position(module)


def give_points_a_size(module: Module) -> None:
    """Writes a point size of 1, as Direct3D has. Vulkan forbids a point list whose vertex stage writes no size."""
    if not has_built_in(module, BuiltIn.PointSize):
        type_id = module.intern(Op.TypeFloat, 32)
        variable = add_built_in(module, BuiltIn.PointSize, StorageClass.Output, type_id)
        run_first(module, Instruction(Op.Store, [variable, module.intern(Op.Constant, type_id, _ONE)]))


def _declare_layers(module: Module, stage: str) -> None:
    """Declares the capabilities for a layer and a viewport index, which not every compiler does in every case."""
    for variable in module.variables(StorageClass.Input, StorageClass.Output):
        builtin = module.decoration(variable, Decoration.BuiltIn)
        if builtin in (BuiltIn.Layer, BuiltIn.ViewportIndex):
            declare_built_in(module, BuiltIn(builtin), stage)


def _clamp_factors(module: Module, most: float) -> None:
    """Limits the tessellation factors to `most`. A NaN is left as it is, because it culls the patch."""
    code, accesses = Code(module), find_accesses(module)

    def clamped(store: Instruction, value: int, type_id: int) -> int:
        if module[type_id].op == Op.TypeArray:
            parts = list(enumerate(part_types(module, type_id)))
            values = [
                clamped(store, code.before(store, Op.CompositeExtract, part, value, at), part) for at, part in parts
            ]
            return code.before(store, Op.CompositeConstruct, type_id, *values)
        limit = code.constant(type_id, most)
        is_larger = code.before(store, Op.FOrdGreaterThan, module.intern(Op.TypeBool), value, limit)
        return code.before(store, Op.Select, type_id, is_larger, limit, value)

    for builtin in (BuiltIn.TessLevelOuter, BuiltIn.TessLevelInner):
        for use in accesses.get(find_built_in(module, builtin, StorageClass.Output) or 0, ()):
            if (store := use.instruction).op == Op.Store:
                store.operands[1] = clamped(store, store.operands[1], code.pointee(store.operands[0]))
    code.commit()


def _shade_each_sample(module: Module) -> None:
    """Makes the stage run once for each sample.

    Vulkan does that only for a stage that reads the sample's index, or an input that is interpolated at the sample.
    """
    inputs = (each for each in module.variables(StorageClass.Input) if Decoration.Location in module.decorated(each))
    if has_built_in(module, BuiltIn.SampleId) or any(Decoration.Sample in module.decorated(each) for each in inputs):
        return
    type_id = module.intern(Op.TypeInt, 32, 0)
    variable = add_built_in(module, BuiltIn.SampleId, StorageClass.Input, type_id)
    module.decorated(variable)[Decoration.Flat] = []
    declare(module, Capability.SampleRateShading)
    run_first(module, Instruction(Op.Load, [type_id, module.new_id(), variable]))


def _centre_position(module: Module) -> None:
    """Moves the position input to the centre of the pixel.

    At sample rate, Vulkan gives the sample's position. Direct3D gives the centre, unless the input has `sample`.
    """
    if not (variable := find_built_in(module, BuiltIn.FragCoord, StorageClass.Input)):
        return
    code, vector = Code(module), module.pointee(variable)
    after: dict[int, list[Instruction]] = {}
    for use in (each for each in find_accesses(module)[variable] if each.instruction.op == Op.Load):
        load, (whole, floored, centre, chosen) = use.instruction, [module.new_id() for _ in range(4)]
        (type_id, result, _), load.operands[:] = load.operands[:3], (vector, whole, variable)
        after[id(load)] = [
            Instruction(Op.ExtInst, [vector, floored, module.glsl_functions(), GlslFunction.Floor, whole]),
            Instruction(Op.FAdd, [vector, centre, floored, code.constant(vector, 0.5)]),
            Instruction(Op.VectorShuffle, [vector, chosen, centre, whole, 0, 1, 6, 7]),
            Instruction(
                Op.VectorExtractDynamic if use.indices else Op.CopyObject, [type_id, result, chosen, *use.indices]
            ),
        ]
    splice(module, {}, after)
