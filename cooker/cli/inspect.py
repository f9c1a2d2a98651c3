"""Shows what bundles hold: their shaders, a shader's permutations, or all about one permutation."""

import argparse

from cooker import ProjectError
from cooker.cli import arguments
from cooker.cli import gpu as gpu_flags
from cooker.cli.inspecting.common import Filter
from cooker.cli.inspecting.costs import show_costs
from cooker.cli.inspecting.requirements import show_requirements
from cooker.cli.inspecting.shader import show_shader
from cooker.cli.inspecting.summary import show_summary
from cooker.sdk import suggest


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_bundles(parser)
    parser.add_argument("shader", nargs="?", metavar="SHADER")
    arguments.add_choices(parser, "only the permutations with this axis value")
    parser.add_argument("--stage", help="only this stage")
    parser.add_argument("--resource", metavar="NAME", help="only the stages that bind this resource")
    parser.add_argument("--one", action="store_true", help="show one permutation: other axes take their defaults")
    parser.add_argument("--disassemble", action="store_true", help="show one permutation, with its SPIR-V")
    parser.add_argument("--costs", action="store_true", help="show what each axis costs")
    parser.add_argument("--requires", action="store_true", help="show only what a device must have, and why")
    parser.add_argument("--all", action="store_true", help="do not cut long listings")
    parser.add_argument("--json", action="store_true", help="print JSON on standard output")
    gpu_flags.add_arguments(parser, "show registers and occupancy")
    parser.add_argument("--machine-code", action="store_true", help="show one permutation, with its code on --gpu")


def run(options: argparse.Namespace) -> int:
    if options.machine_code and options.gpu is None:
        raise ProjectError("--machine-code needs --gpu, as in --gpu navi21")
    options.one = options.one or options.disassemble or options.machine_code
    with arguments.open_library(options.bundles) as library, gpu_flags.opened(options) as gpu:
        names = [options.shader] if options.shader else library
        if options.requires:
            show_requirements([library[name] for name in names], options)
        elif options.costs:
            show_costs([library[name] for name in names], gpu, options)
        elif options.shader:
            show_shader(library[options.shader], Filter(options), gpu, options)
        elif options.one:
            raise ProjectError(f"name the shader to show; {suggest('', library)}")
        else:
            show_summary(library, Filter(options), gpu, options)
    return 0
