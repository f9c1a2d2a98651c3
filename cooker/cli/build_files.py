"""The depfile and the stamp, which a cook leaves for a build system."""

import argparse
from pathlib import Path

from msgspec.structs import replace

import cooker
from cooker.base.disk import Disk
from cooker.cli import arguments
from cooker.cli.output import write_file
from cooker.project.locate import places_for_a_nearer_config
from cooker.quick import stamp
from cooker.sdk import shown


def write(
    options: argparse.Namespace,
    configs: list[cooker.Config],
    result: cooker.CookResult,
    shared: cooker.Cooker,
    start: float,
) -> None:
    """Writes the depfile and touches the stamp, if the options ask for them.

    The stamp comes last, so that the next build cooks again if the depfile cannot be written.
    """
    rule = b""
    if options.depfile:
        rule = depfile(options, configs, result, Disk())
        write_file(options.depfile, rule, result.inputs, configs)

    def is_current() -> bool:
        try:
            rechecked = shared.recheck()
            if not rechecked or arguments.configs_of(options) != configs:
                return False
            return not options.depfile or depfile(options, configs, rechecked, Disk()) == rule
        except cooker.CookerError:  # the next cook reports it
            return False

    if options.stamp:
        try:
            options.stamp.parent.mkdir(parents=True, exist_ok=True)
            stamp.touch(str(options.stamp), start, is_current)
        except OSError as error:
            raise cooker.CookerError(f"cannot write the stamp: {error.strerror}", options.stamp) from error


def depfile(options: argparse.Namespace, configs: list[cooker.Config], result: cooker.CookResult, disk: Disk) -> bytes:
    if not options.configs:
        result = replace(result, absent=result.absent | places_for_a_nearer_config(options.manifests, disk))
    # The targets are spelt as they were typed, since a build tool knows its rule by that text.
    targets = [options.stamp] if options.stamp else result.bundles if options.out else map(shown, result.bundles)
    return cooker.depfile(configs, result, targets, links=links_folder(options.depfile))


def links_folder(depfile: Path) -> Path:
    return depfile.parent / f".{depfile.name}.links"
