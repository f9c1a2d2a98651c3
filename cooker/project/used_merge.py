"""Joins usage logs and used lists into one list. The result does not depend on the order in which they are named."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec import Struct

from cooker.base import documents
from cooker.base.errors import Diagnostic, NotFoundError, ProjectError
from cooker.base.paths import AnyPath
from cooker.base.text import decode
from cooker.base.writing import write_whole
from cooker.project.config import Config, checked
from cooker.project.search import YAML_SUFFIXES
from cooker.project.used import Defines, Identity, Use, UsedList, gone_warning
from cooker.project.used_check import Manifests
from cooker.project.used_coverage import Coverage
from cooker.project.used_edits import read_list, with_entries
from cooker.project.used_log import LogReader, Lookup, as_written, is_log
from cooker.project.used_order import Ranking, places_among

_Rank = tuple[int, int]
_Places = dict[str, list[tuple[Path, int]]]  # For each reason why uses are gone, this has their files and lines.
_BUNDLE_START = b"COOKER\r\n"


class UsedMerge(Struct, frozen=True):
    """What `merge_used` did."""

    new: dict[str, list[dict[str, str]]]
    """The entries that `used` gained, by shader. An empty list is a `[]` that came from another list."""
    ordered: int
    """The number of uses that `order` gained."""
    gone: list[Diagnostic]
    """The warnings about uses that no manifest gives. A list's entries stay, and a log's are not added."""
    warnings: list[Diagnostic]
    """All other warnings."""


class _List(Struct, frozen=True):
    path: Path
    data: bytes
    parsed: UsedList


def merge_used(
    files: Iterable[AnyPath],
    output: AnyPath,
    config: Config | Sequence[Config] | None = None,
    *,
    skip_damaged: bool = False,
) -> UsedMerge:
    """Adds the logs and lists to the list `output`. With a config or several, it checks them against the manifests."""
    if isinstance(files, str | os.PathLike):
        raise ProjectError(f"'files' must be a list of paths, not one: write [{os.fspath(files)!r}]")
    output = Path(output)
    before = _read_output(output)
    manifests = Manifests([checked(each) for each in ([config] if isinstance(config, Config) else config or ())])
    logs, ranking, lists = LogReader(skip_damaged), Ranking[int](), list[_List]()
    for path in _distinct(files, output):
        data = _read_input(path)
        if data.startswith(_BUNDLE_START):
            raise ProjectError("this is a bundle: merge the logs that the game writes, or used lists", path)
        if is_log(log := as_written(data)):
            for run in logs.runs(log, path):
                ranking.add_run(run)
        elif data:  # A log is empty until its first use.
            lists.append(_List(path, data, read_list(data, path)))

    # A new output starts as a copy of the list that has the most comments.
    lists.sort(key=lambda each: (-decode(each.data).count("#"), each.data))
    if before or not lists:
        lists.insert(0, _existing_list(before, output))
    base, *others = lists
    union = UsedList.union(each.parsed for each in lists)

    gone = _gone_from(union, manifests)
    played, warnings = _playable(logs.lookups, union, manifests, gone)
    new = _new_entries(base.parsed, union, [use for use, _ in played], manifests)
    ranked = [(ranking.rank(index), use) for use, index in played]
    ranked += (((at, -1), use) for each in others for at, use in enumerate(each.parsed.order))
    order = _new_order(base.parsed, ranked, manifests)

    merged = base.data
    if new or order or base.parsed.is_blank:
        merged = with_entries(base.data, base.path, new, order, base.parsed)
    if _read_output(output) != before:
        raise ProjectError("the list changed during the merge, so nothing was written: merge again", output)
    write_whole(output, merged)
    reports = [gone_warning(*places[0], len(places), reason) for reason, places in gone.items()]
    return UsedMerge(new, sum(map(len, order.values())), reports, [*manifests.warnings, *logs.warnings, *warnings])


def _distinct(files: Iterable[AnyPath], output: Path) -> list[Path]:
    """Returns each file once. The output is merged anyway, so it is left out if it exists."""
    by_real_path = {os.path.realpath(each): Path(each) for each in files}
    if output.is_file():
        by_real_path.pop(os.path.realpath(output), None)
    return sorted(by_real_path.values())


def _read_input(path: Path) -> bytes:
    """A log grows with every run, so the limit on the size of a project's files does not apply."""
    try:
        return path.read_bytes()
    except OSError as error:
        raise ProjectError(f"cannot read the file: {error.strerror}", path) from error


