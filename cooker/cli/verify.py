"""Checks every byte of bundles, and validates every module."""

import argparse

import cooker
from cooker import find_stacks
from cooker.cli import arguments
from cooker.cli.output import count, print_diagnostic
from cooker.sdk import shown


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_bundles(parser)


def run(options: argparse.Namespace) -> int:
    status = 0
    for files in find_stacks(arguments.stack(options.bundles)):
        try:
            with cooker.Bundle(files) as bundle:
                print(f"{'+'.join(map(shown, files))}: ok, {count(cooker.verify(bundle), 'module')}")
        except cooker.BundleError as error:
            print_diagnostic(error.diagnostic)
            status = 1
    return status
