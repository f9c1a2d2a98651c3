"""Starts a project that cooks: a config, a manifest, a shader, a .gitignore, and JSON Schemas for your editor."""

import argparse
import subprocess
from pathlib import Path

import cooker
from cooker.cli import arguments
from cooker.cli.output import say
from cooker.project.locate import DEFAULT_CONFIG


def add_arguments(parser: argparse.ArgumentParser) -> None:
    meaning = "where to write the project; default: the working folder. No file of yours is overwritten"
    parser.add_argument("folder", nargs="?", type=arguments.path, default=Path(), metavar="FOLDER", help=meaning)
    meaning = "write the tutorial's project: a material, and a C++ program that draws it with Vulkan"
    parser.add_argument("--example", action="store_true", help=meaning)


def run(options: argparse.Namespace) -> int:
    for path in cooker.init_project(options.folder, example=options.example):
        say(f"wrote {path}")
    say(f"next: cooker cook -c {subprocess.list2cmdline([options.folder / DEFAULT_CONFIG])}")
    return 0
