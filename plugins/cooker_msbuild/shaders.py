"""Turns a call of DXC or FXC into shaders that the default compiler reads in the same way."""

import os
import re
from collections.abc import Iterator

from cooker.sdk import CLASSIC_STAGES, ImportedShader, ProjectError, check_define, library_entry_points
from cooker_msbuild.call import STAGES, Call

_FIRST_OF_DXC = (6, 0)
_OLDER_LANGUAGES = ("2016", "2017", "2018")
# These settings match what DXC does with -spirv, unless an option says otherwise.
_OF_DXCS_SPIRV = {"packing": "dxc", "invert_y": "false", "draw_ids": "vulkan"}


def shaders_of(call: Call, has_layout: bool) -> Iterator[ImportedShader]:
    """Yields the shaders that a call compiles.

    `has_layout` says that the user has chosen a layout, which then replaces the bindings of a call with -spirv.
    """
    if not os.path.isfile(call.source):
        raise ProjectError(f"cannot find the source {call.source.name}", *call.place)
    for name, stage, entry in _entry_points(call):
        settings, macros = _dialect(call, stage)
        if call.is_spirv:
            settings |= _OF_DXCS_SPIRV if has_layout else _OF_DXCS_SPIRV | _dxcs_bindings(call)
        settings |= {**call.settings, "include_dirs": call.include_dirs}
        if stage not in CLASSIC_STAGES:
            settings["vulkan"] = max(str(settings.get("vulkan", "")), "1.2")
        rows = [macros | _defines(call)]
        yield ImportedShader(name=name, source=call.source, stage=stage, entry=entry, rows=rows, settings=settings)


def _entry_points(call: Call) -> list[tuple[str, str, str]]:
    """Returns the name, the stage and the function of each shader."""
    name = call.name or call.source.stem
    if call.stage in ("library", ""):
        if functions := library_entry_points(call.source, call.include_dirs):
            return [(f"{name}.{entry}", stage, entry) for stage, entry in functions]
    elif call.stage in STAGES.values():
        return [(name, call.stage, call.entry)]
    if call.stage == "library":
        reason = "this library has no [shader(...)] function of a stage that Vulkan has"
    else:
        reason = f"its {'profile' if call.compiler else 'ShaderType'} is {call.stage or 'not set'}, and gives no stage"
    call.warn(f"{call.source.name} is left out: {reason}")
    return []


def _defines(call: Call) -> dict[str, str]:
    defines = {name: value if equals else "1" for name, equals, value in (each.partition("=") for each in call.defines)}
    for fault in filter(None, (check_define(*each) for each in defines.items())):
        raise ProjectError(fault, *call.place)
    return defines


def _dialect(call: Call, stage: str) -> tuple[dict[str, object], dict[str, str]]:
    """Returns the settings for the call's language, and the macros of its compiler that those settings do not bring."""
    numbers = re.match(r"([0-9])[._]([0-9]{1,2})", call.model)
    model = (int(numbers[1]), int(numbers[2])) if numbers else (0, 0)
    if model[0] > _FIRST_OF_DXC[0]:
        raise ProjectError(f"there is no shader model {call.model}", *call.place)
    # Visual Studio gives Shader Model 6 to DXC, and FXC has only the classic stages.
    needs_dxc = call.model.startswith("6") or stage not in CLASSIC_STAGES
    if call.compiler == "fxc" or not (call.compiler or needs_dxc):
        return {"hlsl_version": "2018", "shader_model": "5.1" if model >= (5, 1) else "5.0"}, {}

    settings: dict[str, object] = {"hlsl_version": "2018" if call.language in _OLDER_LANGUAGES else "2021"}
    # DXC raises an older model to 6.0.
    if model >= _FIRST_OF_DXC or (numbers and stage in CLASSIC_STAGES):
        settings["shader_model"] = "{}.{}".format(*max(model, _FIRST_OF_DXC))
    macros = {}
    if call.language in _OLDER_LANGUAGES:
        macros["__hlsl_dx_compiler"] = "1"
        if call.language != "2018":
            macros["__HLSL_VERSION"] = call.language
    elif call.language != "2021":
        call.warn(f"the cooker has no HLSL {call.language}, so this shader is read as HLSL 2021")
    return settings, macros


def _dxcs_bindings(call: Call) -> dict[str, object]:
    """Returns the settings that give the bindings which DXC gives with the call's register shifts.

    The `shifts` setting has only one number for each kind of register. That number holds in all spaces or in the first
    few, so other shifts get a warning.
    """
    shifts = dict.fromkeys("btsu", "0")
    reaches = set()
    for kind, by_space in call.shifts.items():
        amounts = set(by_space.values())
        if not all(re.fullmatch(r"[0-9]{1,9}", each) for each in amounts):
            raise ProjectError(f"-fvk-{kind}-shift needs a number and a space", *call.place)
        if amounts != {"0"}:
            shifts[kind] = by_space.get("0", min(amounts))
            are_the_first = set(by_space) == set(map(str, range(len(by_space))))
            reach = "all" if "all" in by_space else str(len(by_space)) if are_the_first else None
            reaches.add(reach if len(amounts) == 1 else None)
    if len(reaches) > 1 or None in reaches:
        call.warn("these register shifts differ between spaces, and the import shifts all alike: check the bindings")
    elif reaches - {"all"}:
        shifts["spaces"] = str(reaches.pop())
    return {"layout": "per_space", "shifts": shifts, "auto_bindings": "dxc"}
