"""Checks every byte of bundles, and validates every module."""

import argparse

import cooker
from cooker import find_bundles
from cooker.cli import arguments
from cooker.cli.output import count, print_diagnostic
from cooker.sdk import shown


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_bundles(parser)


def run(options: argparse.Namespace) -> int:
    status = 0
    for path in find_bundles(options.bundles):
        try:
            with cooker.Bundle(path) as bundle:
                print(f"{shown(path)}: ok, {count(cooker.verify(bundle), 'module')}")
        except cooker.BundleError as error:
            print_diagnostic(error.diagnostic)
            status = 1
    return status
