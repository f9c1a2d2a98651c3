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
    """Writes a receipt for these arguments, if that is safe. Call it after a cook of `config` has succeeded.

    `load` reads the configs of these arguments again, and `answer` makes the output that the receipt will repeat. The
    receipt's record holds the files that `load`, a dry run and `answer` looked at, as they were when they were read.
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
    """Returns whether the default compiler is the only plugin in use.

    Any other plugin, like a GPU driver, may work out its version in ways that a receipt cannot record.
    """
    return toolchain.plugins_in_use() == {DEFAULT_COMPILER}
