"""Lists of the permutations that a game really uses, such as the watcher records.

used:
  lit:
    - {SKINNED: 1, QUALITY: 2}
"""

from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from cooker.base import documents
from cooker.base.documents import Node
from cooker.base.errors import Diagnostic, NotFoundError
from cooker.model.axes import Row, choose_row
from cooker.model.defines import read_defines
from cooker.project.manifest import ShaderSource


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
                listed = [
                    (read_defines(row, "a used permutation"), row) for row in rows.items(f"the list of '{shader}'")
                ]
                self.entries.setdefault(shader, []).extend(listed)

    def rows_of(self, shader: ShaderSource, warnings: list[Diagnostic]) -> list[Row]:
        """This never enumerates the shader's product, however large."""
        rows = set()
        for defines, node in self.entries.get(shader.name, ()):
            try:
                rows.add(choose_row(shader.name, shader.permutations.axes, defines, shader.permutations.__contains__))
            except NotFoundError as error:
                warnings.append(_gone(node, error.diagnostic.message))
        return sorted(rows)


def missing_shaders(files: Mapping[Path, bytes], shaders: Collection[str]) -> Iterator[Diagnostic]:
    for name, entries in UsedList(files).entries.items():
        if entries and name not in shaders:
            yield _gone(entries[0][1], f"there is no shader '{name}'")


def _gone(node: Node, reason: str) -> Diagnostic:
    return Diagnostic("warning", str(node.file), node.line, f"this used permutation no longer exists: {reason}")
