"""A config: which manifests to cook, how, and where to."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, get_args

from msgspec import Meta, Struct, ValidationError, convert, to_builtins
from msgspec.structs import replace

from cooker.base import documents
from cooker.base.documents import Node
from cooker.base.errors import ProjectError
from cooker.model.defines import as_hlsl, check_define, read_defines
from cooker.model.limits import GUARANTEED
from cooker.model.options import Compression, Layout, Optimize, Options, Packing, Remap, Shifts, Slot, VulkanVersion

_Count = Annotated[int, Meta(ge=0)]


class Budget(Struct, frozen=True):
    """Limits for all bundles together."""

    permutations: _Count | None = None
    bytes: _Count | None = None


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
    pack: str | None = None
    compression: Compression = "fast"
    used: tuple[Path, ...] | None = None
    budget: Budget = Budget()
    limits: dict[str, int] = {}
    warnings_as_errors: bool = False
    timeout: Annotated[float, Meta(gt=0)] = 60
    jobs: _Count | None = None
    cluster: str | None = None
    file: Path | None = None
    """Where this config was read from."""
    listed_manifests: tuple[Path, ...] = ()
    """`manifests` as the file has them. Only a cook of them all removes the bundle of one that has left the list."""


def load_config(path: str | os.PathLike[str]) -> Config:
    file = Path(os.path.abspath(path))
    keys = documents.read_yaml(file).mapping("a config", CONFIG_KEYS)
    options = {key: read(keys[key], key) for key, read in _OPTION_READERS.items() if key in keys}
    settings = {key: read(keys[key], key) for key, read in _SETTING_READERS.items() if key in keys}
    defaults: dict[str, Any] = {"out": file.parent / "out", "cache": file.parent / ".cooker-cache"}
    return Config(
        **defaults | settings, options=Options(**options), file=file, listed_manifests=settings.get("manifests", ())
    )


def checked(config: Config) -> Config:
    """For one that was made in Python, which does not check types. It also takes text for a path."""
    for name in ("manifests", "include_dirs", "used"):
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
    for define in config.defines.items():
        if fault := check_define(*define):
            raise ProjectError(fault)
    return replace(config, defines={name: as_hlsl(value) for name, value in config.defines.items()})


def parse_size(text: str) -> int | None:
    """Bytes from `110000`, `500 MB` or `2 GiB`."""
    match = re.fullmatch(r"([0-9]{1,15}(?:\.[0-9]+)?) *(?:([kmg])(i?))?b?", text.lower())
    return match and int(float(match[1]) * (1024 if match[3] else 1000) ** " kmg".index(match[2] or " "))


def _size(node: Node, key: str) -> int:
    size = parse_size(node.text(key))
    return node.fail(f"{key} must be a size, such as 110000 or 500 MB") if size is None else size


def _path(node: Node, key: str) -> Path:
    return Path(os.path.normpath(node.file.parent / os.path.expanduser(node.path(key))))


def _paths(node: Node, key: str) -> tuple[Path, ...]:
    return tuple(_path(item, key) for item in node.items(key))


def _aliases(node: Node, key: str) -> dict[str, Path]:
    return {prefix.replace("\\", "/").rstrip("/"): _path(folder, key) for prefix, folder in node.mapping(key).items()}


def _location(node: Node, key: str) -> str:
    return node.name(key) if "://" in node.name(key) else str(_path(node, key))


def _pack(node: Node, key: str) -> str:
    name = node.path(key)
    if "/" in name or ":" in name:
        node.fail("pack must be a file name without a folder: it is written to 'out'")
    return name


def _budget(node: Node, key: str) -> Budget:
    limits = node.mapping(key, Budget.__struct_fields__)
    return Budget(
        limits["permutations"].number("permutations") if "permutations" in limits else None,
        _size(limits["bytes"], "bytes") if "bytes" in limits else None,
    )


def _shifts(node: Node, key: str) -> Shifts:
    return Shifts(**{name: shift.number(name) for name, shift in node.mapping(key, Shifts.__struct_fields__).items()})


def _register(text: str) -> str | None:
    match = re.fullmatch(r"([btsu])([0-9]{1,9})(?: *, *space([0-9]{1,9}))?", text.lower())
    return match and f"{match[1]}{int(match[2])}" + (f", space{int(match[3])}" if int(match[3] or 0) else "")


def _remapped_registers(node: Node) -> dict[str, Slot]:
    slots: dict[str, Slot] = {}
    for text, target in node.mapping("registers").items():
        register = _register(text) or node.fail(f"'{text}' is not a register, such as t3 or 't3, space1'", text)
        if register in slots:
            node.fail(f"{register} is remapped twice", text)
        place = target.mapping(f"the remap of {text}", Slot.__struct_fields__)
        if len(place) != len(Slot.__struct_fields__):
            target.fail(f"the remap of {text} needs a set and a binding")
        slots[register] = Slot(place["set"].number("set"), place["binding"].number("binding"))
    return slots


def _remapped_inputs(node: Node) -> dict[str, int]:
    locations: dict[str, int] = {}
    for text, location in node.mapping("vertex_inputs").items():
        semantic = text.upper() if text[-1:].isdigit() else f"{text.upper()}0"
        if semantic in locations:
            node.fail(f"{semantic} is remapped twice", text)
        locations[semantic] = location.number(text, most=255)
    return locations


def _remap(node: Node, key: str) -> Remap:
    table = node.mapping(key, Remap.__struct_fields__)
    absent = Node("", node.file, node.line)
    cbuffers = [item.name("a cbuffer") for item in table.get("push_constants", absent).items("push_constants")]
    return Remap(
        registers=_remapped_registers(table.get("registers", absent)),
        push_constants=tuple(_register(cbuffer) or cbuffer for cbuffer in cbuffers),
        vertex_inputs=_remapped_inputs(table.get("vertex_inputs", absent)),
        plugin=table["plugin"].name("plugin") if "plugin" in table else None,
    )


_Reader = Callable[[Node, str], Any]


def _one_of(literal: object) -> _Reader:
    return lambda node, key: node.choice(key, get_args(literal))


_OPTION_READERS: dict[str, _Reader] = {
    "vulkan": _one_of(VulkanVersion),
    "optimize": _one_of(Optimize),
    "debug_info": Node.flag,
    "strip": Node.flag,
    "layout": _one_of(Layout),
    "packing": _one_of(Packing),
    "invert_y": Node.flag,
    "dynamic_uniform_buffers": Node.flag,
    "shifts": _shifts,
    "remap": _remap,
}
_SETTING_READERS: dict[str, _Reader] = {
    "manifests": _paths,
    "out": _path,
    "cache": _path,
    "cache_limit": _size,
    "shared_cache": _location,
    "shared_cache_read_only": Node.flag,
    "include_dirs": _paths,
    "include_aliases": _aliases,
    "defines": read_defines,
    "compiler": Node.name,
    "pack": _pack,
    "compression": _one_of(Compression),
    "used": _paths,
    "budget": _budget,
    "limits": lambda node, key: {name: limit.number(name) for name, limit in node.mapping(key, GUARANTEED).items()},
    "warnings_as_errors": Node.flag,
    "timeout": lambda node, key: node.number(key, least=1),
}
CONFIG_KEYS = (*_SETTING_READERS, *_OPTION_READERS)
