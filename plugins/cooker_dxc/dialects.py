"""Chooses DXC's version of HLSL and its 16-bit types, from the compiler's name, the settings and `compiler_args`."""

import re
from collections.abc import Sequence

from cooker.sdk import DEFAULT_SHADER_MODEL, CompilerSettings, SettingError
from cooker_dxc.library import Library

_DEFAULT_VERSION = "2021"
_NARROW_TYPES = "enable-16bit-types"
_PROBE = "[numthreads(1, 1, 1)] void main() {}"


def arguments(dialect: Sequence[str], settings: CompilerSettings) -> list[str]:
    """Returns the arguments that choose the language, followed by the user's `compiler_args`.

    `dialect` holds the arguments that the compiler's name stands for. If several versions are given, DXC takes the
    last.
    """
    narrow = [f"-{_NARROW_TYPES}"] if settings.native_16bit else []
    return ["-HV", str(settings.hlsl_version or _DEFAULT_VERSION), *narrow, *dialect, *settings.arguments]


def has_16_bit_types(dialect: Sequence[str], settings: CompilerSettings) -> bool:
    return names_16_bit_types(arguments(dialect, settings))


def names_16_bit_types(command_line: Sequence[str]) -> bool:
    return any(each.endswith(_NARROW_TYPES) for each in command_line)


def check_version(dialect: Sequence[str], settings: CompilerSettings) -> None:
    version, named = _version_in(arguments(dialect, settings)), settings.hlsl_version
    if named and _version_in(dialect) not in ("", str(named)):
        message = f"'dxc-2018' contradicts 'hlsl_version: {named}': set 'compiler: dxc', or 'hlsl_version: 2018'"
        raise SettingError(message, "hlsl_version")
    if named and version != str(named):
        message = f"'-HV {version}' in 'compiler_args' contradicts 'hlsl_version: {named}': remove one of them"
        raise SettingError(message, "hlsl_version")
    if settings.short_circuit and version < "2021":
        remedy = "set 'compiler: dxc' with 'hlsl_version: 2021', or 'compiler: glslang'"
        raise SettingError(f"with DXC, 'short_circuit' needs HLSL 2021: {remedy}", "short_circuit")


def check_shader_model(library: Library, dialect: Sequence[str], settings: CompilerSettings) -> None:
    if not (model := settings.shader_model):
        return
    if model < "6":
        raise SettingError(f"DXC starts at Shader Model 6.0, and has no {model}", "shader_model")
    if model in ("6.0", "6.1") and has_16_bit_types(dialect, settings):
        raise SettingError(f"with DXC, 16-bit types need Shader Model 6.2 or later, not {model}", "shader_model")
    # DXC 1.8 has the models up to 6.8, so only a later one needs a trial compile.
    if not re.fullmatch(r"6\.[0-8]", model) and not _has_shader_model(library, model):
        message = (
            f"the installed DXC, {library.version}, has no Shader Model {model}: "
            f"install a newer one, or name another model, such as {DEFAULT_SHADER_MODEL}"
        )
        raise SettingError(message, "shader_model")


def _has_shader_model(library: Library, model: str) -> bool:
    return bool(library.run(_PROBE, ["probe", "-spirv", "-fcgl", "-Vd", "-T", f"cs_{model.replace('.', '_')}"])[0])


def _version_in(command_line: Sequence[str]) -> str:
    versions = re.findall(r"(?<!\S)(?:--?|/)HV[ =]?(\w+)", " ".join(command_line))
    return versions[-1] if versions else ""
