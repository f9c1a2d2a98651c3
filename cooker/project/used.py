"""Lists of the permutations that a game really uses, such as the watcher records.

used:
  lit:
    - {SKINNED: 1, QUALITY: "*"}
  debug_view: []
order:
  - {shader: lit, defines: {SKINNED: 1}, key: "0a1b"}
"""

import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from cooker.base import documents
from cooker.base.documents import Node
from cooker.base.errors import Diagnostic, NotFoundError
from cooker.model.axes import Row, choose_row, indices_of
from cooker.model.defines import read_defines, read_value
from cooker.model.limits import MAX_PERMUTATIONS
from cooker.project.manifest import ShaderSource

ANY = "*"
MAX_KEY_SIZE = 64

Defines = dict[str, str]
Identity = tuple[str, frozenset[tuple[str, str]], bytes]


class Use(Struct, frozen=True):
    """A permutation that an engine looked up."""

    shader: str
    defines: dict[str, str]
    key: bytes = b""
    """The engine's own bytes, such as its render state. They are empty if it gave none."""

    @property
    def identity(self) -> Identity:
        """This value can be hashed, and is equal for equal uses."""
        return self.shader, frozenset(self.defines.items()), self.key


class UsedList:
    """The entries of one or more used lists, joined."""

    def __init__(self, files: Mapping[Path, bytes], may_be_blank: bool = False) -> None:
        self.entries: dict[str, list[tuple[Defines, Node]]] = {}
        """The entries of each shader, as their defines and the node that gives their file and line."""
        self.emptied: set[str] = set()
        """The names and patterns that are followed by `[]`."""
        self.order_entries: list[tuple[Use, Node]] = []
        """Each entry of `order`, with the node that gives its file and line. Repeats are kept."""
        self.is_blank = True
        """Whether the files hold nothing but comments."""
        for path, data in files.items():
            root = documents.parse(data, path)
            if may_be_blank and root.value == "":
                continue
            self.is_blank = False
            keys = root.mapping("a list of used permutations", ("used", "order"))
            used = keys.get("used") or root.fail("the list needs 'used'")
            for shader, rows in used.mapping("used").items():
                entries = [(_read_entry(row), row) for row in rows.items(f"the list of '{shader}'")]
                self.entries.setdefault(shader, []).extend(entries)
                if rows.value == []:
                    self.emptied.add(shader)
            if "order" in keys:
                self.order_entries += ((_read_use(each), each) for each in keys["order"].items("order"))

    @classmethod
    def union(cls, lists: Iterable["UsedList"]) -> "UsedList":
        """Joins lists that were read apart."""
        union = cls({})
        for each in lists:
            for shader, entries in each.entries.items():
                union.entries.setdefault(shader, []).extend(entries)
            union.emptied |= each.emptied
            union.order_entries += each.order_entries
            union.is_blank &= each.is_blank
        return union

    @cached_property
    def order(self) -> list[Use]:
        """The uses in the order of first use, file after file, without repeats. They cook nothing."""
        return list({use.identity: use for use, _ in self.order_entries}.values())

    @cached_property
    def _patterns(self) -> list[str]:
        return [name for name in self.entries if ANY in name]

    def defines(self) -> dict[str, list[Defines]]:
        return {shader: [defines for defines, _ in entries] for shader, entries in self.entries.items()}

    def drops(self, shader: str) -> bool:
        """Says whether `[]` leaves the shader out. Its own name wins over a pattern, and an entry wins over `[]`."""
        if self.entries.get(shader):
            return False
        patterns = [each for each in self._patterns if matches(each, shader)]
        by_pattern = not self.emptied.isdisjoint(patterns) and not any(self.entries[each] for each in patterns)
        return shader in self.emptied or by_pattern

    def lacking(self, uses: Iterable[tuple[str, Defines]]) -> dict[str, list[Defines]]:
        """Returns the uses that have no entry yet, in their order. A shader that is left out on purpose stays so."""
        known = {(name, frozenset(each.items())) for name, entries in self.defines().items() for each in entries}
        wide = {name: [each for each in entries if ANY in each] for name, entries in self.defines().items()}
        new: dict[str, list[Defines]] = {}
        for shader, defines in uses:
            key = shader, frozenset(defines.items())
            is_covered = any(each.items() - {(ANY, ANY)} <= key[1] for each in wide.get(shader, ()))
            if key not in known and not is_covered and not self.drops(shader):
                known.add(key)
                new.setdefault(shader, []).append(defines)
        return new

    def rows_of(self, shader: ShaderSource, warnings: list[Diagnostic]) -> list[Row]:
        """Returns the listed rows that exist. It enumerates no more of the product than the wildcards ask for."""
        if self.drops(shader.name):
            return []
        rows, axes = set[Row](), {axis.name for axis in shader.permutations.axes}
        gone: dict[str, list[Node]] = {}
        for defines, node in self.entries.get(shader.name, ()):
            try:
                rows.update(_rows(shader, defines, node))
            except NotFoundError as error:
                if not is_dropped_by_the_config(shader, defines):
                    gone.setdefault(error.diagnostic.message, []).append(node)
        warnings += (_gone(nodes, reason) for reason, nodes in gone.items())
        for pattern in (each for each in self._patterns if each != shader.name and matches(each, shader.name)):
            for defines, node in self.entries[pattern]:
                with suppress(NotFoundError):  # the pattern is meant for other shaders too
                    rows.update(_rows(shader, {k: v for k, v in defines.items() if k in axes or k == ANY}, node))
        return sorted(rows)


