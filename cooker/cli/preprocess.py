"""Prints one permutation's stage: its preprocessed source, or what the default compiler makes of that."""

import argparse
import sys

from cooker.base.disk import Disk
from cooker.cli import arguments
from cooker.cli.output import write_file
from cooker.cooking.preprocess import preprocess_through


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shader", metavar="SHADER", help="the name of the shader in its manifest")
    parser.add_argument(
        "manifests",
        nargs="*",
        type=arguments.path,
        metavar="MANIFEST|FOLDER",
        help="where to look for the shader; default: the config's manifests",
    )
    arguments.add_sources(parser)
    arguments.add_choices(parser, "choose the value of an axis; an axis that is not named takes its default")
    parser.add_argument("--stage", help="the stage to print, such as pixel; needed if the shader has several")
    steps = "the preprocessed source (the default), the typed form that it is lowered to, or the GLSL for glslang"
    parser.add_argument("--step", choices=("source", "lowered", "glsl"), default="source", help=steps)
    parser.add_argument(
        "-o",
        "--out",
        dest="output",
        type=arguments.path,
        metavar="FILE",
        help="write to this file instead of standard output",
    )


def run(options: argparse.Namespace) -> int:
    disk, config, choices = Disk(), arguments.config_of(options), arguments.choices_of(options)
    text = preprocess_through(disk, config, options.shader, choices, options.stage, options.step)
    if options.output:
        write_file(options.output, text.encode(), [*disk.inputs(), *(config.used or ())], [config])
    else:
        sys.stdout.buffer.write(text.encode())
    return 0
