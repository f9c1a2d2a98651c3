"""Works out what a patch must say, so that its base then reads as a full cook does."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from cooker.bundle.contents import Product, ShaderTable
from cooker.bundle.format import NO_BLOB
from cooker.bundle.stack import Stack
from cooker.bundle.tables import Entry, Table, entries_on


def differences(shaders: Sequence[ShaderTable], base: Stack, digests: Sequence[bytes]) -> Iterator[ShaderTable]:
    """Yields the tables that a patch needs to turn the base into these shaders.

    `digests` has the digest of each of the base's blobs.
    """
    for name in set(base.names()) - {shader.name for shader in shaders}:
        yield ShaderTable(name, (), (), {})
    for shader in shaders:
        old = base.table(shader.name)
        if not old or old.stages != shader.stages:
            yield shader
            continue
        changes = _changes(shader, old, digests)
        if changes.permutations or (old.axes, old.specialized) != (shader.axes, shader.specialized):
            yield changes


def losses(shaders: Sequence[ShaderTable], base: Stack) -> Iterator[tuple[str, int, int]]:
    """Yields each shader that has fewer permutations than in the base, with both numbers."""
    counts = {shader.name: len(shader.permutations) for shader in shaders}
    for name in base.names():
        if (old := base.table(name)) and counts.get(name, 0) < old.count:
            yield name, counts.get(name, 0), old.count


def _changes(new: ShaderTable, old: Table, digests: Sequence[bytes]) -> ShaderTable:
    """Returns the rows of `new` that differ from `old`, and an empty row for each one that is removed.

    An old permutation that the new axes cannot express needs no row, since readers leave it out.
    """
    rows = dict(new.permutations)
    for entry in entries_on(new.axes, old):
        if entry.row not in new.permutations:
            rows[entry.row] = ()
        elif _is_unchanged(entry, new, digests):
            del rows[entry.row]
    return replace(new, permutations=rows, pipelines={row: each for row, each in new.pipelines.items() if row in rows})


def _is_unchanged(old: Entry, new: ShaderTable, digests: Sequence[bytes]) -> bool:
    blobs = [digests[index] for index in old.blobs]
    return (
        new.permutations[old.row] == tuple(map(Product, blobs[::2], blobs[1::2]))
        and new.pipelines.get(old.row) == (None if old.pipeline == NO_BLOB else digests[old.pipeline])
        and tuple(each.word(old.row) for each in new.specialized) == old.constants
    )
