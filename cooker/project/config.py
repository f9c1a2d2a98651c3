"""A config: which manifests to cook, how, and where to."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct, ValidationError, convert, to_builtins
from msgspec.structs import replace

from cooker.base.disk import Disk
from cooker.base.documents import Node
from cooker.base.errors import ProjectError
from cooker.model.defines import as_hlsl, check_define, read_axis, read_defines, read_values
from cooker.model.device import Device
from cooker.model.options import Compression, Options
from cooker.project.extends import read_config_files
from cooker.project.option_keys import (
    OPTION_READERS,
    Reader,
    one_of,
    read_limits,
    read_path,
    read_paths,
    read_shared_sets,
)

_Count = Annotated[int, Meta(ge=0)]


class Budget(Struct, frozen=True):
    """The limits of a build.

    `permutations` and `bytes` are for all bundles together. The last four fields are for each stage, on the `gpu`.
    """

    permutations: _Count | None = None
    bytes: _Count | None = None
    gpu: str | None = None
    vgprs: _Count | None = None
    waves: _Count | None = None
    """The fewest waves that must fit on a SIMD. The other limits are maximums."""
    spills: _Count | None = None
    scratch: _Count | None = None

    @property
    def asks_a_driver(self) -> bool:
        return any(each is not None for each in (self.vgprs, self.waves, self.spills, self.scratch))


class Config(Struct, frozen=True, kw_only=True):
    """Each field is the config key of its name (docs/config.md). `options` holds those that shape a module."""

    manifests: tuple[Path, ...] = ()
    out: Path = Path("out")
    cache: Path | None = Path(".cooker-cache")
    cache_limit: _Count = 2_000_000_000
    shared_cache: str | None = None
    shared_cache_read_only: bool = False
    include_dirs: tuple[Path, ...] = ()
    include_aliases: dict[str, Path] = {}
    defines: dict[str, str] = {}
    compiler: str = "glslang"
    options: Options = Options()
    shared_sets: dict[int, Path] = {}
    pack: str | None = None
    compression: Compression = "fast"
    used: tuple[Path, ...] | None = None
    budget: Budget = Budget()
    limits: dict[str, int] = {}
    devices: tuple[Path, ...] = ()
    """The Vulkan Profiles files of the target devices. A name after `.json#` chooses one of a file's profiles."""
    warnings_as_errors: bool = False
    timeout: Annotated[float, Meta(gt=0)] = 60
    jobs: _Count | None = None
    cluster: str | None = None
    file: Path | None = None
    """The file that this config was read from."""
    listed_manifests: tuple[Path, ...] = ()
    """The manifests that the config's file lists. If `manifests` differs, it narrows the cook to a part of these."""
    extends: tuple[Path, ...] = ()
    """The files that this config extends, however indirectly. Their keys are in the other fields already."""
    axes: dict[str, tuple[str, ...]] = {}
    narrow: dict[str, tuple[str, ...]] = {}
    keep_going: bool = False
    orders: dict[str, tuple[str, ...]] = {}
    """The values of each of the `axes` that is ordered, from the least to the greatest."""
    base: tuple[Path, ...] = ()


def load_config(path: str | os.PathLike[str]) -> Config:
    return read_config(Path(os.path.abspath(path)), Disk())


def read_config(file: Path, disk: Disk) -> Config:
    keys, extends = read_config_files(file, CONFIG_KEYS, disk)
    options = {key: read(keys[key], key) for key, read in OPTION_READERS.items() if key in keys}
    settings = {key: read(keys[key], key) for key, read in _SETTING_READERS.items() if key in keys}
    if "axes" in keys:
        shared = ((name, read_axis(name, node)[1]) for name, node in keys["axes"].mapping("axes").items())
        settings["orders"] = {name: order for name, order in shared if order}
    defaults: dict[str, Any] = {"out": file.parent / "out", "cache": file.parent / ".cooker-cache"}
    origin = {"file": file, "extends": tuple(extends), "listed_manifests": settings.get("manifests", ())}
    return Config(**defaults | settings | origin, options=Options(**options))


def record_files_of(config: Config, disk: Disk) -> None:
    """Reads the config's files again, so that the cook's record has them. A config is loaded before its cook begins."""
    if config.file:
        with suppress(ProjectError):
            read_config_files(Path(os.path.abspath(config.file)), CONFIG_KEYS, disk)


def devices_of(config: Config, disk: Disk, searching: Disk | None = None) -> tuple[Device, ...]:
    """Reads the config's profiles through `disk`. The search for a profile that one requires uses `searching`."""
    if not config.devices:
        return ()
    from cooker.devices.profiles import read_devices  # slow to load

    return read_devices(config.devices, disk, searching or disk)


def place_in(config: Config, key: str, name: str | None = None) -> tuple[str | None, int | None]:
    """Returns the file and line of a key, or of a name in that key's mapping, unless a flag or Python gave it."""
    with suppress(ProjectError, KeyError):
        if config.file:
            node = read_config_files(config.file, CONFIG_KEYS, Disk())[0][key]
            if name is not None:
                node = node.mapping(key)[name]
            return str(node.file), node.line
    return None, None


