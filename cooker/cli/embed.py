"""Writes a bundle as a C array, to link into a program."""

import argparse

import cooker
from cooker.cli import arguments
from cooker.cli.output import write_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bundle", type=arguments.path, metavar="BUNDLE")
    parser.add_argument("-o", "--out", type=arguments.path, required=True, metavar="FILE.c")
    parser.add_argument("--name", help="of the array; default: the bundle's file name, as in shaders_bundle")


def run(options: argparse.Namespace) -> int:
    if not options.bundle.is_file():
        raise cooker.NotFoundError("no such bundle", options.bundle)
    with cooker.Bundle(options.bundle) as bundle:
        arguments.warn_if_incomplete(bundle)
        write_file(options.out, cooker.c_array(bundle, options.name or options.bundle.name).encode())
    return 0
