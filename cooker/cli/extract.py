"""Writes one stage of one permutation to a .spv file."""

import argparse

from cooker.cli import arguments
from cooker.cli.output import say, write_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_bundles(parser)
    parser.add_argument("shader", metavar="SHADER")
    arguments.add_choices(parser, "an axis value; an axis that is not named takes its default")
    parser.add_argument("--stage", required=True)
    parser.add_argument("-o", "--out", type=arguments.path, required=True, metavar="FILE.spv")


def run(options: argparse.Namespace) -> int:
    with arguments.open_library(options.bundles) as library:
        permutation = library[options.shader].permutation(arguments.choices_of(options))
        write_file(options.out, permutation.stage(options.stage).spirv)
    if constants := ", ".join(f"{each.id} ({each.name}) to {each.value}" for each in permutation.constants):
        say(f"note: other permutations share this module. For this one, set the specialization constants {constants}")
    return 0
