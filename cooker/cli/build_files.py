"""The depfile and the stamp, which a cook leaves for a build system."""

import argparse
from pathlib import Path

import cooker
from cooker.cli.output import write_file
from cooker.sdk import shown


def write(options: argparse.Namespace, configs: list[cooker.Config], result: cooker.CookResult) -> None:
    """The stamp comes last: if the depfile cannot be written, the next build must cook again."""
    if options.depfile:
        write_file(options.depfile, depfile(options, configs, result), result.inputs)
    if options.stamp:
        try:
            options.stamp.parent.mkdir(parents=True, exist_ok=True)
            options.stamp.touch()
        except OSError as error:
            raise cooker.CookerError(f"cannot write the stamp: {error.strerror}", options.stamp) from error


def depfile(options: argparse.Namespace, configs: list[cooker.Config], result: cooker.CookResult) -> bytes:
    # The targets are spelt as they were typed, since a build tool knows its rule by that text.
    targets = [options.stamp] if options.stamp else result.bundles if options.out else map(shown, result.bundles)
    return cooker.depfile(configs, result, targets, links=links_folder(options.depfile))


def links_folder(depfile: Path) -> Path:
    return depfile.parent / f".{depfile.name}.links"
