"""Reads ShaderMake's own command line, with its defaults, and turns it into config keys."""

import re
from argparse import SUPPRESS, Namespace
from collections.abc import Sequence
from pathlib import Path

from cooker.sdk import ImporterArguments, ProjectError, check_define
from cooker_shadermake.lines import MODEL

_SHIFTS = {"s": 100, "t": 200, "b": 300, "u": 400}
_SHIFTED_SPACES = 8
_FLAGS = ("matrixRowMajor", "noRegShifts", "slang", "flatten", "ignoreConfigDir", "PDB", "embedPDB")
# These options change nothing in a module, or the cooker does the same without them.
_IDLE_FLAGS = (
    *("-b", "--binary", "-h", "--header", "-B", "--binaryBlob", "-H", "--headerBlob", "-f", "--force", "--WX"),
    *("--allResourcesBound", "--stripReflection", "--hlsl2021", "--slangHLSL", "--serial", "--continue", "--colorize"),
    *("--verbose", "--compactProgress", "--useAPI"),
)
_IDLE_VALUES = (
    *("-c", "--config", "-o", "--out", "--compiler", "--project", "--relaxedInclude"),
    *("--outputExt", "--retryCount", "--spirvExt"),
)


def read_arguments(arguments: Sequence[str], config: Path) -> Namespace:
    """Returns ShaderMake's options, with each folder as an absolute path.

    In the result, `define` maps names to values, and `typed_defines` has each define as it was typed.
    """
    parser = ImporterArguments("shadermake")
    parser.add_argument("-p", "--platform", default="SPIRV", choices=("DXBC", "DXIL", "SPIRV"))
    parser.add_argument("-I", "--include", action="append", default=[], metavar="DIR")
    parser.add_argument("-D", "--define", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("-m", "--shaderModel", default="6_5", metavar="6_5")
    parser.add_argument("-O", "--optimization", default="3", choices=list("0123"))
    parser.add_argument("-X", "--compilerOptions", action="append", default=[], metavar="TEXT")
    parser.add_argument("--sourceDir", default="", metavar="DIR")
    parser.add_argument("--vulkanVersion", default="1.3", choices=[f"1.{minor}" for minor in range(5)])
    parser.add_argument("--vulkanMemoryLayout", choices=("dx", "gl", "scalar"))
    for kind, shift in _SHIFTS.items():
        parser.add_argument(f"--{kind}RegShift", type=int, default=shift, metavar="N")
    for flag in _FLAGS:
        parser.add_argument(f"--{flag}", action="store_true")
    parser.add_argument(*_IDLE_FLAGS, dest="idle", action="store_true", help=SUPPRESS)
    parser.add_argument(*_IDLE_VALUES, dest="idle", help=SUPPRESS)
    # The value of -X is a compiler's options. It is joined to its flag, or argparse would read it as our options.
    words = iter(arguments)
    options = parser.parse_args(
        [f"--compilerOptions={next(words, '')}" if each in ("-X", "--compilerOptions") else each for each in words]
    )
    if not re.fullmatch(MODEL, options.shaderModel):
        parser.error("a shader model is written like 6_5")

    base = Path.cwd() if options.ignoreConfigDir else config.parent
    options.sourceDir, *options.include = (_folder(base, each) for each in (options.sourceDir, *options.include))
    options.typed_defines = options.define
    options.define = {
        name: value if equals else "1" for name, equals, value in (each.partition("=") for each in options.define)
    }
    for fault in filter(None, (check_define(*each) for each in options.define.items())):
        parser.error(fault)
    return options


def config_keys(options: Namespace) -> dict[str, object]:
    """Returns the config keys that keep ShaderMake's bindings and offsets, so that an engine needs no change."""
    shifts = {kind: 0 if options.noRegShifts else getattr(options, f"{kind}RegShift") for kind in _SHIFTS}
    keys = {
        "layout": "per_space",
        "shifts": {name: str(number) for name, number in (*shifts.items(), ("spaces", _SHIFTED_SPACES))},
        "auto_bindings": "dxc",
        "packing": "d3d" if options.vulkanMemoryLayout == "dx" else "dxc",
        "invert_y": "false",
        "draw_ids": "vulkan",
        "vulkan": options.vulkanVersion,
        "row_major": options.matrixRowMajor and "true",
        "debug_info": (options.PDB or options.embedPDB) and "true",
        "include_dirs": [*options.include, options.sourceDir],
    }
    return {key: value for key, value in keys.items() if value}


def _folder(base: Path, text: str) -> Path:
    if not (path := base / text.replace("\\", "/")).is_dir():
        raise ProjectError(f"there is no folder '{text}' in {base}, where ShaderMake would look for it")
    return path
