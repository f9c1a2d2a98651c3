"""From an FxCompile item to shaders."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import unquote

from cooker.sdk import (
    CLASSIC_STAGES,
    ImportedShader,
    ProjectError,
    can_compile_with,
    check_define,
    library_entry_points,
    spelt_on_disk,
)
from cooker_msbuild.evaluation import Item
from cooker_msbuild.expressions import UNKNOWN, as_path

_PROFILES = {"vs": "vertex", "hs": "hull", "ds": "domain", "gs": "geometry", "ps": "pixel", "cs": "compute"}
_PROFILES |= {"ms": "mesh", "as": "amplification", "lib": "library"}
_READ = ("shadertype", "shadermodel", "entrypointname", "preprocessordefinitions", "additionalincludedirectories")
_WORD = re.compile(r'(?:[^\s"]|"[^"]*"?)+')
_WITH_A_VALUE = re.compile(r"[-/](HV|[DIET]|F[a-z]+|Vn)(.*)")
# They are about debugging, optimizing, warnings or Direct3D's container, and change no result.
_IDLE = re.compile(
    r"[-/](Q\w+|Z[is]\w*|O\w|W\w*|Wno-.*|Ges|nologo|no-warnings|all[-_]resources[-_]bound|enable_unbounded\w+)"
)


class _Command:
    """What Visual Studio would tell the compiler."""

    def __init__(self, item: Item, folder: Path, warn: Callable[[str], None]) -> None:
        for name in (
            name
            for name in (*_READ, "additionaloptions", "excludedfrombuild")
            if UNKNOWN in item.metadata.get(name, "")
        ):
            warn(f"only MSBuild can work out a part of this shader's {name}, so that is left out")
        kind, model, entry, defines, folders = (item.metadata.get(name, "").replace(UNKNOWN, "") for name in _READ)
        self.stage, self.model, self.entry = kind.lower(), model, entry or "main"
        self.defines = [unquote(each.strip()) for each in defines.split(";") if each.strip()]
        self.folders = [each for each in folders.split(";") if each.strip()]
        self.language, self.flags = "2021", set[str]()
        words = (word.replace('"', "") for word in _WORD.findall(item.metadata.get("additionaloptions", "")))
        for word in words:
            if match := _WITH_A_VALUE.fullmatch(word):
                self._take(match[1], match[2] or next(words, ""))
            elif word[1:] in ("Zpr", "Zpc", "enable-16bit-types"):
                self.flags.add(word[1:])
            elif not _IDLE.fullmatch(word) and UNKNOWN not in word:
                warn(f"the option {word} is dropped")
        self.include_dirs = [spelt_on_disk(as_path(each, folder)) for each in self.folders]

    def _take(self, option: str, value: str) -> None:
        if option == "D":
            self.defines.append(value)
        elif option == "I":
            self.folders.append(value)
        elif option == "E":
            self.entry = value
        elif option == "HV":
            self.language = value
        elif option == "T":
            profile, _, model = value.partition("_")
            self.stage, self.model = _PROFILES.get(profile, profile), model.replace("_", ".")


def shaders_of(item: Item, folder: Path, warn: Callable[[str], None]) -> Iterator[ImportedShader]:
    command, place = _Command(item, folder, warn), (item.element.file, item.element.line)
    if not item.path.is_file():
        raise ProjectError(f"cannot find the source {item.path.name}", *place)
    defines = {
        name: value if equals else "1" for name, equals, value in (each.partition("=") for each in command.defines)
    }
    for fault in filter(None, (check_define(*each) for each in defines.items())):
        raise ProjectError(fault, *place)
    if command.stage == "library":
        entries = [(f"{item.path.stem}.{entry}", stage, entry) for stage, entry in library_entry_points(item.path)]
    else:
        entries = [(item.path.stem, command.stage, command.entry)] if command.stage in _PROFILES.values() else []
    if not entries:
        warn(f"{item.path.name} is left out: its ShaderType is {command.stage or 'not set'}, and gives no stage")
    for name, stage, entry in entries:
        compiler, settings = _compiler_for(command, stage, warn)
        if item.metadata.get("disableoptimizations", "").lower() == "true":
            settings["optimize"] = "none"
        if item.metadata.get("enabledebugginginformation", "").lower() == "true":
            settings["debug_info"] = "true"
        settings |= {"include_dirs": command.include_dirs, "row_major": "Zpr" in command.flags and "true"}
        if compiler or stage in CLASSIC_STAGES:
            yield ImportedShader(
                name=name,
                source=item.path,
                stage=stage,
                entry=entry,
                rows=[defines],
                compiler=compiler,
                settings=settings,
            )


def _compiler_for(command: _Command, stage: str, warn: Callable[[str], None]) -> tuple[str | None, dict[str, object]]:
    """DXC from Shader Model 6 on, as in Visual Studio, if it is set up."""
    model = tuple(int(each) for each in re.findall(r"[0-9]{1,2}", command.model)[:2])
    is_2021, has_16_bits = model >= (6, 0) and command.language >= "2021", "enable-16bit-types" in command.flags
    needs_dxc = has_16_bits or stage not in CLASSIC_STAGES
    if (needs_dxc or model >= (6, 0)) and can_compile_with("dxc"):
        settings: dict[str, object] = {"shader_model": "{}.{}".format(*model)} if model >= (6, 0) else {}
        settings |= {"compiler_args": ["-enable-16bit-types"]} if has_16_bits else {}
        return "dxc" if is_2021 else "dxc-2018", settings | ({} if stage in CLASSIC_STAGES else {"vulkan": "1.2"})
    if needs_dxc:
        effect = "'half' has 32 bits here" if stage in CLASSIC_STAGES else f"this {stage} shader is left out"
        warn(f"{effect}: set up dxc (see `cooker plugins`), and import again")
    elif model >= (6, 0):
        warn("DXC is not set up, so Shader Model 6 goes to the default compiler, which lacks its macros and templates")
    return None, {"short_circuit": "true"} if is_2021 else {}
