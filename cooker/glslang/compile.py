"""Compiles one stage: checks the code, lowers it, prints it as GLSL for glslang, and completes the SPIR-V."""

from typing import Literal

from cooker import _native
from cooker.base.notes import Note, ShaderFault
from cooker.glslang.complete import complete
from cooker.glslang.printer.program import print_stage, stage_in_glsl
from cooker.hlsl.check.dialect import Dialect
from cooker.hlsl.check.program import Program
from cooker.hlsl.check.templates import spelled
from cooker.hlsl.entry import describe
from cooker.hlsl.lower.strides import laid_out
from cooker.hlsl.resources import add_heap_arrays, read_resources
from cooker.hlsl.stages.program import lower_stage
from cooker.hlsl.vertex import declared_inputs
from cooker.lowered.text import stage_text
from cooker.model import causes
from cooker.model.compiler import Compiled, Unit
from cooker.model.facts import Facts
from cooker.model.header import PushConstants
from cooker.model.options import CompilerSettings
from cooker.spirv.addresses import describe_struct
from cooker.spirv.packing import rules_for

_DEFAULTS = CompilerSettings()
_EAGER = (
    "this operand has a side effect. HLSL 2018 always evaluates it, as the cooker does here, "
    "and HLSL 2021 only where the condition asks for it: set 'hlsl_version'"
)
_NO_DERIVATIVES = (
    "this stage has no derivatives, so this samples level 0. Direct3D refuses it: use SampleLevel. "
    "A compute stage has derivatives with 'shader_model: 6.6', if its threads fall into quads"
)


def show_step(unit: Unit, step: Literal["lowered", "glsl"], settings: CompilerSettings) -> str:
    """Returns the stage as text, either in the lowered form or as the GLSL that glslang gets."""
    program = Program(unit.code, Dialect.of(settings))
    with program.reading():
        stage = lower_stage(program, unit).stage
        return stage_text(stage) if step == "lowered" else print_stage(stage).text


def compile_unit(unit: Unit, settings: CompilerSettings = _DEFAULTS) -> Compiled:
    program = Program(unit.code, Dialect.of(settings))
    with program.reading():
        resources = read_resources(program)
        lowered = lower_stage(program, unit)
        add_heap_arrays(program, resources)
        wrapper, places = lowered.wrapper, {"": lowered.wrapper.at} | lowered.doubts
        source = print_stage(lowered.stage, program.token if unit.lines else None)
        spirv, log = _native.compile(source.text, stage_in_glsl(unit.stage), unit.vulkan_minor, unit.lines)
        if not spirv or "issing functionality" in log:
            message = "internal error: glslang refused what the cooker made of this entry point. Please report it"
            raise ShaderFault(
                f"{message}, and set 'compiler: dxc' meanwhile. It said: {' '.join(log.split())}", wrapper.at
            )
        spirv = complete(spirv, lowered.stage, source.needs, unit)

        eager = [places.pop(cause) for cause in lowered.doubts if cause.startswith(causes.EAGER_EFFECT)]
        notes = [Note("warning", _EAGER, token) for token in sorted(filter(None, map(program.token, eager)))]
        if causes.IMPLICIT_LEVEL in places and not lowered.has_derivatives:
            notes.append(Note("warning", _NO_DERIVATIVES, subject=causes.IMPLICIT_LEVEL))
        parameters = [each.parameter for each in wrapper.passed] if unit.stage == "vertex" else []
        facts = Facts(
            patch_control_points=wrapper.patch_control_points,
            non_uniform=causes.NON_UNIFORM in places,
            addressed=_addressed(program, unit),
            incoming_size=wrapper.incoming_size,
            needs_quads=causes.QUAD in places and program.dialect.has_quads_of_threads,
            vertex=declared_inputs(parameters, native_16bit=settings.native_16bit, whole_variables=False),
        )
        varyings = {side.subject(name): each.element for side in wrapper.sides for name, each in side.registers.items()}
        return describe(program, wrapper.entry, resources, Compiled(spirv, tuple(notes), facts), varyings, places)


def _addressed(program: Program, unit: Unit) -> tuple[PushConstants, ...]:
    rules = rules_for(unit.packing, unit.vulkan_minor, in_registers=False)
    structs = (describe_struct(spelled(each), *laid_out(each, False, rules)) for each in program.addressed)
    return tuple(sorted(structs, key=lambda each: each.name))
