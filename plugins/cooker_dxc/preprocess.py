"""Runs DXC's preprocessor, and lets the cooker find the included files.

DXC gives an include handler only a path that it has put together, and asks only once for each path. So every `#include`
is given a made-up path of its own, from which we can tell its real name, its brackets and its depth.
"""

import re
import sys

from msgspec.structs import replace

from cooker.sdk import STAGE_MACROS, Diagnostic, Include, Preprocessed
from cooker_dxc.library import Library
from cooker_dxc.log import LOG

_DIRECTIVE = re.compile(
    r"(^(?:[ \t]|/\*(?>.*?\*/))*+#[ \t]*+include|\b__has_include[ \t]*+\()"
    r'[ \t]*+(?:"([^"\n]*+)"|<([^>\n]{0,4096}+)>)',
    re.MULTILINE,
)
_MADE_UP = re.compile(r"cooker(\d+)[\\/](.*)")
_STAGE_MACRO = re.compile("|".join(STAGE_MACROS))
_FILE = "#file"
_ROOT = "C:/" if sys.platform == "win32" else "/"  # DXC joins a path that is not absolute to that of its includer
# The same sources must give the same bytes, so these macros get the values that C compilers use when they cannot tell
# the time.
_TIMELESS = ('-D__DATE__="??? ?? ????"', '-D__TIME__="??:??:??"', '-D__TIMESTAMP__="??? ??? ?? ??:??:?? ????"')
_QUIETLY = "-Wno-builtin-macro-redefined"
# DXC opens at most 1,000 files, including the source, and reports any further one as missing.
_MAX_INCLUDES = 999
_TOO_MANY = (
    f"one permutation has more than {_MAX_INCLUDES} includes, which is DXC's limit. A file counts each time, "
    "even with '#pragma once': include it less often, or set 'compiler: glslang'"
)


def preprocess(library: Library, arguments: list[str], source: str, include: Include) -> Preprocessed:
    requests: list[tuple[str, bool, int, bool]] = [("", False, 0, False)]
    texts = [source]
    asked: set[int] = set()
    opened = 0

    def made_up(name: str, angled: bool, depth: int, only_asks: bool = False) -> str:
        requests.append((name, angled, depth, only_asks))
        return f"{_ROOT}cooker{len(requests) - 1}/{_FILE}"

    def redirect(text: str, depth: int) -> str:
        def one(at: re.Match[str]) -> str:
            return f'{at[1]} "{made_up(at[2] or at[3] or "", at[2] is None, depth, at[1].endswith("("))}"'

        return _DIRECTIVE.sub(one, text)

    def load(path: str) -> str | None:
        if not (match := _MADE_UP.search(path)) or int(match[1]) >= len(requests):
            return None
        asked.add(int(match[1]))
        name, angled, depth, only_asks = requests[int(match[1])]
        # A macro gave the name, so it was not redirected. Including it once more gives it a made-up path too.
        if match[2] != _FILE:
            return f'#include "{made_up(match[2], False, depth + 1)}"\n'
        if not (included := include(name, angled, depth, only_asks=only_asks)):
            return None
        texts.append(included[1])
        return f'#line 1 "{included[0]}"\n{redirect(included[1], depth + 1)}'

    def load_and_count(path: str) -> str | None:
        nonlocal opened
        text = load(path)
        opened += text is not None
        return text

    arguments = [f"{_ROOT}cooker0/{_FILE}", *arguments, *_TIMELESS, _QUIETLY, "-P", "-Fi", "out"]
    output, log = library.run(redirect(source, 1), arguments, load_and_count)
    text = (output or b"").rstrip(b"\0").decode(errors="replace")
    diagnostics = LOG.diagnostics(log, failed=output is None)
    if opened >= _MAX_INCLUDES:
        unanswered = any(only_asks and at not in asked for at, (*_, only_asks) in enumerate(requests))
        diagnostics = _blame_the_limit(diagnostics, unanswered)
    return Preprocessed(text, diagnostics, depends_on_stage=any(map(_STAGE_MACRO.search, texts)))


def _blame_the_limit(diagnostics: tuple[Diagnostic, ...], has_unanswered: bool) -> tuple[Diagnostic, ...]:
    """Replaces the misleading results of passing DXC's limit on includes with an error that names the limit.

    Past that limit, DXC reports an `#include` as not found, and silently makes `__has_include` false.
    """
    for each in diagnostics:
        if each.message.endswith("file not found"):
            return (replace(each, message=_TOO_MANY),)
    return (*diagnostics, Diagnostic("error", None, None, _TOO_MANY)) if has_unanswered else diagnostics
