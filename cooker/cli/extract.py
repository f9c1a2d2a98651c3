"""Writes one stage of one permutation to a .spv file."""

import argparse

from cooker.bundle.reader import find_shader, open_bundles
from cooker.cli import arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bundles", type=arguments.path, metavar="OUT|BUNDLE")
    parser.add_argument("shader", metavar="SHADER")
    arguments.add_choices(parser, "an axis value; an axis that is not named takes its default")
    parser.add_argument("--stage", required=True)
    parser.add_argument("-o", "--out", type=arguments.path, required=True, metavar="FILE.spv")


def run(options: argparse.Namespace) -> int:
    shader = find_shader(open_bundles(options.bundles), options.shader)
    spirv = shader.permutation(arguments.choices_of(options)).stage(options.stage).spirv
    options.out.parent.mkdir(parents=True, exist_ok=True)
    options.out.write_bytes(spirv)
    return 0
