"""glslang's preprocessor. Its output is what gets compiled, so the two cannot disagree."""

import re
from functools import lru_cache

from msgspec.structs import replace

from cooker import _native
from cooker.compiler import Include, Preprocessed
from cooker.errors import Diagnostic
from cooker_glslang.log import read_log

_PROSE = re.compile(r"^[ \t]*#[ \t]*(?:error|warning|pragma[ \t]+(?:region|endregion))\b.*", re.MULTILINE)
_CONDITION = re.compile(r"^[ \t]*#[ \t]*(?:el)?if\b.*", re.MULTILINE)
_CHARACTER = re.compile(r"'(?:\\(.)|([^\\'\n]))'")
_ESCAPES = dict(zip("0abfnrtv", "\0\a\b\f\n\r\t\v", strict=True))
_HINTS = {
    "'#define': bad argument": "a macro's parameters must be names. For '...', set 'compiler: dxc'",
    "'#include': must be followed by a header name": "#include needs a name. For a macro there, set 'compiler: dxc'",
}
_STAGE_MACRO = re.compile(r"GL_\w+_SHADER")


def preprocess(source: str, stage: str, vulkan_minor: int, include: Include) -> Preprocessed:
    texts = [source]

    def resolve(name: str, angled: bool, depth: int) -> tuple[str, str] | None:
        if not (found := include(name, angled, depth)):
            return None
        texts.append(found[1])
        return found[0], _repaired_include(found[1])

    ok, text, log = _native.preprocess(_repaired(source), "", stage, vulkan_minor, resolve)
    diagnostics = tuple(replace(each, message=_HINTS.get(each.message, each.message)) for each in read_log(log))
    if not ok and not any(diagnostic.severity == "error" for diagnostic in diagnostics):
        diagnostics += (Diagnostic("error", None, None, "glslang's preprocessor failed"),)
    depends_on_stage = any("GL_" in read and _STAGE_MACRO.search(read) for read in texts)
    return Preprocessed(_restore_infinity(text), diagnostics, depends_on_stage)


def _repaired(text: str) -> str:
    return _drop_unsigned_suffixes(_soften_apostrophes(_spell_out_characters(text)))


_repaired_include = lru_cache(maxsize=128)(_repaired)


def _spell_out_characters(text: str) -> str:
    """glslang's preprocessor prints a character literal as the token before it."""

    def code(match: re.Match[str]) -> str:
        return f" {ord(match[2] or _ESCAPES.get(match[1], match[1]))} "

    return _CHARACTER.sub(code, text) if "'" in text else text


def _soften_apostrophes(text: str) -> str:
    """glslang reads the apostrophe in `#error don't` as a character literal, even in a skipped branch."""
    return _PROSE.sub(lambda line: line[0].replace("'", ""), text) if "'" in text else text


def _drop_unsigned_suffixes(text: str) -> str:
    """glslang cannot evaluate `#if COUNT > 1u`."""
    if not re.search(r"[0-9][uU]\b", text):
        return text
    return _CONDITION.sub(lambda line: re.sub(r"\b([0-9]{1,9})[uU]\b", r"\1", line[0]), text)


def _restore_infinity(text: str) -> str:
    """glslang prints `1.#INF` as `1.INF`."""
    return re.sub(r"(?<![\w.])1\.INF\b", "1.#INF", text) if "1.INF" in text else text
