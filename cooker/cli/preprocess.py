"""Prints one permutation's stage: its preprocessed source, or what the default compiler makes of that."""

import argparse
import sys

from cooker.base.disk import Disk
from cooker.cli import arguments
from cooker.cli.output import write_file
from cooker.cooking.preprocess import preprocess_through


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shader", metavar="SHADER")
    parser.add_argument("manifests", nargs="*", type=arguments.path, metavar="MANIFEST|FOLDER")
    arguments.add_sources(parser)
    arguments.add_choices(parser, "an axis value; an axis that is not named takes its default")
    parser.add_argument("--stage", help="needed where the shader has several")
    steps = "the preprocessed source (the default), the typed form that it is lowered to, or the GLSL for glslang"
    parser.add_argument("--step", choices=("source", "lowered", "glsl"), default="source", help=steps)
    parser.add_argument("-o", "--out", dest="output", type=arguments.path, metavar="FILE", help="default: print it")


def run(options: argparse.Namespace) -> int:
    disk, config, choices = Disk(), arguments.config_of(options), arguments.choices_of(options)
    text = preprocess_through(disk, config, options.shader, choices, options.stage, options.step)
    if options.output:
        write_file(options.output, text.encode(), [*disk.inputs(), *(config.used or ())], [config])
    else:
        sys.stdout.buffer.write(text.encode())
    return 0
