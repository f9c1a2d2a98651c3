"""Finds the command that the arguments name, runs it, and turns its exceptions into messages and an exit status.

Each command is a module with the functions `add_arguments` and `run`. Its docstring is the description in its --help.
"""

import argparse
import sys
from importlib import import_module

import cooker
from cooker import CookerError, Diagnostic, NotFoundError, PluginError, ProjectError
from cooker.cli import INTERRUPTED, WRONG_USAGE
from cooker.cli.output import diagnostic_of, print_diagnostic, print_json

COMMANDS = {
    "init": "start a project that cooks",
    "cook": "bring the bundles up to date",
    "watch": "cook after every save, and reload a running engine",
    "editor": "write the settings that HLSL editors read, and a VS Code task for the watcher",
    "used": "merge the logs of playtests into a used list",
    "inspect": "show what bundles hold, and what each axis costs",
    "diff": "say what changed between two builds",
    "report": "write an HTML page about bundles",
    "extract": "write one module, or all, as .spv files",
    "preprocess": "print one permutation's preprocessed source, or its GLSL",
    "verify": "check every byte and every module of bundles",
    "codegen": "write structs for the shaders' buffers, in C, Rust or C#",
    "embed": "write a bundle as a C array",
    "runtime": "print the folder of the C runtime",
    "export": "translate bundles to HLSL, DXIL, DXBC, MSL or GLSL",
    "import": "write manifests for another tool's project",
    "cache": "show or shrink the local cache",
    "plugins": "list the plugins, and what each one lacks",
}


def dispatch(arguments: list[str]) -> int:
    if not arguments or arguments[0] not in COMMANDS:
        return _without_command(arguments)
    name = arguments[0]
    command = import_module(f"cooker.cli.{name}")  # importing only this command keeps the start quick
    parser = argparse.ArgumentParser(prog=f"cooker {name}", description=command.__doc__, allow_abbrev=False)
    command.add_arguments(parser)
    options = _parse(parser, arguments[1:], hasattr(command, "TAKES_THE_REST"))
    options.typed = arguments
    try:
        status: int = command.run(options)
        return status
    except CookerError as error:
        _report(error.diagnostic, options)
        return WRONG_USAGE if isinstance(error, ProjectError | NotFoundError | PluginError) else 1
    except OSError as error:
        _report(diagnostic_of(error), options)
        return WRONG_USAGE if isinstance(error, IsADirectoryError | NotADirectoryError | FileExistsError) else 1
    except KeyboardInterrupt:
        return INTERRUPTED


def _parse(parser: argparse.ArgumentParser, arguments: list[str], takes_the_rest: bool) -> argparse.Namespace:
    if not takes_the_rest:
        return parser.parse_intermixed_args(arguments)
    end = arguments.index("--") if "--" in arguments else len(arguments)
    options, unknown = parser.parse_known_intermixed_args(arguments[:end])
    options.rest = [*unknown, *arguments[end + 1 :]]
    return options


def _report(diagnostic: Diagnostic, options: argparse.Namespace) -> None:
    print_diagnostic(diagnostic, getattr(options, "msvc", False))
    if getattr(options, "json", False):
        from cooker.cli.results import as_json

        print_json(as_json(cooker.CookResult(diagnostics=[diagnostic])))


def _without_command(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="cooker", description="Cooks HLSL permutations into bundles for Vulkan.")
    parser.add_argument("--version", action="store_true", help="print the versions of the cooker and its compiler")
    commands = parser.add_subparsers(metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    if not parser.parse_args(arguments).version:
        parser.print_help(sys.stderr)
        return WRONG_USAGE
    from cooker.sdk import glslang, spirv

    tools = f"glslang {glslang.version()}, SPIRV-Tools {spirv.tools_version()}"
    print(f"cooker {cooker.__version__} ({tools})")
    return 0
