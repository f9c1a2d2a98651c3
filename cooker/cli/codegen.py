"""Writes the shaders' buffers as structs in C, Rust or C#, with constants for their axes and registers."""

import argparse

import cooker
from cooker.cli import arguments
from cooker.cli.output import print_diagnostic, write_file

_LANGUAGE_OF_SUFFIX = {".rs": "rust", ".cs": "csharp"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_bundles(parser)
    parser.add_argument("-o", "--out", type=arguments.path, required=True, metavar="FILE", help="the file to write")
    meaning = "default: rust for a .rs file, csharp for a .cs file, and otherwise c, which also compiles as C++"
    parser.add_argument("--language", choices=("c", "rust", "csharp"), help=meaning)
    parser.add_argument("--prefix", default="", help="put this text in front of the name of every struct and constant")


def run(options: argparse.Namespace) -> int:
    def warn(message: str) -> None:
        print_diagnostic(cooker.Diagnostic("warning", str(options.out), None, message))

    language = options.language or _LANGUAGE_OF_SUFFIX.get(options.out.suffix.lower(), "c")
    with arguments.open_library(options.bundles) as library:
        write_file(options.out, cooker.host_header(library, options.prefix, warn, language=language).encode())
    return 0
