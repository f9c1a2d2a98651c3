"""Prints one permutation's stage: its preprocessed source, or what the default compiler makes of that."""

import argparse
import os
import sys
from functools import partial

import cooker
from cooker.cli import arguments
from cooker.cli.output import write_file
from cooker.sdk import shown


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shader", metavar="SHADER")
    parser.add_argument("manifests", nargs="*", type=arguments.path, metavar="MANIFEST|FOLDER")
    arguments.add_sources(parser)
    arguments.add_choices(parser, "an axis value; an axis that is not named takes its default")
    parser.add_argument("--stage", help="needed where the shader has several")
    steps = "the preprocessed source (the default), the typed form that it is lowered to, or the GLSL for glslang"
    parser.add_argument("--step", choices=("source", "lowered", "glsl"), default="source", help=steps)
    parser.add_argument("-o", "--out", dest="file", type=arguments.path, metavar="FILE", help="default: print it")


def run(options: argparse.Namespace) -> int:
    show = partial(
        cooker.preprocess, arguments.config_of(options), options.shader, arguments.choices_of(options), options.stage
    )
    text = show(options.step)
    source = show("source") if options.file and options.step != "source" else text
    if options.file and f'"{shown(options.file.absolute()).replace(os.sep, "/")}"' in source:
        raise cooker.ProjectError("the output would overwrite this source of the shader", options.file)
    if options.file:
        write_file(options.file, text.encode())
    else:
        sys.stdout.buffer.write(text.encode())
    return 0
