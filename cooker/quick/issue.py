"""Writes a receipt, from a dry run that finds nothing to do."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import astuple

from cooker.base import toolchain
from cooker.base.digests import digest
from cooker.base.errors import CookerError
from cooker.base.plugins import DEFAULT_COMPILER
from cooker.cooking.cook import cook_with
from cooker.cooking.result import CookResult
from cooker.cooking.store import cache, outputs
from cooker.cooking.summary import Outcome
from cooker.cooking.workers.workers import Workers
from cooker.project.config import Config
from cooker.quick import observe, receipt
from cooker.quick.receipt import Printed, Seen


def issue(
    arguments: Sequence[str],
    config: Config,
    load: Callable[[], list[Config]],
    also_sought: Path,
    describe: Callable[[CookResult], Printed],
) -> None:
    """After a cook of `config` has succeeded. `load` makes the configs of these arguments anew.

    What the dry run reads is noted as it read it. All else is noted before it is used again, so no edit falls between.
    """
    folder = os.path.abspath(config.cache) if config.cache else ""
    # Any other plugin, or a driver, may find its version in ways that a receipt cannot follow.
    is_followable = toolchain.plugins_in_use() == {DEFAULT_COMPILER} and not config.budget.asks_a_driver
    if folder not in receipt.caches_of(arguments) or not is_followable:
        return
    with suppress(CookerError, OSError):
        seen = _around(config, folder, also_sought)
        toolchain.check_unchanged()
        if load() == [config] and _note_dry_run(seen, outcome := cook_with(Workers(), config, dry_run=True)):
            receipt.keep(arguments, folder, seen, describe(outcome.result))


def _around(config: Config, cache_folder: str, also_sought: Path) -> Seen:
    """What a config is made from, and what keeps the state of its cooks."""
    files = [*filter(None, (config.file, *config.extends)), also_sought, config.out / outputs.LEDGER]
    named = {Path(os.path.abspath(each)) for each in _paths_in(astuple(config))}
    looks = {
        observe.status: [*toolchain.files_in_keys(), os.path.join(cache_folder, cache.FILE_NAME)],
        observe.tools: [""],
        observe.place: map(str, named),
        observe.spellings: {str(each) for path in named for each in (path, *path.parents)},
        observe.contents: map(os.path.abspath, files),
    }
    return {look.__name__: {path: look(path) for path in paths} for look, paths in looks.items()}


def _paths_in(value: object) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, tuple | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _paths_in(each)


def _note_dry_run(seen: Seen, outcome: Outcome) -> bool:
    """Returns whether it had nothing to do, and all that this rests on is noted."""
    project, files = outcome.project, outcome.files
    listings = project.search.listings | files.listings
    read = {path: data for target in project.targets for path, data in target.manifests.items()}
    read |= project.used | project.search.passed_over
    sources = [found for probe in outcome.probes if (found := files.find(probe))]

    seen["entries"] = dict(listings)
    seen["place"] |= {folder: observe.place(folder) for folder in listings}
    quoted = {os.path.abspath(each.file) for each in outcome.result.diagnostics if each.file and each.line}
    seen["contents"] |= {file: observe.contents(file) for file in quoted - seen["contents"].keys()}  # by a #line
    seen["contents"] |= {os.path.abspath(path): digest(data) for path, data in read.items()}
    seen["contents"] |= {each.path: digest(each.data) for each in sources}
    seen["contents"] |= {str(project.out / name): found for name, found in outcome.digests.items()}
    return (
        outcome.result.ok
        and not outcome.result.out_of_date
        and toolchain.plugins_in_use() == {DEFAULT_COMPILER}
        and outputs.read_ledger(project.out).keys() == outcome.digests.keys()  # else other configs' manifests count
        and not any(listing is None and os.path.isdir(folder) for folder, listing in listings.items())
        and all(listings[folder] == listing for folder, listing in project.search.listings.items())
    )
