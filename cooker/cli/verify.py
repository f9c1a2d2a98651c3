"""Checks every byte of bundles, and validates every module."""

import argparse

import cooker
from cooker.bundle.library import bundle_paths
from cooker.cli import arguments
from cooker.cli.output import count, print_diagnostic
from cooker.files import shown


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_bundles(parser)


def run(options: argparse.Namespace) -> int:
    status = 0
    for path in bundle_paths(options.bundles):
        try:
            with cooker.Bundle(path) as bundle:
                print(f"{shown(path)}: ok, {count(cooker.verify(bundle), 'module')}")
        except cooker.BundleError as error:
            print_diagnostic(error.diagnostic)
            status = 1
    return status