def checked(config: Config) -> Config:
    """Returns the config with its values checked and converted, or raises ProjectError.

    A config that was made in Python needs this, since nothing has checked its types. Text is accepted for a path.
    """
    for name in ("manifests", "base", "include_dirs", "used", "devices"):
        if isinstance(value := getattr(config, name), str | os.PathLike):
            raise ProjectError(f"'{name}' must be a list of paths, not one: write [{os.fspath(value)!r}]")
    try:
        fields = to_builtins(replace(config, cache=config.cache or None), enc_hook=os.fspath)
        config = convert(fields, Config, strict=False, dec_hook=lambda _, path: Path(path))
    except (ValidationError, TypeError) as error:
        why, _, name = str(error).replace("`", "").partition(" - at $.")
        raise ProjectError(f"a wrong value in the config{name and f', for {name!r}'}: {why}") from error
    if config.used is not None and not config.used:
        raise ProjectError("'used' names no list, so nothing would be cooked", config.file)
    if config.base and config.keep_going:
        message = "a patch cannot be cooked with keep_going, since it would remove the permutations that failed"
        raise ProjectError(message, *place_in(config, "base"))
    if config.base and not config.pack:
        config = replace(config, pack=f"{config.base[0].stem}-patch{len(config.base)}")
    axes = (*config.axes.items(), *config.narrow.items())
    for define in (*config.defines.items(), *((name, value) for name, values in axes for value in values)):
        if fault := check_define(*define):
            raise ProjectError(fault)
    for name in (name for name, values in axes if not values):
        raise ProjectError(f"axis {name} is empty")
    defines = {name: as_hlsl(value) for name, value in config.defines.items()}
    return replace(config, defines=defines, axes=_as_hlsl(config.axes), narrow=_as_hlsl(config.narrow))


def _as_hlsl(axes: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
    return {name: tuple(dict.fromkeys(map(as_hlsl, values))) for name, values in axes.items()}


def parse_size(text: str) -> int | None:
    """Returns the number of bytes in a size such as `110000`, `500 MB` or `2 GiB`, or None if the text is no size."""
    match = re.fullmatch(r"([0-9]{1,15}(?:\.[0-9]+)?) *(?:([kmg])(i?))?b?", text.lower())
    return match and int(float(match[1]) * (1024 if match[3] else 1000) ** " kmg".index(match[2] or " "))


def _size(node: Node, key: str) -> int:
    size = parse_size(node.text(key))
    return node.fail(f"{key} must be a size, such as 110000 or 500 MB") if size is None else size


def _aliases(node: Node, key: str) -> dict[str, Path]:
    return {
        prefix.replace("\\", "/").rstrip("/"): read_path(folder, key) for prefix, folder in node.mapping(key).items()
    }


def _axes(node: Node, key: str) -> dict[str, tuple[str, ...]]:
    return {name: read_axis(name, values)[0] for name, values in node.mapping(key).items()}


def _narrow(node: Node, key: str) -> dict[str, tuple[str, ...]]:
    return {name: read_values(name, values) for name, values in node.mapping(key).items()}


def _location(node: Node, key: str) -> str:
    return node.name(key) if "://" in node.name(key) else str(read_path(node, key))


def _pack(node: Node, key: str) -> str:
    name = node.path(key)
    if "/" in name or ":" in name:
        node.fail("pack must be a file name without a folder: it is written to 'out'")
    return name


def _budget(node: Node, key: str) -> Budget:
    limits = node.mapping(key, Budget.__struct_fields__)
    readers: dict[str, Any] = {"bytes": _size, "scratch": _size, "gpu": Node.name}
    budget = Budget(**{name: readers.get(name, Node.number)(value, name) for name, value in limits.items()})
    if budget.asks_a_driver != bool(budget.gpu):
        node.fail(
            "in a budget, 'gpu' goes with 'vgprs', 'waves', 'spills' or 'scratch', as in {gpu: navi21, vgprs: 64}"
        )
    return budget


_SETTING_READERS: dict[str, Reader] = {
    "manifests": read_paths,
    "out": read_path,
    "cache": read_path,
    "cache_limit": _size,
    "shared_cache": _location,
    "shared_cache_read_only": Node.flag,
    "include_dirs": read_paths,
    "include_aliases": _aliases,
    "defines": read_defines,
    "axes": _axes,
    "narrow": _narrow,
    "compiler": Node.name,
    "shared_sets": read_shared_sets,
    "pack": _pack,
    "base": read_paths,
    "compression": one_of(Compression),
    "used": read_paths,
    "budget": _budget,
    "limits": read_limits,
    "devices": read_paths,
    "warnings_as_errors": Node.flag,
    "keep_going": Node.flag,
    "timeout": lambda node, key: node.number(key, least=1),
}
CONFIG_KEYS = ("extends", *_SETTING_READERS, *OPTION_READERS)
