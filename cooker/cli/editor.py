"""Writes shadertoolsconfig.json, from which HLSL editors learn the include folders and defines, and a VS Code task for
the watcher. Your own settings in both files stay as they are.
"""

import argparse
import os
from contextlib import suppress
from pathlib import Path

import cooker
from cooker.cli import arguments
from cooker.cli.output import print_diagnostic, say
from cooker.project.locate import DEFAULT_CONFIG
from cooker.sdk import shown


def add_arguments(parser: argparse.ArgumentParser) -> None:
    meaning = "take the defines of this shader; default: those of all shaders together"
    parser.add_argument("shader", nargs="?", metavar="SHADER", help=meaning)
    arguments.add_choices(parser, "choose the value of an axis; an axis that is not named takes its default")
    parser.add_argument("--stage", help="take the defines of this stage, such as pixel; default: those of all stages")
    arguments.add_sources(parser)
    meaning = "the folder that you open in the editor; default: this one if it holds the config, or else the config's"
    parser.add_argument("-o", "--out", dest="folder", type=arguments.path, metavar="FOLDER", help=meaning)


def run(options: argparse.Namespace) -> int:
    config = arguments.config_of(options)
    if not config.file:
        raise cooker.ProjectError(f"there is no {DEFAULT_CONFIG} in or above this folder: name a config with -c")
    folder = options.folder or (Path.cwd() if config.file.is_relative_to(Path.cwd()) else config.file.parent)
    choices, flags = arguments.choices_of(options), _watch_arguments(options, folder)
    setup = cooker.set_up_editor(config, folder, options.shader, choices, options.stage, watch_arguments=flags)
    for warning in setup.warnings:
        print_diagnostic(warning)
    for file in setup.written:
        say(f"wrote {shown(file)}")
    if not setup.written:
        say("the editor's settings are up to date")
    return 0


def _watch_arguments(options: argparse.Namespace, folder: Path) -> list[str]:
    """Returns the flags that make the watcher see the sources as this command did. The task runs in `folder`."""
    flags = [f"-I{_from(folder, each)}" for each in options.include_dirs or ()]
    flags += (f"-D{each}" for each in options.defines or ())
    flags += (f"--narrow={each}" for each in options.narrow or ())
    if options.compiler:
        flags.append(f"--compiler={options.compiler}")
    if options.cache:
        flags.append(f"--cache={_from(folder, options.cache)}")
    return flags


def _from(folder: Path, path: Path) -> str:
    with suppress(ValueError):  # on Windows, no relative path leads to another drive
        return Path(os.path.relpath(path, folder)).as_posix()
    return os.path.abspath(path)
