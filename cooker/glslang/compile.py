"""One stage: check the code, wrap its entry point, lower it, print it for glslang, and complete the SPIR-V."""

from cooker import _native
from cooker.base.notes import Note, ShaderFault
from cooker.glslang.complete import complete
from cooker.glslang.printer.program import ENTRY, print_program
from cooker.glslang.wrapper import wrap
from cooker.hlsl.check.program import Program
from cooker.hlsl.entry import describe
from cooker.hlsl.lower.program import lower
from cooker.hlsl.resources import read_resources
from cooker.model import causes
from cooker.model.compiler import Compiled, Unit
from cooker.model.facts import Facts

_NO_DERIVATIVES = "only a pixel stage has derivatives, so this samples level 0. Direct3D refuses it: use SampleLevel"


def compile_unit(unit: Unit, short_circuit: bool = False) -> Compiled:
    program = Program(unit.code, short_circuits=short_circuit)
    with program.reading():
        resources = read_resources(program)
        wrapper = wrap(program, unit)
        routines = lower([*program.bodies.values(), *wrapper.bodies], [each.function for each in wrapper.bodies])
        source = print_program(program, routines, wrapper.attributes, unit.lines)
        places = {"": wrapper.at}
        for routine in reversed(routines):
            places |= routine.doubts

        spirv, log = _native.compile(source.text, "", unit.stage, ENTRY, unit.vulkan_minor, unit.lines)
        if not spirv or "issing functionality" in log:
            message = "internal error: glslang refused what the cooker made of this entry point. Please report it"
            raise ShaderFault(
                f"{message}, and set 'compiler: dxc' meanwhile. It said: {' '.join(log.split())}", wrapper.at
            )
        spirv = complete(spirv, source, wrapper, resources.facts, unit)

        notes = []
        if causes.IMPLICIT_LEVEL in places and unit.stage != "pixel":
            notes.append(Note("warning", _NO_DERIVATIVES, subject=causes.IMPLICIT_LEVEL))
        facts = Facts(patch_control_points=wrapper.patch_control_points, non_uniform=causes.NON_UNIFORM in places)
        varyings = {
            side.subject(name): each.element for side in wrapper.interfaces for name, each in side.registers.items()
        }
        return describe(program, wrapper.entry, resources, Compiled(spirv, tuple(notes), facts), varyings, places)
