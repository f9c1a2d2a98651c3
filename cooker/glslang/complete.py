"""Gives glslang's SPIR-V what the printed GLSL could not say, such as users' names and the execution modes."""

from collections.abc import Mapping

from cooker.glslang.printer import names
from cooker.glslang.printer.needs import Needs
from cooker.glslang.reevaluation import reevaluate_inputs
from cooker.glslang.retyping import give_true_type
from cooker.glslang.stage_kinds import set_kind
from cooker.glslang.tables import fill_tables
from cooker.glslang.variables import describe_variables
from cooker.lowered.expressions import Location
from cooker.lowered.program import Stage
from cooker.model.compiler import Unit
from cooker.spirv import meaning
from cooker.spirv.accesses import splice
from cooker.spirv.capabilities import declare, declare_built_in
from cooker.spirv.enums import Capability, Decoration, Op, SourceLanguage
from cooker.spirv.module import WHOLE, Instruction, Module, from_text, to_text

_HLSL_VERSION = 500
_READS = (*range(Op.ImageSampleImplicitLod, Op.ImageRead + 1), Op.SampledImage)


def complete(spirv: bytes, stage: Stage, needs: Needs, unit: Unit) -> bytes:
    module = Module(spirv, local_names=unit.lines)
    printed = module.names
    ids = {name: target for (target, member), name in printed.items() if member == WHOLE}
    _restore_names(module, unit)
    _restore_ports(module, ids, needs, stage.kind)
    for name, constant in needs.specializations.items():
        module.decorated(ids[name])[Decoration.SpecId] = [constant.id]
    for name, index in needs.attachments.items():
        module.decorated(ids[name])[Decoration.InputAttachmentIndex] = [index]
    entry = module.entry.function
    module.modes = [Instruction(Op.ExecutionMode, [entry, mode, *operands]) for mode, operands in stage.modes.items()]
    for capability in sorted(needs.capabilities):
        declare(module, capability)
    set_kind(module, stage.kind)
    for name, resource in needs.retyped.items():
        give_true_type(module, ids[name], resource)
    _import_once(module)
    fill_tables(module, {ids[name]: table for name, table in needs.tables.items()})
    meaning.zero_statics(module)
    if needs.has_relaxed_images:
        _relax_reads(module)
    if needs.has_precise:
        _mark_precise_values(module)
    if unit.variables:
        describe_variables(module, printed, unit.code)
    return reevaluate_inputs(module.to_bytes(), unit.vulkan_minor) if needs.reevaluates else module.to_bytes()


def _restore_names(module: Module, unit: Unit) -> None:
    module.names = {key: name for key, printed in module.names.items() if (name := names.original(printed))}
    module.entry.name = module.names[module.entry.function, WHOLE] = unit.entry
    module.sources = [each for each in module.sources if each.op != Op.SourceExtension]
    for each in module.sources:
        if each.op == Op.Source:
            each.operands[:2] = SourceLanguage.HLSL, _HLSL_VERSION


def _restore_ports(module: Module, ids: Mapping[str, int], needs: Needs, stage: str) -> None:
    for name, port in needs.ports.items():
        variable = ids[name]
        if isinstance(port.binding, Location):
            module.decorated(variable)[Decoration.UserSemantic] = from_text(port.binding.semantic)
            module.require_extension("SPV_GOOGLE_hlsl_functionality1")
            module.names[variable, WHOLE] = f"{'out' if port.is_output else 'in'}.{port.binding.semantic}"
        else:
            declare_built_in(module, port.binding, stage)
            del module.names[variable, WHOLE]
        if Decoration.Sample in port.decorations:
            declare(module, Capability.SampleRateShading)
        if port.stream is not None:
            declare(module, Capability.GeometryStreams)


def _import_once(module: Module) -> None:
    """Merges the imports of GLSL.std.450.

    glslang imports it a second time for intrinsics, and the optimizer knows only the first import.
    """
    imports = [each for each in module.setup if to_text(each.operands[1:]) == "GLSL.std.450"]
    for again in imports[1:]:
        module.setup.remove(again)
        for each in module.in_body(Op.ExtInst):
            if each.operands[2] == again.operands[0]:
                each.operands[2] = imports[0].operands[0]


def _mark_precise_values(module: Module) -> None:
    """Moves NoContraction from a variable to a copy of each value that is stored in it. There it survives inlining."""
    pointers = {each.operands[1]: each.operands[0] for each in module.in_body(Op.Variable)}
    precise = {each for each in pointers if module.decorated(each).pop(Decoration.NoContraction, None) is not None}
    copies = {}
    for store in (each for each in module.in_body(Op.Store) if each.operands[0] in precise):
        (variable, value, *_), copy = store.operands, module.new_id()
        copies[id(store)] = [Instruction(Op.CopyObject, [module[pointers[variable]].operands[2], copy, value])]
        store.operands[1] = copy
        module.decorated(copy)[Decoration.NoContraction] = []
    splice(module, copies, {})


def _relax_reads(module: Module) -> None:
    """Marks each read of a relaxed image as relaxed, since glslang gives the result of an intrinsic no precision."""
    for each in module.in_body(*_READS):
        if Decoration.RelaxedPrecision in module.decorated(each.operands[2]):
            module.decorated(each.operands[1])[Decoration.RelaxedPrecision] = []
