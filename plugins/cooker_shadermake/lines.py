"""Reads the lines of a ShaderMake config, with their conditionals, value sets and options."""

import math
import re
from collections.abc import Callable, Collection, Iterator
from itertools import product
from pathlib import Path, PurePosixPath

from msgspec import Struct

from cooker.sdk import MAX_PERMUTATIONS, ProjectError, check_define, read_text, suggest

_SHORT = {"-T": "--profile", "-E": "--entryPoint", "-D": "--define", "-o": "--output", "-s": "--outputSuffix"}
_SHORT |= {"-O": "--optimization", "-m": "--shaderModel"}
_OPTIONS = (*_SHORT.values(), "--compilerOptionsDXIL", "--compilerOptionsSPIRV")
MODEL = r"[56]_[0-9]{1,2}"
_DIRECTIVES = ("#ifdef", "#if 1", "#if 0", "#endif", "#else")  # ShaderMake looks for them in this order
_WORD = re.compile(r'(?:[^\s"]|"[^"]*"?)+')


class Command(Struct, frozen=True):
    """One permutation of one line."""

    line: int
    source: str
    profile: str
    entry: str
    folder: str
    suffix: str
    defines: dict[str, str]
    model: str | None
    optimization: str | None
    compiler_options: tuple[str, ...]


class _BadLine(Exception):
    pass


def read_commands(path: Path, typed_defines: Collection[str], warn: Callable[[str, int], None]) -> Iterator[Command]:
    """Yields a command for each permutation of each line that the conditionals leave in.

    `#ifdef` compares its text with the whole of each `-D` as it was typed, so `-D RT=1` does not satisfy `#ifdef RT`.
    """
    text = read_text(path)
    conditions: list[tuple[bool, int]] = []  # each has its value, and the line that it opens on
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if not line or line.startswith("//"):
            continue
        is_live = all(holds for holds, _ in conditions)
        try:
            _refuse_hidden_directive(line)
            if test := re.fullmatch(r"#\s*ifdef\s+(.+)", line):
                if is_live and "//" in test[1]:
                    warn("ShaderMake takes the comment for a part of the name, so this #ifdef is false", number)
                conditions.append((is_live and " ".join(test[1].split()) in typed_defines, number))
            elif line.startswith("#"):
                _follow(line[1:].partition("//")[0].split(), number, conditions)
            elif is_live:
                yield from (_command(expanded, number) for expanded in _expand(line))
        except _BadLine as fault:
            raise ProjectError(str(fault), path, number) from None
    if conditions:
        raise ProjectError("this conditional has no #endif", path, conditions[-1][1])


def _refuse_hidden_directive(line: str) -> None:
    """Refuses a directive inside a line. ShaderMake finds one anywhere, so `#endif // #ifdef A` opens a block."""
    line = " ".join(line.split())
    directive = next((each for each in _DIRECTIVES if each in line), "")
    if not line.startswith(directive):
        raise _BadLine(f"ShaderMake reads this whole line as {directive}, even in a comment: take that word out")


def _follow(words: list[str], number: int, conditions: list[tuple[bool, int]]) -> None:
    match words:
        case ["if", "0" | "1" as value]:
            conditions.append((value == "1", number))
        case ["else" | "endif" as directive] if not conditions:
            raise _BadLine(f"#{directive} without #if")
        case ["else"]:
            conditions[-1] = (not conditions[-1][0], conditions[-1][1])
        case ["endif"]:
            conditions.pop()
        case _:
            raise _BadLine("ShaderMake knows only #ifdef NAME, #if 0, #if 1, #else and #endif")


def _expand(line: str) -> Iterator[str]:
    """Returns the line once for each combination of its sets.

    A set in braces may stand anywhere, not only in a define.
    """
    parts = re.split(r"\{([^{}]*)\}", re.sub(r"\s//.*", "", line))
    if any("{" in part or "}" in part for part in parts):
        raise _BadLine("a brace has no partner")
    choices = [[value.strip() for value in part.split(",")] if at % 2 else [part] for at, part in enumerate(parts)]
    if math.prod(map(len, choices)) > MAX_PERMUTATIONS:
        raise _BadLine(f"the line has more than {MAX_PERMUTATIONS:,} permutations")
    return map("".join, product(*choices))


def _command(line: str, number: int) -> Command:
    words = (word.replace('"', "") for word in _WORD.findall(line))
    source = next(words, "").replace("\\", "/")
    options: dict[str, str] = {}
    defines: dict[str, str] = {}
    for_spirv: list[str] = []
    for word in words:
        option, value = word.partition("=")[::2] if word.startswith("--") else (_SHORT.get(word[:2], word), word[2:])
        if option not in _OPTIONS:
            raise _BadLine(f"unknown option '{word}'; {suggest(option, (*_SHORT, *_OPTIONS))}")
        if (argument := value or next(words, None)) is None:
            raise _BadLine(f"{word} needs a value")
        options[option] = argument
        if option == "--compilerOptionsSPIRV":
            for_spirv += argument.split()
        if option == "--define" and argument:
            name, equals, value = argument.partition("=")
            if fault := check_define(name, value):
                raise _BadLine(fault)
            defines[name] = value if equals else "1"
    if "--profile" not in options or PurePosixPath(source).name in ("", ".."):
        raise _BadLine("the line needs a source and a profile, such as blit.hlsl -T ps")
    if not re.fullmatch(MODEL, options.get("--shaderModel", "6_5")):
        raise _BadLine("a shader model is written like 6_5")
    return Command(
        number,
        source,
        options["--profile"].lower().partition("_")[0],
        options.get("--entryPoint", "main"),
        options.get("--output", "").replace("\\", "/"),
        options.get("--outputSuffix", ""),
        defines,
        options.get("--shaderModel"),
        options.get("--optimization"),
        tuple(for_spirv),
    )
