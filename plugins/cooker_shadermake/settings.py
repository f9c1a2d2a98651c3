"""Works out the settings that match what ShaderMake tells its compiler about one line."""

import re
from argparse import Namespace
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec import Struct

from cooker.sdk import ProjectError, check_define, why_not_compile_with
from cooker_shadermake.lines import Command

_FIRST_OF_DXC = (6, 0)
_FIRST_WITH_16_BITS = (6, 2)
_OF_EVERY_COMPILER = {
    "-Zpr": ("row_major", "true"),
    "-Zpc": ("row_major", "false"),
    "-fvk-use-dx-layout": ("packing", "d3d"),
    "-fvk-invert-y": ("invert_y", "true"),
    "-Zi": ("debug_info", "true"),
    "-Od": ("optimize", "none"),
    "-O0": ("optimize", "none"),
    **{f"-O{level}": ("optimize", "performance") for level in (1, 2, 3)},
    **{f"-fspv-target-env=vulkan1.{minor}": ("vulkan", f"1.{minor}") for minor in range(5)},
}
# These options are about warnings, extensions or Direct3D's container, and change no result.
_IDLE = re.compile(r"-(W[\w-]*|Q\w+|Zs[sb]|nologo|no-warnings|spirv|fspv-extension=\w+|all[-_]resources[-_]bound)")
_WITH_A_VALUE = re.compile(r"-(HV|D|I) ?(.+)")


class Settings(Struct):
    keys: dict[str, object] = {}
    """The keys of the shader in its manifest."""
    dialect_macros: dict[str, str] = {}
    """The macros that ShaderMake's compiler defines, and that those keys do not bring."""
    defines: dict[str, str] = {}
    """The defines among the compiler's own options."""
    include_dirs: list[Path] = []


def settings_of(command: Command, options: Namespace, config: Path, warn: Callable[[str], None]) -> Settings:
    """Returns the settings for one command. They do not depend on which compilers this machine has."""
    settings, language, for_slang = Settings(), "2021", list[str]()
    is_fxc = options.platform == "DXBC" and not options.slang
    if is_fxc:
        settings.keys |= {"hlsl_version": "2018", "shader_model": "5.0"}
    elif not options.slang:
        major, minor = max(tuple(map(int, (command.model or options.shaderModel).split("_"))), _FIRST_OF_DXC)
        settings.keys |= {"hlsl_version": language, "shader_model": f"{major}.{minor}"}
        if (major, minor) >= _FIRST_WITH_16_BITS:
            settings.keys["native_16bit"] = "true"
    if (command.optimization or options.optimization) == "0":
        settings.keys["optimize"] = "none"

    for option in _options([*options.compilerOptions, *(() if is_fxc else command.compiler_options)]):
        name, value = match.groups() if (match := _WITH_A_VALUE.fullmatch(option)) else ("", "")
        if option in _OF_EVERY_COMPILER:
            settings.keys.update([_OF_EVERY_COMPILER[option]])
        elif name == "D":
            macro, equals, value = value.partition("=")
            if fault := check_define(macro, value):
                raise ProjectError(fault, config, command.line)
            settings.defines[macro] = value if equals else "1"
        elif name == "I":  # the compiler runs in the folder that ShaderMake was started in
            settings.include_dirs.append(Path(value.replace("\\", "/")).absolute())
        elif options.slang:
            if why := why_not_compile_with("slang", option.split(), must_be_set_up=False):
                warn(f"the option {option} is dropped: {why}")
            else:
                for_slang += option.split()
        elif name == "HV" and value in ("2016", "2017", "2018", "2021") and not is_fxc:
            language = value
        elif option == "-enable-16bit-types" and not is_fxc:
            settings.keys["native_16bit"] = "true"
        elif not _IDLE.fullmatch(option):
            warn(f"the option {option} is dropped: no setting of the default compiler stands for it")

    if for_slang:
        settings.keys["compiler_args"] = for_slang
    if language != "2021":
        settings.keys["hlsl_version"] = "2018"
        settings.dialect_macros["__hlsl_dx_compiler"] = "1"
        if language != "2018":
            settings.dialect_macros["__HLSL_VERSION"] = language
    return settings


def _options(texts: list[str]) -> Iterator[str]:
    """Yields each option with its values. DXC and FXC read `/Zpr` as `-Zpr`, but the word after `-I` is a folder."""
    option: list[str] = []
    for word in " ".join(texts).replace('"', "").split():
        if word[0] in "-/" and option != ["-I"]:
            if option:
                yield " ".join(option)
            option = [f"-{word[1:]}"]
        else:
            option.append(word)
    if option:
        yield " ".join(option)
