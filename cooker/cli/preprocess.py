"""Prints the preprocessed source of one permutation's stage, so that a failure can be reproduced elsewhere."""

import argparse
import os
import sys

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
    parser.add_argument("-o", "--out", dest="file", type=arguments.path, metavar="FILE", help="default: print it")


def run(options: argparse.Namespace) -> int:
    text = cooker.preprocess(arguments.config_of(options), options.shader, arguments.choices_of(options), options.stage)
    if options.file and f'"{shown(options.file.absolute()).replace(os.sep, "/")}"' in text:
        raise cooker.ProjectError("the output would overwrite this source of the shader", options.file)
    if options.file:
        write_file(options.file, text.encode())
    else:
        sys.stdout.buffer.write(text.encode())
    return 0
