"""Translates bundles to HLSL, DXIL, DXBC, MSL or GLSL, with a binding map beside each file."""

import argparse

import cooker
from cooker.cli import arguments
from cooker.cli.output import print_diagnostic, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_bundles(parser)
    parser.add_argument("shaders", nargs="*", metavar="SHADER", help="the shaders to export; default: all")
    parser.add_argument(
        "-o", "--out", type=arguments.path, required=True, metavar="FOLDER", help="the folder to write to"
    )
    parser.add_argument("--to", default="hlsl", metavar="LANGUAGE", help="hlsl (the default), dxil, dxbc, msl or glsl")
    parser.add_argument(
        "--shader-model",
        default="5.0",
        metavar="N.N",
        help="5.0 (the default), or 5.1 to 6.8, which have register spaces",
    )
    parser.add_argument(
        "--set-offset",
        type=arguments.positive,
        metavar="N",
        help="give each descriptor set N registers instead of a register space; needs Shader Model 5.1 or later",
    )
    parser.add_argument(
        "--constant", action="append", default=[], metavar="NAME=VALUE", help="set a specialization constant"
    )
    parser.add_argument("--keep-flip", action="store_true", help="keep Vulkan's y flip; default: undo it")
    parser.add_argument(
        "--exporter", default="spirv-cross", metavar="NAME", help="the exporter plugin; default: spirv-cross"
    )


def run(options: argparse.Namespace) -> int:
    settings = cooker.ExportOptions(
        language=options.to,
        shader_model=options.shader_model,
        set_offset=options.set_offset,
        constants=dict(text.partition("=")[::2] for text in options.constant),
        keep_flip=options.keep_flip,
        exporter=options.exporter,
    )
    with arguments.open_library(options.bundles) as library:
        shaders = {name: library[name] for name in options.shaders or library}
        errors = cooker.export(shaders, options.out, settings, warn=print_diagnostic)
    for error in cooker.Diagnostic.merged(errors):
        print_diagnostic(error)
    say(f"wrote {options.out / 'index.json'}" + (", without the permutations that failed" if errors else ""))
    return 1 if errors else 0