def _read_output(path: Path) -> bytes:
    return documents.read_bytes(path) if path.is_file() else b""


def _existing_list(data: bytes, path: Path) -> _List:
    if is_log(data):
        raise ProjectError("the output would overwrite this usage log: choose another file", path)
    parsed = read_list(data, path)
    if parsed.is_blank and data.strip() and path.suffix.lower() not in YAML_SUFFIXES:  # `#include` is a YAML comment.
        raise ProjectError("the output exists and is no used list: choose another file", path)
    return _List(path, data, parsed)


def _gone_from(union: UsedList, manifests: Manifests) -> _Places:
    """Returns the places of the entries that no manifest gives, by reason.

    An entry of `order` is reported only if no entry of `used` is gone for the same reason.
    """
    in_used: _Places = {}
    in_order: _Places = {}
    to_check = [(in_used, name, defines, node) for name, entries in union.entries.items() for defines, node in entries]
    to_check += ((in_order, use.shader, use.defines, node) for use, node in union.order_entries)
    for places, name, defines, node in to_check:
        try:
            manifests.check_entry(name, defines)
        except NotFoundError as error:
            places.setdefault(error.diagnostic.message, []).append((node.file, node.line))
    return in_order | in_used


def _playable(
    lookups: Sequence[Lookup], union: UsedList, manifests: Manifests, gone: _Places
) -> tuple[list[tuple[Use, int]], list[Diagnostic]]:
    """Returns the uses to record, each with its lookup's index, and warnings. It adds the lost ones to `gone`."""
    played, dropped = list[tuple[Use, int]](), dict[str, Diagnostic]()
    is_dropped = {shader: union.drops(shader) for shader in {each.shader for each in lookups}}
    for index, lookup in enumerate(lookups):
        if is_dropped[lookup.shader]:
            message = f"the game used '{lookup.shader}', but the list leaves it out with [], so it was not added"
            dropped.setdefault(lookup.shader, Diagnostic("warning", str(lookup.file), lookup.line, message))
            continue
        try:
            played.append((manifests.use_of(lookup), index))
        except NotFoundError as error:
            gone.setdefault(error.diagnostic.message, []).append((lookup.file, lookup.line))
    return played, list(dropped.values())


def _new_entries(base: UsedList, union: UsedList, played: list[Use], manifests: Manifests) -> dict[str, list[Defines]]:
    """Returns the entries to add to `base`.

    Those of other lists come as they are, and a log adds only what no entry covers.
    """
    old, in_any_list = base.defines(), union.defines()
    new: dict[str, list[Defines]] = {}
    for shader, entries in in_any_list.items():
        distinct = {frozenset(each.items()): each for each in entries}
        for each in old.get(shader, ()):
            distinct.pop(frozenset(each.items()), None)
        if distinct or (not entries and shader in union.emptied - base.emptied):
            new[shader] = list(distinct.values())
    coverages = {shader: Coverage(shader, in_any_list, manifests) for shader in {use.shader for use in played}}
    for use in sorted(played, key=_shortest_first):
        if not coverages[use.shader].covers(use.defines):
            coverages[use.shader].add(use.defines)
            new.setdefault(use.shader, []).append(use.defines)
    return {shader: sorted(new[shader], key=lambda each: sorted(each.items())) for shader in sorted(new)}


def _new_order(base: UsedList, ranked: list[tuple[_Rank, Use]], manifests: Manifests) -> dict[int, list[Use]]:
    """Returns the uses to insert before each entry of the list's order. A miss and its later hit count as one."""

    def identity(use: Use) -> Identity:
        return Use(use.shader, manifests.with_defaults(use.shader, use.defines), use.key).identity

    known: dict[Identity, int] = {}
    for at, (use, _) in enumerate(base.order_entries):
        known.setdefault(identity(use), at)
    first: dict[Identity, Use] = {}
    for _, use in sorted(ranked, key=lambda each: (each[0], _shortest_first(each[1]))):
        first.setdefault(identity(use), use)
    return {place: [first[each] for each in new] for place, new in places_among(known, list(first)).items()}


def _shortest_first(use: Use) -> tuple[str, int, list[tuple[str, str]], bytes]:
    """Returns a sort key that puts uses with fewer defines first.

    A use that leaves axes to their defaults may cover one that spells them out, but never the other way round.
    """
    return use.shader, len(use.defines), sorted(use.defines.items()), use.key
