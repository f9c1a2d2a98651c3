"""Writes a bundle as a C array, to link into a program."""

import argparse

import cooker
from cooker.cli import arguments
from cooker.cli.output import write_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "bundle",
        type=arguments.path,
        metavar="BUNDLE",
        help="the bundle to embed. To embed a patch, write BASE+PATCH: the array then holds only the patch",
    )
    parser.add_argument("-o", "--out", type=arguments.path, required=True, metavar="FILE.c", help="the file to write")
    parser.add_argument("--name", help="the name of the array; default: the bundle's file name, as in shaders_bundle")


def run(options: argparse.Namespace) -> int:
    files = arguments.stack(options.bundle)
    if missing := next((each for each in files if not each.is_file()), None):
        raise cooker.NotFoundError("no such bundle", missing)
    with cooker.Bundle(files) as bundle:
        arguments.warn_if_incomplete(bundle)
        write_file(options.out, cooker.c_array(bundle, options.name or bundle.path.name).encode())
    return 0
