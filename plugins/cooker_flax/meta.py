"""Reads the META_ macros that mark entry points. Like Flax, it does so without running the preprocessor."""

import re
from collections.abc import Mapping
from pathlib import Path

from cooker.sdk import Diagnostic, ImportedShader, ProjectError, check_define, read_text, suggest

FEATURE_LEVEL = 4  # this is Shader Model 5, which Flax's Vulkan back end has

_STAGES = {"VS": "vertex", "HS": "hull", "DS": "domain", "GS": "geometry", "PS": "pixel", "CS": "compute"}
_LEVELS = {"AUTO": 0} | {
    f"FEATURE_LEVEL_{name}": at for at, name in enumerate(("ES2", "ES3", "ES3_1", "SM4", "SM5", "SM6"))
}
_NOT_CODE = re.compile(r"/\*.*?(?:\*/|\Z)|//[^\n]*|^[ \t]*#(?:\\\n|[^\n/])*", re.DOTALL | re.MULTILINE)
_MARK = re.compile(rf"\bMETA_({'|'.join(_STAGES)})\s*\(([^()]*)\)")
_PREFIX = re.compile(r"\s*(?:(META_\w+)\s*\(([^()]*)\)|\[[^\]]*+\]+)")
_FUNCTION = re.compile(r"\s*+(?:\w++\s++)+(\w++)\s*\(")


def read_entry_points(
    file: Path, prefix: str, defines: Mapping[str, str], warnings: list[Diagnostic]
) -> list[ImportedShader]:
    text = _NOT_CODE.sub(lambda match: " " + "\n" * match[0].count("\n"), read_text(file))
    shaders: dict[str, ImportedShader] = {}
    for mark in _MARK.finditer(text):
        line = text.count("\n", 0, mark.start()) + 1
        shader = _read_function(text, mark, file, line, prefix)
        if not shader or not _is_wanted(mark[2], defines, file, line, warnings):
            continue
        if shaders.setdefault(shader.name, shader) is not shader:
            raise ProjectError(f"there are two entry points named {shader.entry}", file, line)
    return list(shaders.values())


def _is_wanted(arguments: str, defines: Mapping[str, str], file: Path, line: int, warnings: list[Diagnostic]) -> bool:
    visible, _, level = (defines.get(part.strip(), part.strip()) for part in arguments.partition(","))
    if level not in _LEVELS:
        raise ProjectError(f"'{level}' is not a feature level; {suggest(level, _LEVELS)}", file, line)
    if visible not in ("true", "1", "false", "0"):
        message = f"{visible} is undefined, so Flax hides this entry point. To import it, add -D {visible}=1"
        warnings.append(Diagnostic("warning", str(file), line, message))
    allowed = defines["FEATURE_LEVEL"]
    return visible in ("true", "1") and _LEVELS[level] <= (int(allowed) if allowed.isdecimal() else FEATURE_LEVEL)


def _read_function(text: str, mark: re.Match[str], file: Path, line: int, prefix: str) -> ImportedShader | None:
    """Returns the entry point that follows a META_ macro, or None if a META_FLAG hides it."""
    rows, position = [], mark.end()
    while match := _PREFIX.match(text, position):
        macro, position = match[1] or "", match.end()
        if macro == "META_FLAG" and match[2].strip().lower() == "hidden":
            return None
        if macro.startswith("META_PERMUTATION_"):
            rows.append(_read_row(macro, match[2], file, line + text.count("\n", mark.start(), position)))
    if not (function := _FUNCTION.match(text, position)):
        raise ProjectError(f"no function follows META_{mark[1]}", file, line)
    return ImportedShader(
        name=f"{prefix}.{function[1]}",
        source=file,
        stage=_STAGES[mark[1]],
        entry=function[1],
        rows=[{f"_{function[1]}": "1", **row} for row in rows or [{}]],
    )


def _read_row(macro: str, arguments: str, file: Path, line: int) -> dict[str, str]:
    row = {name.strip(): value.strip() for name, _, value in (each.partition("=") for each in arguments.split(","))}
    count = macro.rpartition("_")[2]
    if str(len(row)) != count or not all(row.values()) or any(check_define(*define) for define in row.items()):
        raise ProjectError(f"{macro} needs {count} different NAME=VALUE pairs", file, line)
    return row
