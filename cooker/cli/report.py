"""Writes one HTML page about bundles, or about a change between two builds. It works offline."""

import argparse
from contextlib import ExitStack
from pathlib import Path

import cooker
from cooker.cli import arguments
from cooker.cli import gpu as gpu_flags
from cooker.cli.output import write_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_bundles(parser)
    parser.add_argument("new", nargs="?", type=arguments.path, metavar="NEW", help="a later build of the same project")
    parser.add_argument("-o", "--out", type=arguments.path, default=Path("report.html"), metavar="FILE.html")
    gpu_flags.add_arguments(parser, "show registers and occupancy")


def run(options: argparse.Namespace) -> int:
    with ExitStack() as stack:
        libraries = [
            stack.enter_context(arguments.open_library(each)) for each in (options.bundles, options.new) if each
        ]
        if gpu := stack.enter_context(gpu_flags.opened(options)):
            gpu_flags.measure(gpu, (item for library in libraries for item in library.items()))
        page = cooker.report(libraries[-1], old=libraries[0] if options.new else None, gpu=gpu)
    write_file(options.out, page.encode())
    return 0