def missing_shaders(files: Mapping[Path, bytes], shaders: Collection[str]) -> Iterator[Diagnostic]:
    for name, entries in UsedList(files).entries.items():
        if entries and name not in shaders and not (ANY in name and any(matches(name, each) for each in shaders)):
            yield _gone([node for _, node in entries], f"there is no shader '{name}'")


def _read_entry(node: Node) -> dict[str, str]:
    if node.value == ANY:
        return {ANY: ANY}
    keys = node.mapping("a used permutation")
    if ANY in keys and keys[ANY].value != ANY:
        keys[ANY].fail(f'the key "{ANY}" stands for the other axes, and takes only the value "{ANY}"')
    return {name: ANY if name == ANY else read_value(name, value) for name, value in keys.items()}


def _read_use(node: Node) -> Use:
    keys = node.mapping("an entry of 'order'", ("shader", "defines", "key"))
    shader = (keys.get("shader") or node.fail("an entry of 'order' needs a 'shader'")).name("the shader's name")
    key = keys["key"].text("a key") if "key" in keys else ""
    if not re.fullmatch("(?:[0-9a-fA-F]{2})*", key):
        keys["key"].fail('a key must have two hexadecimal digits for each byte, as in "0a1b"')
    if len(key) > 2 * MAX_KEY_SIZE:
        keys["key"].fail(f"a key may have at most {MAX_KEY_SIZE} bytes, and this one has {len(key) // 2}")
    return Use(shader, read_defines(keys.get("defines"), "defines"), bytes.fromhex(key))


def matches(pattern: str, name: str) -> bool:
    return fnmatchcase(name, re.sub(r"[\[?]", r"[\g<0>]", pattern))


def _rows(shader: ShaderSource, defines: dict[str, str], node: Node) -> Iterable[Row]:
    """Returns the rows that an entry stands for. On an axis that has the value `*` itself, `*` is no wildcard."""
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
        node.fail(f"this entry stands for more than {MAX_PERMUTATIONS:,} permutations of '{shader.name}'")
    return permutations.among(allowed)


def is_dropped_by_the_config(shader: ShaderSource, defines: dict[str, str]) -> bool:
    """Returns whether an entry may be missing only because the config drops it.

    That is no fault, since one list serves all tiers.
    """
    with suppress(NotFoundError):
        fixed = {name: value for name, value in defines.items() if value != ANY}
        indices_of(shader.name, shader.permutations.declared, fixed)
        return shader.permutations.depends_on_config
    return False


def _gone(nodes: list[Node], reason: str) -> Diagnostic:
    return gone_warning(nodes[0].file, nodes[0].line, len(nodes), reason)


def gone_warning(file: Path, line: int, count: int, reason: str) -> Diagnostic:
    """Returns one warning for all the entries that are gone for the same reason, at the place of the first."""
    what = f"this used permutation and {count - 1:,} more no longer exist"
    if count == 1:
        what = "this used permutation no longer exists"
    return Diagnostic("warning", str(file), line, f"{what}: {reason}")
