"""Writes a receipt, from a dry run that finds nothing to do."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress

from cooker.base import toolchain
from cooker.base.disk import Disk
from cooker.base.errors import CookerError
from cooker.base.plugins import DEFAULT_COMPILER
from cooker.cooking.cook import cook_with
from cooker.cooking.result import CookResult
from cooker.cooking.store import cache
from cooker.cooking.workers.workers import Workers
from cooker.project.config import Config
from cooker.quick import receipt
from cooker.quick.receipt import Answer


def issue(
    arguments: Sequence[str],
    config: Config,
    load: Callable[[Disk], list[Config]],
    answer: Callable[[CookResult, Disk], Answer],
) -> None:
    """Follows a cook of `config` that succeeded. `load` makes the configs of these arguments anew.

    The receipt's record holds what `load`, the dry run and `answer` saw, each at the moment that they used it.
    """
    folder = os.path.abspath(config.cache) if config.cache else ""
    if folder not in receipt.caches_of(arguments) or config.budget.asks_a_driver or not _uses_only_our_code():
        return
    with suppress(CookerError, OSError):
        disk = Disk()
        for file in (*toolchain.files_in_keys(), os.path.join(folder, cache.FILE_NAME)):
            disk.note_status(file)
        toolchain.check_unchanged()
        if load(disk) != [config]:
            return
        outcome = cook_with(Workers(), config, dry_run=True)
        result = outcome.result
        if result.ok and not result.out_of_date and _uses_only_our_code():
            disk.add(outcome.disk)
            for quoted in (each.file for each in result.diagnostics if each.file and each.line):
                disk.digest(os.path.abspath(quoted))  # a #line can make a message quote any file
            repeated = answer(result, disk)
            receipt.keep(arguments, folder, disk.record, repeated)


def _uses_only_our_code() -> bool:
    """Any other plugin, like a driver, may find its version in ways that a receipt cannot follow."""
    return toolchain.plugins_in_use() == {DEFAULT_COMPILER}
