"""Prints the folder of the C runtime's sources, to use with CMake's add_subdirectory or cooker_DIR, or to copy."""

import argparse

from cooker import runtime_folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """This command takes no arguments."""


def run(options: argparse.Namespace) -> int:
    print(runtime_folder().as_posix())
    return 0
