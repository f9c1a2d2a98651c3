"""Describes one call of DXC or FXC, and reads the options on its command line."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path, PureWindowsPath

from msgspec import Struct

from cooker.sdk import ProjectError, read_text
from cooker_msbuild.batch import split_arguments
from cooker_msbuild.expressions import UNKNOWN, on_disk

STAGES = {"vs": "vertex", "hs": "hull", "ds": "domain", "gs": "geometry", "ps": "pixel", "cs": "compute"}
STAGES |= {"ms": "mesh", "as": "amplification", "lib": "library"}

_AS_SETTINGS = {
    "Zpr": ("row_major", "true"),
    "Zpc": ("row_major", ""),
    "Zi": ("debug_info", "true"),
    "Od": ("optimize", "none"),
    "enable-16bit-types": ("native_16bit", "true"),
    "fvk-invert-y": ("invert_y", "true"),
    "fvk-use-dx-layout": ("packing", "d3d"),
    **{f"fspv-target-env=vulkan1.{minor}": ("vulkan", f"1.{minor}") for minor in range(5)},
}
# These options are about debugging, optimizing, warnings or Direct3D's container, and change no result.
_IDLE = (
    r"Q\w+|Zs\w*|O[0-3]|W[\w-]*|Ges|Gf[ap]|Vd|Vi|Cc|Ni|No|Lx|nologo|no-warnings|all[-_]resources[-_]bound"
    r"|enable_unbounded\w+|fspv-(?:extension|debug)=[\w-]+|fspv-reflect"
)
_WITH_A_VALUE = r"(HV|[DIET]|F(?:re|rs|sh|[cdehilox])|Vn)(.*)"
_SHIFT = re.compile(r"fvk-([bstu])-shift")
_SPELLINGS = {name.lower(): name for name in (*_AS_SETTINGS, "HV", "D", "I", "E", "T", "Fo", "Fh")}


class Call(Struct, kw_only=True):
    """What the build tells the compiler."""

    place: tuple[str, int]
    """The file and the line of the item."""
    warn: Callable[[str], None]
    folder: Path
    """The working directory."""
    source: Path
    compiler: str | None = None
    """The compiler, which is `dxc` or `fxc`. It is None where Visual Studio chooses by the shader model."""
    name: str = ""
    """The name of the output file, without its suffix."""
    stage: str = ""
    model: str = ""
    entry: str = "main"
    language: str = "2021"
    defines: list[str] = []
    include_dirs: list[Path] = []
    settings: dict[str, object] = {}
    is_spirv: bool = False
    shifts: dict[str, dict[str, str]] = {}
    """The shift of each kind of register, by the space that it is given for."""

    def take_options(self, words: Sequence[str]) -> list[str]:
        """Applies the options among the words, and returns the other words. Those include a dropped option's values."""
        others: list[str] = []
        flags = re.IGNORECASE if self.compiler == "fxc" else re.NOFLAG
        rest = self._with_response_files(words)
        for word in rest:
            option = word[1:].removeprefix("-")
            option = _SPELLINGS.get(option.lower(), option) if flags else option
            if not _is_option(word):
                others.append(word)
            elif option in _AS_SETTINGS:
                self.settings.update([_AS_SETTINGS[option]])
            elif option == "spirv":
                self.is_spirv = True
            elif shift := _SHIFT.fullmatch(option):
                amount, space = next(rest, ""), next(rest, "")
                self.shifts.setdefault(shift[1], {})[space] = amount
            elif re.fullmatch(_IDLE, option, flags):
                continue
            elif match := re.fullmatch(_WITH_A_VALUE, option, flags | re.DOTALL):
                if not (value := match[2] or next(rest, "")) and match[1].upper() in ("D", "T", "HV"):
                    raise ProjectError(f"the option {word} needs a value", *self.place)
                self._take(_SPELLINGS.get(match[1].lower(), match[1]), value)
            else:
                self.warn(f"the option {word.replace(UNKNOWN, '...')} is dropped")
        return others

    def _with_response_files(self, words: Sequence[str]) -> Iterator[str]:
        for word in words:
            if not word.startswith("@") or UNKNOWN in word:
                yield word
            elif os.path.isfile(file := on_disk(word[1:], self.folder)):
                lines = (line for line in read_text(file).split("\n") if not line.lstrip().startswith("#"))
                yield from (each for line in lines for each in split_arguments(line))
            else:
                raise ProjectError(f"cannot find the response file {word[1:]}", *self.place)

    def _take(self, option: str, value: str) -> None:
        if option in ("Fo", "Fh"):
            name = PureWindowsPath(value).stem.lstrip(UNKNOWN)
            if name and name.isprintable() and name.lower() != "nul" and (option == "Fo" or not self.name):
                self.name = name
        elif option not in ("D", "I", "E", "T", "HV"):
            return
        elif UNKNOWN in value:
            self.warn(f"only MSBuild can work out the value of /{option}, so that option is left out")
        elif option == "D":
            self.defines.append(value)
        elif option == "I":
            self.include_dirs.append(on_disk(value, self.folder))
        elif option == "E":
            self.entry = value or "main"
        elif option == "HV":
            self.language = value.removeprefix("=")
        else:
            profile, _, model = value.lower().partition("_")
            self.stage, self.model = STAGES.get(profile, profile), model.replace("_", ".")


def _is_option(word: str) -> bool:
    """Tells an option from a path.

    Outside Windows an absolute path starts with a slash too, as in `/Users/me/a.hlsl`.
    """
    if not word.startswith("/"):
        return word.startswith("-")
    first, slash, _ = word[1:].replace("\\", "/").partition("/")
    return not (slash and UNKNOWN not in first and os.path.isdir(f"/{first}"))
