"""A shader's table of permutations: as one file stores it, or as a later pack leaves it.

runtime/reader/merge.c follows the same rules.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from cooker.bundle import format as fmt
from cooker.bundle.layer import Layer
from cooker.model.axes import Axis, Row
from cooker.model.constants import SpecializedAxis, Word


class Entry(Struct, frozen=True):
    """One permutation. Its blobs are numbered through the whole stack."""

    row: Row
    blobs: tuple[int, ...]
    """A module and a header for each stage. A patch removes a permutation by giving it NO_BLOB throughout."""
    pipeline: int
    constants: tuple[Word, ...]


class Table:
    """One shader's permutations, sorted by their rows."""

    def __init__(
        self,
        name: str,
        stages: tuple[str, ...],
        axes: tuple[Axis, ...],
        specialized: tuple[SpecializedAxis, ...],
        count: int,
        entry_at: Callable[[int], Entry],
    ) -> None:
        self.name, self.stages, self.axes, self.specialized = name, stages, axes, specialized
        self.count, self._entry_at = count, entry_at

    def __iter__(self) -> Iterator[Entry]:
        return map(self._entry_at, range(self.count))

    def find(self, row: Row) -> Entry | None:
        index = bisect_left(range(self.count), row, key=lambda index: self._entry_at(index).row)
        return entry if index < self.count and (entry := self._entry_at(index)).row == row else None


def stored_table(layer: Layer, description: fmt.Description, shift: int) -> Table:
    """Returns a table that reads each entry when it is asked for.

    `shift` turns the layer's numbers for blobs into those of the stack.
    """
    axes, specialized, width = description.axes, description.specialized, 2 * len(description.stages)
    records = fmt.PermutationRecords(axes, len(description.stages), description.has_pipelines)

    def entry_at(index: int) -> Entry:
        key, *blobs = layer.record(records.record, description.table, index, description.count)
        row = records.row(key)
        if any(value >= len(axis.values) for value, axis in zip(row, axes, strict=True)):
            raise layer.damaged("a permutation has a value that its axis lacks")
        if shift:
            blobs = [blob if blob == fmt.NO_BLOB else blob + shift for blob in blobs]
        pipeline = blobs[width] if description.has_pipelines else fmt.NO_BLOB
        return Entry(row, tuple(blobs[:width]), pipeline, tuple([each.word(row) for each in specialized]))

    return Table(description.name, description.stages, axes, specialized, description.count, entry_at)


def overlay(lower: Table, upper: Table, is_patch: bool) -> Table:
    """Returns the permutations of both. Where two have the same defines, the upper one wins."""
    if lower.stages != upper.stages:
        return upper
    axes = upper.axes if is_patch else _union(lower.axes, upper.axes)
    by_row = {entry.row: entry for table in (lower, upper) for entry in entries_on(axes, table, not is_patch)}
    entries = [by_row[row] for row in sorted(by_row) if by_row[row].blobs[0] != fmt.NO_BLOB]

    positions = {axis.name: position for position, axis in enumerate(axes)}
    specialized = tuple(replace(each, position=positions[upper.axes[each.position].name]) for each in upper.specialized)
    return Table(upper.name, upper.stages, axes, specialized, len(entries), entries.__getitem__)


def entries_on(axes: Sequence[Axis], table: Table, takes_defaults: bool = False) -> Iterator[Entry]:
    """Yields the table's entries with their rows on other axes, and leaves out those that these cannot express.

    An axis that the table lacks is undefined. With `takes_defaults`, it has its default where it cannot be undefined.
    """
    if tuple(axes) == table.axes:
        yield from table
        return
    indices = [(axis.name, {value: index for index, value in enumerate(axis.values)}) for axis in axes]
    otherwise = 0 if takes_defaults else -1
    for entry in table:
        values = {axis.name: axis.values[index] for axis, index in zip(table.axes, entry.row, strict=True)}
        row = tuple(index.get(values.pop(name, None), otherwise) for name, index in indices)
        if -1 not in row and all(value is None for value in values.values()):
            yield replace(entry, row=row)


def _union(lower: Sequence[Axis], upper: Sequence[Axis]) -> tuple[Axis, ...]:
    """Returns the axes of both packs.

    The lower pack's axes and values come first, so that a lookup which worked before gets the same defaults.
    """
    below, above = ({axis.name: axis for axis in axes} for axes in (lower, upper))
    united = []
    for name in below | above:
        old = below.get(name) or _stand_in(above[name])
        values = tuple(dict.fromkeys(old.values + above.get(name, old).values))
        united.append(old if values == old.values else Axis(name, values))  # nothing tells where a new value ranks
    return tuple(united)


def _stand_in(new: Axis) -> Axis:
    """Returns the axis as it stands for a lower pack that was compiled without it.

    In `#if`, an undefined name means 0, but no other value is certain.
    """
    return Axis(new.name, ("0" if "0" in new.values and None not in new.values else None,))
