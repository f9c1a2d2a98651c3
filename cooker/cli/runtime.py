"""Prints the folder of the C runtime's sources, for add_subdirectory, cooker_DIR, or a copy."""

import argparse

from cooker import runtime_folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """This command takes no arguments."""


def run(options: argparse.Namespace) -> int:
    print(runtime_folder().as_posix())
    return 0
