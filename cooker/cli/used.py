"""Joins the usage logs that engines write, and used lists, into one used list."""

import argparse
import glob
from pathlib import Path

import cooker
from cooker.cli import arguments
from cooker.cli.output import count, print_diagnostic, print_json, printable, spell
from cooker.sdk import shown

_MAX_SHOWN = 10  # the most new entries that are printed for one shader


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=("merge",), help="merge is the only action")
    parser.add_argument("files", nargs="+", type=arguments.path, metavar="FILE", help="a usage log or a used list")
    meaning = "the used list to add to; it is created if it does not exist"
    parser.add_argument("-o", "--out", dest="output", type=arguments.path, required=True, metavar="LIST", help=meaning)
    meaning = "check the entries against this config's manifests; may be repeated; default: the nearest cooker.yaml"
    parser.add_argument(
        "-c", "--config", dest="configs", type=arguments.path, action="append", metavar="CONFIG", help=meaning
    )
    parser.add_argument("--skip-damaged", action="store_true", help="warn of a log's damaged lines, and merge the rest")
    parser.add_argument("--json", action="store_true", help="print JSON on standard output")


def run(options: argparse.Namespace) -> int:
    configs = [cooker.load_config(file) for file in arguments.config_files(options)]
    configs = [each for each in configs if each.manifests]
    files = [file for each in options.files for file in _expanded(each)]
    merge = cooker.merge_used(files, options.output, configs, skip_damaged=options.skip_damaged)
    for warning in (*merge.warnings, *merge.gone):
        print_diagnostic(warning)
    if options.json:
        print_json(merge)
        return 0
    for shader, entries in merge.new.items():
        for defines in entries[:_MAX_SHOWN]:
            print(printable(f"new: {shader} {{{spell(defines)}}}"))
        if len(entries) > _MAX_SHOWN:
            print(printable(f"new: {len(entries) - _MAX_SHOWN:,} more of {shader}"))
        if not entries:
            print(printable(f"new: {shader} is left out"))
    added = count(sum(map(len, merge.new.values())), "new permutation")
    print(f"{shown(options.output)}: {added}, and {count(merge.ordered, 'new use')} in the order")
    if not configs:
        print("No config with manifests was found, so nothing was checked against them.")
    return 0


def _expanded(path: Path) -> list[Path]:
    """Returns the files that a pattern such as `*.log` matches, since the shells of Windows do not expand it."""
    matches = [] if path.exists() else glob.glob(str(path))
    return [Path(each) for each in matches] or [path]
