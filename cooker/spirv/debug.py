"""Points a module's debug information at the real sources, or strips that information."""

from collections.abc import Mapping, Sequence

from cooker.spirv import debug_info
from cooker.spirv.debug_info import CHARACTERS_PER_INSTRUCTION
from cooker.spirv.enums import Decoration, Op, SourceLanguage
from cooker.spirv.module import Instruction, Module, from_text, to_text

_HLSL_VERSION = 500
_LINES = {Op.Line, Op.NoLine}
_REFLECTION_EXTENSIONS = ("SPV_GOOGLE_hlsl_functionality1", "SPV_GOOGLE_user_type", "SPV_GOOGLE_decorate_string")


def attach_sources(module: Module, origins: Sequence[tuple[str, int]], sources: Mapping[str, str]) -> None:
    """Embeds the source files, and turns the module's line numbers into real ones.

    The compiler saw one token on each line. `origins` has each token's real file and line, and `sources` has each
    file's text.
    """
    if debug_info.find_set(module):
        debug_info.move_to_sources(module, origins, sources)
    known = {to_text(each.operands[1:]): each.operands[0] for each in module.sources if each.op == Op.String}
    names = dict.fromkeys([*sources, *(name for name, _ in origins)])
    files = {name: known.get(name) or module.new_id() for name in names}
    compiled = {operand for each in module.sources if each.op == Op.Source for operand in each.operands[2:3]}
    compiled |= {each.operands[0] for each in (*module.globals, *module.body) if each.op == Op.Line}
    compiled -= {*files.values()}
    compiled -= {operand for each in module.globals if each.op == Op.ExtInst for operand in each.operands}
    module.sources = [each for each in module.sources if each.op == Op.String and each.operands[0] not in compiled]
    module.sources += [Instruction(Op.String, [files[name], *from_text(name)]) for name in files if name not in known]
    for name, text in sources.items():
        for start in range(0, len(text) or 1, CHARACTERS_PER_INSTRUCTION):
            words = from_text(text[start : start + CHARACTERS_PER_INSTRUCTION])
            first = Instruction(Op.Source, [SourceLanguage.HLSL, _HLSL_VERSION, files[name], *words])
            module.sources.append(Instruction(Op.SourceContinued, words) if start else first)
    for each in (*module.globals, *module.body):
        if each.op == Op.Line:
            name, line = origins[min(max(each.operands[1] - 1, 0), len(origins) - 1)]
            each.operands[:] = files[name], line, 0


def strip(module: Module) -> None:
    module.names.clear()
    module.globals[:] = (each for each in module.globals if each.op not in _LINES)
    module.body[:] = (each for each in module.body if each.op not in _LINES)
    # A non-semantic instruction, such as printf, refers to strings.
    keeps_strings = any(to_text(each.operands[1:]).startswith("NonSemantic.") for each in module.setup)
    module.sources = [each for each in module.sources if keeps_strings and each.op == Op.String]


def remove_reflection(module: Module) -> None:
    """Removes the decorations for reflection. The header has their facts, and a driver needs an extension for them."""
    module.undecorate(Decoration.UserSemantic, Decoration.UserTypeGOOGLE, Decoration.CounterBuffer)
    module.extensions = [name for name in module.extensions if name not in _REFLECTION_EXTENSIONS]
