"""Writes one HTML page about bundles. It works offline."""

import argparse
from pathlib import Path

import cooker
from cooker.cli import arguments
from cooker.cli.output import write_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_bundles(parser)
    parser.add_argument("-o", "--out", type=arguments.path, default=Path("report.html"), metavar="FILE.html")


def run(options: argparse.Namespace) -> int:
    with arguments.open_library(options.bundles) as library:
        write_file(options.out, cooker.report(library).encode())
    return 0
