"""Writes manifests and a config for another tool's project. Then run `cooker cook -c FOLDER/cooker.yaml`.

Arguments that are not listed here, and all after `--`, are passed on to the importer.
"""

import argparse

from cooker import import_project
from cooker.cli import arguments
from cooker.cli.output import count, print_diagnostic, say

TAKES_THE_REST = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("importer", help="flax, msbuild, shadermake, or another that `cooker plugins` lists")
    parser.add_argument("path", type=arguments.path, metavar="PATH", help="the other tool's project file or folder")
    parser.add_argument(
        "-o", "--out", type=arguments.path, required=True, metavar="FOLDER", help="the folder to write to"
    )
    parser.add_argument(
        "-D",
        dest="defines",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="a define that the other tool was run with",
    )
    parser.add_argument("--force", action="store_true", help="overwrite files that differ")


def run(options: argparse.Namespace) -> int:
    defines: dict[str, str | None] = {}
    for text in options.defines:
        name, value = arguments.define(text)
        defines[name] = value if "=" in text else None
    project = import_project(
        options.importer, options.path, options.out, defines=defines, overwrite=options.force, arguments=options.rest
    )
    for warning in project.warnings:
        print_diagnostic(warning)
    shaders = [shader for manifest in project.manifests.values() for shader in manifest]
    permutations = count(sum(len(shader.rows) for shader in shaders), "permutation")
    say(f"imported {count(len(shaders), 'shader')} with {permutations}: cooker cook -c {options.out / 'cooker.yaml'}")
    return 0
