"""Writes every module of some shaders as a .spv file, with an index that says which is which."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal

from msgspec import DecodeError, Meta, Struct, json

from cooker.base.digests import digest
from cooker.base.errors import Diagnostic, ProjectError
from cooker.base.replacing import Replacer
from cooker.base.writing import write_whole
from cooker.bundle.reader import Shader, Stage
from cooker.model.constants import Constant

_HASH_DIGITS = 16

# The pattern also keeps an edited index from pointing at a file outside its folder.
_FileName = Annotated[str, Meta(pattern=rf"^[a-z0-9_-]+-[0-9a-f]{{{_HASH_DIGITS}}}\.spv\Z")]


class _Module(Struct):
    file: _FileName
    entry_point: str


class _Permutation(Struct):
    defines: dict[str, str]
    constants: tuple[Constant, ...]
    stages: dict[str, _Module]


class _Index(Struct):
    format: Literal["cooker extract 1"]
    shaders: dict[str, list[_Permutation]]


class Extraction(Struct, frozen=True):
    """What `extract_all` did."""

    index: Path
    modules: list[Path]
    """The .spv files that the index names, whether they were written now or were there already."""
    removed: list[Path]
    """The files of an earlier extraction that no permutation uses any more."""
    warnings: list[Diagnostic]


def extract_all(shaders: Mapping[str, Shader], folder: str | os.PathLike[str]) -> Extraction:
    """Writes each distinct module of each shader, and index.json. Removes what an earlier call left and is now unused.

    A file's name ends in a hash of its contents, which shows whether someone has changed it since. A changed file is
    never replaced or removed, and neither is a file that the earlier index does not name.
    """
    out, index_file = Path(folder), Path(folder, "index.json")
    earlier_files = _files_in(index_file)
    stages: dict[str, Stage] = {}
    index = _Index("cooker extract 1", {name: _list_permutations(each, stages) for name, each in shaders.items()})
    missing = [name for name in stages if not _is_intact(out / name)]
    for name in missing:
        if os.path.lexists(out / name):
            message = "this file was changed after it was extracted, so it is not replaced: move or delete it"
            raise ProjectError(message, out / name)

    # In this order, the index on disk never names a file that is missing.
    for name in missing:
        write_whole(out / name, stages[name].spirv)
    write_whole(index_file, json.format(json.encode(index)) + b"\n")
    removed, warnings, replacer = [], [], Replacer()
    for file in (out / name for name in sorted(earlier_files - stages.keys())):
        if _is_intact(file):
            replacer.remove(file)
            removed.append(file)
        elif os.path.lexists(file):
            message = "no permutation uses this file any more, but it was changed after it was extracted, so it is kept"
            warnings.append(Diagnostic("warning", str(file), None, message))
    return Extraction(index_file, [out / name for name in stages], removed, warnings)


def _list_permutations(shader: Shader, stages: dict[str, Stage]) -> list[_Permutation]:
    """Returns the shader's part of the index, and adds its modules to `stages` under their file names."""
    modules: dict[Stage, _Module] = {}
    permutations = []
    for permutation in shader:
        by_label = permutation.stages
        for label, stage in by_label.items():
            if stage not in modules:
                name = f"{_safe(shader.name)}-{_safe(label)}-{_hash_of(stage.spirv)}.spv"
                modules[stage] = _Module(name, stage.header.entry_point)
                stages[name] = stage
        own_modules = {label: modules[stage] for label, stage in by_label.items()}
        permutations.append(_Permutation(permutation.defines, permutation.constants, own_modules))
    return permutations


def _safe(name: str) -> str:
    """Returns a short part of a file name. It is in lower case, so that two names never mean one file on Windows."""
    return re.sub(r"[^a-z0-9_]", "_", name.lower())[:48]


def _hash_of(spirv: bytes) -> str:
    return digest(spirv).hex()[:_HASH_DIGITS]


def _is_intact(file: Path) -> bool:
    """Returns whether the file exists and has the contents that its name promises."""
    return file.is_file() and file.stem.endswith(_hash_of(file.read_bytes()))


def _files_in(index_file: Path) -> set[str]:
    """Returns the files that an earlier index names. Raises ProjectError for another tool's index.json."""
    if index_file.is_dir():
        raise ProjectError("this is a folder, not a file", index_file)
    if not index_file.is_file() or not (data := index_file.read_bytes()):
        return set()
    try:
        index = json.decode(data, type=_Index)
    except (DecodeError, UnicodeError, RecursionError) as error:
        message = "this is not the index of an extraction, so it is not replaced: move it, or extract to another folder"
        raise ProjectError(message, index_file) from error
    return {module.file for rows in index.shaders.values() for row in rows for module in row.stages.values()}
