"""Writes one stage of one permutation to a .spv file, or with --all, every module and an index to a folder."""

import argparse

import cooker
from cooker.cli import arguments
from cooker.cli.output import count, print_diagnostic, say, write_file
from cooker.sdk import shown


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_bundles(parser)
    parser.add_argument("shader", nargs="?", metavar="SHADER", help="the shader to take one module from")
    arguments.add_choices(parser, "choose the value of an axis; an axis that is not named takes its default")
    parser.add_argument("--stage", help="the stage to write, such as pixel, if the shader has several")
    parser.add_argument("--all", action="store_true", help="write every module of every shader, and index.json")
    meaning = "the file to write, or with --all, the folder"
    parser.add_argument("-o", "--out", type=arguments.path, required=True, metavar="FILE.spv|FOLDER", help=meaning)


def run(options: argparse.Namespace) -> int:
    if options.all and (options.shader or options.choices or options.stage):
        raise cooker.ProjectError("--all writes every module, so leave out the shader's name, -p and --stage")
    if not options.all and not options.shader:
        raise cooker.ProjectError("name a shader to write one module, or give --all to write every one")
    with arguments.open_library(options.bundles) as library:
        if options.all:
            _extract_all(library, options)
        else:
            _extract_one(library, options)
    return 0


def _extract_one(library: cooker.Library, options: argparse.Namespace) -> None:
    permutation = library[options.shader].permutation(arguments.choices_of(options))
    stages = list(permutation.stages)
    if not options.stage and len(stages) > 1:
        raise cooker.ProjectError(f"'{options.shader}' has several stages: pass --stage with {' or '.join(stages)}")
    write_file(options.out, permutation.stage(options.stage or stages[0]).spirv)
    if constants := ", ".join(f"{each.id} ({each.name}) to {each.value}" for each in permutation.constants):
        say(f"note: other permutations share this module. For this one, set the specialization constants {constants}")


def _extract_all(library: cooker.Library, options: argparse.Namespace) -> None:
    extraction = cooker.extract_all(library, options.out)
    for warning in extraction.warnings:
        print_diagnostic(warning)
    removed = f", and removed {count(len(extraction.removed), 'unused module')}" if extraction.removed else ""
    say(f"wrote {shown(extraction.index)} with {count(len(extraction.modules), 'module')}{removed}")
