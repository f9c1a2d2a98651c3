"""Writes a C and C++ header with the shaders' buffers as structs, and constants for their axes and registers."""

import argparse

import cooker
from cooker.cli import arguments
from cooker.cli.output import print_diagnostic, write_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_bundles(parser)
    parser.add_argument("-o", "--out", type=arguments.path, required=True, metavar="FILE.h")
    parser.add_argument("--prefix", default="", help="put in front of every name")


def run(options: argparse.Namespace) -> int:
    def warn(message: str) -> None:
        print_diagnostic(cooker.Diagnostic("warning", str(options.out), None, message))

    with arguments.open_library(options.bundles) as library:
        write_file(options.out, cooker.host_header(library, options.prefix, warn).encode())
    return 0
