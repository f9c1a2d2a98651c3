"""Follows `import` and `__include` through the cooker's includer, so that a cook depends on those files.

All modules are joined into one text, each before those that import it. `parted` splits it again for Slang.
"""

import re
from collections.abc import Iterator

from cooker.sdk import Diagnostic, Include, Preprocessed
from cooker.sdk.hlsl import preprocess

# These markers start with `import`, because the cooker's reader skips whatever follows that word.
_END, _DECLARES, _IMPORTS = "import cooker_end ;", "import cooker_module ;", "import cooker_{} ;"
_STATEMENT = re.compile(
    r'"(?:[^"\\\n]|\\.)*+"|\#[^\n]*+|[{}]'
    r"|\b(?P<keyword>(?:__)?import|__include|implementing|module)[ \t]*+"
    r'(?:"(?P<file>[^"\n]*+)"|(?<!\w)(?P<name>[\w.]++))[ \t]*+;'
)
_SECOND_LINE_DIRECTIVE = re.compile(r"\n#line ")


class Reader:
    def __init__(self, source: str, stage: str, include: Include, predefined: tuple[str, ...]) -> None:
        self._source, self._stage, self._include, self._predefined = source, stage, include, predefined
        # A module sees the defines of the manifest and the config, which stand at the start of the source. It sees no
        # macro of the file that imports it.
        first_lines = _SECOND_LINE_DIRECTIVE.split(source, maxsplit=1)[0].split("\n")
        self._defines = "\n".join(line for line in first_lines if line.startswith("#"))
        self._numbers: dict[str, int | None] = {}
        """The number of each imported module, by its label. It is None while the module is being read."""
        self._included: set[str] = set()
        self._modules: list[str] = []
        self._diagnostics: list[Diagnostic] = []
        self._depends_on_stage = False

    def read(self) -> Preprocessed:
        text = self._read(self._source, depth=0)
        return Preprocessed("".join([*self._modules, text]), tuple(self._diagnostics), self._depends_on_stage)

    def _read(self, source: str, depth: int) -> str:
        def include(name: str, angled: bool, deeper: int, /, *, only_asks: bool = False) -> tuple[str, str] | None:
            return self._include(name, angled, depth + deeper, only_asks=only_asks)

        result = preprocess(source, self._stage, include, self._predefined)
        self._diagnostics += result.diagnostics
        self._depends_on_stage |= result.depends_on_stage
        nesting = 0

        def rewritten(match: re.Match[str]) -> str:
            nonlocal nesting
            nesting += {"{": 1, "}": -1}.get(match[0], 0)
            return self._statement(match, depth + 1) if match["keyword"] and not nesting else match[0]

        return (
            _STATEMENT.sub(rewritten, result.text)
            if re.search("import|include|implementing|module", result.text)
            else result.text
        )

    def _statement(self, match: re.Match[str], depth: int) -> str:
        if (keyword := match["keyword"]) in ("module", "implementing"):
            return _DECLARES if keyword == "module" else ""
        name = (match["file"] or match["name"].replace(".", "/")).removesuffix(".slang")
        spellings = (f"{each}.slang" for each in dict.fromkeys((name, name.replace("_", "-"))))
        if not (
            included := next(
                filter(None, (self._include(each, False, depth, only_asks=True) for each in spellings)), None
            )
        ):
            self._diagnostics.append(Diagnostic("error", *_place(match), f"cannot find the module '{name}.slang'"))
            return ""
        label, source = included[0], f'{self._defines}\n#line 1 "{included[0]}"\n{included[1]}'
        if keyword == "__include":
            if label in self._included:
                return ""
            self._included.add(label)
            return '\n{0}\n#line {2} "{1}"\n'.format(self._read(source, depth), *_place(match))
        if label not in self._numbers:
            self._numbers[label] = None
            self._modules.append(f"{self._read(source, depth)}\n{_END}\n")
            self._numbers[label] = len(self._modules) - 1
        if self._numbers[label] is None:
            self._diagnostics.append(
                Diagnostic("error", *_place(match), f"the module '{name}' imports itself through other modules")
            )
        return _IMPORTS.format(self._numbers[label])


def parted(code: str) -> Iterator[tuple[str, str]]:
    """Yields each module's name and code. The entry point's module comes last, and each token keeps its line."""
    before = 0
    for number, part in enumerate(code.split(_END.replace(" ", "\n"))):
        name = f"cooker_{number}"
        yield name, "\n" * before + part.replace(_DECLARES.replace(" ", "\n"), f"module\n{name}\n;")
        before += part.count("\n") + _END.count(" ")


def _place(match: re.Match[str]) -> tuple[str, int]:
    """Returns the file's label and the line of a match in preprocessed text."""
    label, line, end = "", 1, 0
    for directive in re.finditer(r'(?m)^#line (\d+)(?: "(.*)")?\n', match.string[: match.start()]):
        label, line, end = directive[2] or label, int(directive[1]), directive.end()
    return label, line + match.string.count("\n", end, match.start())
