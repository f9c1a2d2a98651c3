"""Finds the files that an item lists, and the metadata that MSBuild gives each of them."""

import glob
import os
import re
from pathlib import Path

from cooker_msbuild.expressions import as_path, escaped, unescaped

_WILDCARDS = re.compile(r"((?:[^*?]*/)?)(.*[*?].*)")


def matching(text: str, folder: Path) -> dict[Path, str]:
    """Returns the files that a path or a pattern names, in any letter case, each with its `%(RecursiveDir)`."""
    if not (match := _WILDCARDS.fullmatch(text.strip().replace("\\", "/"))):
        return {as_path(text, folder): ""}
    start, wildcards = as_path(match[1], folder), unescaped(match[2])
    pattern = re.sub(r"[A-Za-z\[]", lambda letter: f"[{letter[0].lower()}{letter[0].upper()}]", wildcards)
    names = sorted(map(Path, glob.glob(pattern, root_dir=start, recursive=True)))
    return {
        Path(os.path.normpath(start / name)): _with_backslashes(name.parent) if "**" in wildcards else ""
        for name in names
        if os.path.isfile(start / name)
    }


def well_known_metadata(path: Path, recursive_dir: str, project_folder: Path, defined_in: Path) -> dict[str, str]:
    """Returns MSBuild's well-known metadata of a file, by names in lower case. A folder ends with a separator."""
    identity = Path(os.path.relpath(path, project_folder)) if path.drive == project_folder.drive else path
    metadata = {
        "filename": path.stem,
        "extension": path.suffix,
        "fullpath": path,
        "identity": str(identity).replace("/", "\\"),
        "relativedir": _with_backslashes(identity.parent),
        "rootdir": path.anchor,
        "directory": "".join(f"{part}/" for part in path.parent.parts[1:]),
        "recursivedir": recursive_dir,
        "definingprojectfullpath": defined_in,
        "definingprojectdirectory": f"{defined_in.parent}/",
        "definingprojectname": defined_in.stem,
        "definingprojectextension": defined_in.suffix,
    }
    return {name: escaped(value) for name, value in metadata.items()}


def _with_backslashes(folder: Path) -> str:
    return "".join(part.rstrip("\\") + "\\" for part in folder.parts)
