"""Lists the plugins, and says what each one that cannot run lacks."""

import argparse

import cooker
from cooker.cli.output import print_json
from cooker.cli.tables import print_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON on standard output")


def run(options: argparse.Namespace) -> int:
    plugins = cooker.list_plugins()
    if options.json:
        print_json({"plugins": plugins})
    else:
        rows = ((each.kind, each.name, each.lacks or f"ready {each.version}") for each in plugins)
        print_table(("kind", "name", "state"), rows)
    return 0
