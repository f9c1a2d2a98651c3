"""Lists of the permutations that a game really uses, such as the watcher records.

used:
  lit:
    - {SKINNED: 1, QUALITY: "*"}
"""

import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from cooker.base import documents
from cooker.base.documents import Node
from cooker.base.errors import Diagnostic, NotFoundError
from cooker.model.axes import Row, choose_row, indices_of
from cooker.model.defines import read_value
from cooker.model.limits import MAX_PERMUTATIONS
from cooker.project.manifest import ShaderSource

ANY = "*"


class UsedList:
    """The union of several files."""

    def __init__(self, files: Mapping[Path, bytes]) -> None:
        self.entries: dict[str, list[tuple[dict[str, str], Node]]] = {}
        """By shader, each entry's defines and where it stands."""
        for path, data in files.items():
            root = documents.parse(data, path)
            used = root.mapping("a list of used permutations", ("used",)).get("used") or root.fail(
                "the list needs 'used'"
            )
            for shader, rows in used.mapping("used").items():
                listed = [(_read_entry(row), row) for row in rows.items(f"the list of '{shader}'")]
                self.entries.setdefault(shader, []).extend(listed)
        self._patterns = [name for name in self.entries if ANY in name]

    def rows_of(self, shader: ShaderSource, warnings: list[Diagnostic]) -> list[Row]:
        """This enumerates no more of the shader's product than the wildcards ask for."""
        rows, axes = set[Row](), {axis.name for axis in shader.permutations.axes}
        for defines, node in self.entries.get(shader.name, ()):
            try:
                rows.update(_rows(shader, defines, node))
            except NotFoundError as error:
                if not _is_dropped_by_the_config(shader, defines):
                    warnings.append(_gone(node, error.diagnostic.message))
        for pattern in (each for each in self._patterns if each != shader.name and _matches(each, shader.name)):
            for defines, node in self.entries[pattern]:
                with suppress(NotFoundError):  # it is meant for others too
                    rows.update(_rows(shader, {k: v for k, v in defines.items() if k in axes or k == ANY}, node))
        return sorted(rows)


def missing_shaders(files: Mapping[Path, bytes], shaders: Collection[str]) -> Iterator[Diagnostic]:
    for name, entries in UsedList(files).entries.items():
        if entries and name not in shaders and not (ANY in name and any(_matches(name, each) for each in shaders)):
            yield _gone(entries[0][1], f"there is no shader '{name}'")


def _read_entry(node: Node) -> dict[str, str]:
    if node.value == ANY:
        return {ANY: ANY}
    keys = node.mapping("a used permutation")
    if ANY in keys and keys[ANY].value != ANY:
        keys[ANY].fail(f'the key "{ANY}" stands for the other axes, and takes only the value "{ANY}"')
    return {name: ANY if name == ANY else read_value(name, value) for name, value in keys.items()}


def _matches(pattern: str, name: str) -> bool:
    return fnmatchcase(name, re.sub(r"[\[?]", r"[\g<0>]", pattern))


def _rows(shader: ShaderSource, defines: dict[str, str], node: Node) -> Iterable[Row]:
    """An axis that has the value `*` itself is not open to it as a wildcard."""
    permutations, axes = shader.permutations, shader.permutations.axes
    wild = {each.name for each in axes if defines.get(each.name) == ANY and ANY not in each.values}
    wild |= {each.name for each in axes if ANY in defines and each.name not in defines}
    fixed = {name: value for name, value in defines.items() if name not in wild and name != ANY}
    if not wild:
        return [choose_row(shader.name, axes, fixed, permutations.__contains__)]
    named = indices_of(shader.name, axes, fixed)
    defaults = [{0, *(at for at, value in enumerate(axis.values) if value is None)} for axis in axes]
    allowed = [
        range(len(axis.values)) if axis.name in wild else [named[at]] if at in named else sorted(defaults[at])
        for at, axis in enumerate(axes)
    ]
    if permutations.explicit is None and math.prod(map(len, allowed)) > MAX_PERMUTATIONS:
        node.fail(f"this stands for more than {MAX_PERMUTATIONS:,} permutations of '{shader.name}'")
    return permutations.among(allowed)


def _is_dropped_by_the_config(shader: ShaderSource, defines: dict[str, str]) -> bool:
    """One list serves all tiers."""
    with suppress(NotFoundError):
        fixed = {name: value for name, value in defines.items() if value != ANY}
        indices_of(shader.name, shader.permutations.declared, fixed)
        return shader.permutations.depends_on_config
    return False


def _gone(node: Node, reason: str) -> Diagnostic:
    return Diagnostic("warning", str(node.file), node.line, f"this used permutation no longer exists: {reason}")
