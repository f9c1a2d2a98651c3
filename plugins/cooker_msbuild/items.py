"""Finds the compiler calls that an FxCompile or a CustomBuild item stands for."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from cooker.sdk import ProjectError, read_text
from cooker_msbuild.batch import Statement, mentions_compiler, split_arguments, statements
from cooker_msbuild.call import Call
from cooker_msbuild.evaluation import Item
from cooker_msbuild.expressions import UNKNOWN, as_path, on_disk, unescaped

Warn = Callable[[str], None]

_READ = ("shadertype", "shadermodel", "entrypointname", "preprocessordefinitions", "additionalincludedirectories")
_SOURCE_SUFFIXES = (".hlsl", ".fx")


def is_excluded(item: Item) -> bool:
    return item.metadata.get("excludedfrombuild", "").lower() == "true"


def is_hlsl(item: Item) -> bool:
    return item.path.suffix.lower() in _SOURCE_SUFFIXES


def fx_compile_calls(item: Item, folder: Path, warn: Warn) -> Iterator[Call]:
    _warn_of_unknown(item, (*_READ, "excludedfrombuild"), warn)
    kind, model, entry, defines, folders = (item.metadata.get(name, "").replace(UNKNOWN, "") for name in _READ)
    call = Call(
        place=item.place,
        warn=warn,
        folder=folder,
        source=item.path,
        stage=kind.lower(),
        model=model,
        entry=unescaped(entry) or "main",
        defines=[unescaped(each.strip()) for each in defines.split(";") if each.strip()],
        include_dirs=[as_path(each, folder) for each in folders.split(";") if each.strip()],
    )
    if item.metadata.get("disableoptimizations", "").lower() == "true":
        call.settings["optimize"] = "none"
    if item.metadata.get("enabledebugginginformation", "").lower() == "true":
        call.settings["debug_info"] = "true"
    others = call.take_options(split_arguments(unescaped(item.metadata.get("additionaloptions", ""))))
    if any(UNKNOWN in word for word in others):
        _warn_of_unknown(item, ("additionaloptions",), warn)
    call.name = ""  # an FxCompile item is named like its source
    yield call


def custom_build_calls(item: Item, folder: Path, warn: Warn) -> Iterator[Call]:
    is_accounted_for = False
    for statement in statements(unescaped(item.metadata.get("command", "")), folder):
        if statement.program in ("dxc", "fxc") and statement.is_certain:
            yield from _call_in(statement, item, warn)
        elif reason := _why_unread(statement):
            warn(f"a command of {item.path.name} is left out: {reason}")
        else:
            continue
        is_accounted_for = True
    if is_accounted_for:
        _warn_of_unknown(item, ("excludedfrombuild",), warn)
    elif is_hlsl(item):
        warn(f"{item.path.name} is left out: its command calls neither dxc nor fxc")


def _call_in(statement: Statement, item: Item, warn: Warn) -> Iterator[Call]:
    call = Call(place=item.place, warn=warn, folder=statement.folder, source=item.path, compiler=statement.program)
    others = [word for word in call.take_options(statement.words[1:]) if word]
    paths = [on_disk(word, statement.folder) for word in others if UNKNOWN not in word]
    if len(paths) < len(others):
        warn(f"only MSBuild can work out a part of the command of {item.path.name}, so that part is left out")
    source = item.path if item.path in paths else next(filter(os.path.isfile, reversed(paths)), None)
    if not call.stage:
        warn(f"a command of {item.path.name} is left out: it names no profile with /T")
    elif source:
        call.source = source
        yield call
    elif paths and len(paths) == len(others):
        warn(f"a command of {item.path.name} is left out: cannot find its source {paths[-1].name}")
    elif others:
        warn(f"a command of {item.path.name} is left out: only MSBuild can work out its source")
    else:
        raise ProjectError(f"this call of {statement.program} names no source", *item.place)


def _why_unread(statement: Statement) -> str | None:
    """Returns why a statement that seems to compile shaders cannot be imported, or None if it compiles none."""
    if mentions_compiler(" ".join(statement.words)) and statement.program not in ("copy", "xcopy", "robocopy"):
        if not statement.is_certain:
            return "it depends on a loop or a test that only running it can decide"
        return "its program is neither dxc nor fxc. If a property names the compiler, give it with --property"
    if statement.program.endswith((".bat", ".cmd")) and UNKNOWN not in statement.words[0]:
        script = on_disk(statement.words[0], statement.folder)
        if os.path.isfile(script) and mentions_compiler(read_text(script)):
            return f"it compiles shaders in {script.name}, and the import runs no script"
    return None


def _warn_of_unknown(item: Item, names: tuple[str, ...], warn: Warn) -> None:
    for name in names:
        if UNKNOWN in item.metadata.get(name, ""):
            warn(f"only MSBuild can work out a part of this shader's {name}, so that is left out")
