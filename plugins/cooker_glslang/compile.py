"""One stage through glslang: repair the source, wrap the entry point, compile, repair the SPIR-V."""

import re

from cooker import _native
from cooker.compiler import Compiled, Unit
from cooker.facts import Facts
from cooker.hlsl.program import Program
from cooker.hlsl.resources import Resources
from cooker.notes import Note, ShaderFault
from cooker.spirv import meaning
from cooker.spirv.code import Code
from cooker.spirv.module import Module
from cooker_glslang import code_repairs, spirv_repairs
from cooker_glslang.attributes import argument, check_attributes
from cooker_glslang.effects import Effects
from cooker_glslang.expression_repairs import ExpressionRepairs
from cooker_glslang.log import read_log
from cooker_glslang.source_repairs import DeclarationRepairs
from cooker_glslang.wrapper import ENTRY, Wrapper

_BAD_TOKEN = "<\nbad\ntoken\n>"  # as glslang's preprocessor prints one
_BEYOND_GLSLANG = re.compile(
    r"template|operator|enum|using|sizeof|select|and|or|RayQuery|RayDesc|TraceRay|RaytracingAccelerationStructure"
    r"|(Resource|Sampler)DescriptorHeap|RasterizerOrdered\w+|Wave(Match|MultiPrefix\w+)|dot4add\w+|dot2add"
    r"|GetAttributeAtVertex|IsHelperLane|u?int(16|32|64)_t\d?|float(16|32|64)_t\d?"
)


def compile_unit(unit: Unit) -> Compiled:
    program = Program(unit.code)
    if (foreign := unit.code.find(_BAD_TOKEN)) >= 0:
        message = "this line has a character that HLSL lacks, such as a pasted no-break space or a curly quote"
        raise ShaderFault(message, unit.code.count("\n", 0, foreign))
    if program.declared.unread:
        return _explain_unread(program, unit)
    entry = program.function(unit.entry)
    check_attributes(entry, unit.stage)
    resources = Resources(program)
    tokens = list(program.tokens)
    effects = Effects(program)
    effects.refuse_what_glslang_gets_wrong()
    expressions = ExpressionRepairs(program, effects, tokens)
    expressions.apply()
    declarations = DeclarationRepairs(program, resources, tokens)
    declarations.apply()
    wrapper = Wrapper(program, unit, entry, tokens, declarations.must_call)

    source = "\n".join([*expressions.prelude, "#line 1", *tokens, wrapper.code])
    spirv, notes = _run(source, ENTRY, program, unit, entry.head.at)
    if not spirv:
        return Compiled(notes=(*resources.notes, *notes))
    if effects.functions - (roots := {unit.entry, argument(entry, "patchconstantfunc")}):
        effects.refuse_repeated_calls(Module(spirv), roots)
    module = Module(spirv, local_names=unit.lines)
    _repair_declarations(module, wrapper, unit)
    _repair_code(Code(module), expressions, resources, unit)

    varyings = {
        side.subject(name): each.element for side in wrapper.interfaces for name, each in side.registers.items()
    }
    pinned = tuple(subject for subject, element in varyings.items() if element.location is not None)
    places = {"": entry.head.at, **resources.places, **{subject: element.at for subject, element in varyings.items()}}
    facts = Facts(resources.facts, pinned, wrapper.patch_control_points)
    return Compiled(module.to_bytes(), (*resources.notes, *notes), facts, places)


def _repair_declarations(module: Module, wrapper: Wrapper, unit: Unit) -> None:
    spirv_repairs.restore_names(module, unit.entry)
    spirv_repairs.restore_varyings(module, wrapper.interfaces)
    spirv_repairs.release_counters(module)
    spirv_repairs.lay_out_counters(module)
    meaning.zero_statics(module)
    spirv_repairs.unbound_arrays(module)
    if "NonUniformResourceIndex" in unit.code:
        spirv_repairs.mark_non_uniform(module)


def _repair_code(code: Code, expressions: ExpressionRepairs, resources: Resources, unit: Unit) -> None:
    """Parsing the functions takes time, so each repair runs only where its cause is in the source."""
    if "%" in unit.code or "fmod" in unit.code:
        code_repairs.fix_float_remainders(code)
    if expressions.marks_matrix_products:
        code_repairs.multiply_marked_matrices_by_components(code)
    if "\nany\n" in unit.code or "\nall\n" in unit.code:
        code_repairs.fix_any_and_all(code)
    if "Interlocked" in unit.code:
        code_repairs.fix_atomic_types(code)
    if "GetDimensions" in unit.code:
        code_repairs.fix_buffer_dimensions(code, resources.facts, unit)
    meaning.define_integer_arithmetic(code, unit.code)


def _run(source: str, entry: str, program: Program, unit: Unit, fallback: int) -> tuple[bytes, list[Note]]:
    spirv, log = _native.compile(source, "", unit.stage, entry, unit.vulkan_minor, unit.lines)
    notes: list[Note] = []
    for found in read_log(log):
        token = found.line - 1 if found.line and 0 < found.line <= len(program.tokens) else fallback
        hint = _hint(program, token) if found.severity == "error" and not notes else ""
        notes.append(Note(found.severity, found.message + hint, token))
    if any(note.severity == "error" for note in notes):
        return b"", notes
    if not spirv:
        raise ShaderFault(f"glslang failed without a reason: {log}", fallback)
    return spirv, notes


def _explain_unread(program: Program, unit: Unit) -> Compiled:
    """It is nearly always a syntax error, which glslang describes better. If not, it cannot be repaired."""
    start = program.declared.unread[0].start
    if program.tokens[start] == "layout":
        raise ShaderFault("layout(...) is GLSL: use an attribute such as [[vk::binding(...)]]", start)
    spirv, notes = _run(unit.code, unit.entry, program, unit, len(program.tokens) - 1)
    if spirv:
        raise ShaderFault(f"the cooker cannot read this declaration{_hint(program, start)}", start)
    return Compiled(notes=tuple(note for note in notes if note.severity == "error"))


def _hint(program: Program, token: int) -> str:
    start = end = token
    while start > 0 and program.tokens[start - 1] not in (";", "{", "}"):
        start -= 1
    while end < len(program.tokens) and program.tokens[end] not in (";", "{"):
        end += 1
    word = next(filter(_BEYOND_GLSLANG.fullmatch, program.tokens[start:end]), None)
    return f". glslang lacks '{word}': set 'compiler: dxc' or 'slang'" if word else ""
