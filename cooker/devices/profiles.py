"""Reads the config's `devices`, and makes a `Device` for each profile that they name."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from msgspec import Struct

from cooker.base.disk import Disk
from cooker.base.documents import read_bytes
from cooker.base.errors import ProjectError, suggest
from cooker.base.paths import as_unicode
from cooker.base.text import decode
from cooker.devices.blocks import Block, joined, read_block
from cooker.devices.document import Value, parse
from cooker.devices.guarantees import all_of, guaranteed_by, one_of
from cooker.model.device import Device, split_profile

_VERSION = re.compile(r"(1\.\d)(\.\d+){0,2}")
_MAX_DEPTH = 64


class _Profile(Struct, frozen=True):
    name: str
    file: Path
    vulkan: str
    block: Block
    """The capability blocks that the profile always requires, merged into one. The alternatives are not in it."""
    alternatives: list[list[Block]]
    required: list[Value]


def read_devices(entries: Iterable[Path], disk: Disk, searching: Disk) -> tuple[Device, ...]:
    """Returns a device for each profile that the entries name.

    The files that decide the result are read through `disk`. The search for a required profile uses `searching`.
    """
    named = [split_profile(each) for each in entries]
    shelf = _Shelf([file for file, _ in named], disk, searching)
    devices: dict[tuple[Path, str], Device] = {}
    for file, wanted in named:
        profiles = shelf.profiles_in(file)
        if wanted is not None and wanted not in profiles:
            raise ProjectError(f"there is no profile '{wanted}' in this file; {suggest(wanted, profiles)}", file)
        for name in profiles if wanted is None else [wanted]:
            devices[file, name] = shelf.resolve(profiles[name])[0]
    return tuple(devices.values())


class _Shelf:
    """Finds and caches profiles, in the files that one config names and in the other files of their folders."""

    def __init__(self, config_files: list[Path], disk: Disk, searching: Disk) -> None:
        self._config_files, self._disk, self._searching = config_files, disk, searching
        self._files: dict[Path, dict[str, _Profile]] = {}
        self._resolved: dict[tuple[Path, str], tuple[Device, Block]] = {}

    def profiles_in(self, file: Path) -> dict[str, _Profile]:
        if file not in self._files:
            self._files[file] = _read_profiles(read_bytes(file, self._disk), file)
        return self._files[file]

    def resolve(self, profile: _Profile, chain: tuple[_Profile, ...] = ()) -> tuple[Device, Block]:
        """Returns the profile's device, and a block of what it and its required profiles state outside alternatives."""
        if (key := (profile.file, profile.name)) not in self._resolved:
            self._resolved[key] = self._resolve(profile, (*chain, profile))
        return self._resolved[key]

    def _resolve(self, profile: _Profile, chain: tuple[_Profile, ...]) -> tuple[Device, Block]:
        bases = []
        for reference in profile.required:
            base = self._find(reference)
            if any(each is base for each in chain):
                names = " -> ".join(each.name for each in (*chain, base))
                reference.fail(f"the profiles require each other: {names}")
            if len(chain) >= _MAX_DEPTH:
                reference.fail(f"a chain of required profiles may be at most {_MAX_DEPTH} deep")
            bases.append(self.resolve(base, chain))
        # Only names carry over from a required profile. A limit of an older profile could otherwise hide the higher
        # minimum that this profile's version of Vulkan guarantees.
        block = joined([profile.block, *(Block(stated.names) for _, stated in bases)])
        vulkan = max([profile.vulkan, *(device.vulkan for device, _ in bases)])
        file = profile.file
        name = as_unicode(file.name if file.stem == profile.name else f"{profile.name} ({file.name})")
        choices = [
            one_of([guaranteed_by(joined([block, each]), vulkan, name) for each in group])
            for group in profile.alternatives
        ]
        parts = choices or [guaranteed_by(block, vulkan, name)]
        return all_of([*parts, *(device for device, _ in bases)]), block

    def _find(self, reference: Value) -> _Profile:
        name = reference.text()
        for file in self._candidates(reference.file, name):
            if name in (profiles := self.profiles_in(file)):
                return profiles[name]
        reference.fail(f"cannot find the required profile '{name}': put the file that has it in the same folder")

    def _candidates(self, file: Path, name: str) -> Iterator[Path]:
        """Yields the files that may have the profile `name`: `file`, those beside it, and then the config's files."""
        yield file
        entries = self._searching.entries(str(file.parent)) or {}
        names = [each for each, (kind, _) in entries.items() if kind == "file" and each.lower().endswith(".json")]
        definition = re.compile(rf'"{re.escape(name)}"\s*:\s*\{{')
        for each in sorted(names, key=lambda each: os.path.splitext(each)[0] != name):
            text = ""
            with suppress(ProjectError):
                text = decode(read_bytes(file.parent / each, self._searching))
            # Khronos keeps the inputs of its merging tool beside the profiles. Those files name the profiles too, but
            # have no capabilities.
            if definition.search(text) and '"capabilities"' in text:
                yield file.parent / each
        yield from self._config_files


@lru_cache(maxsize=32)  # a cook reads its project twice, and a watcher reads it again after each event
def _read_profiles(data: bytes, file: Path) -> dict[str, _Profile]:
    root = parse(data, file)
    if not isinstance(root.value, dict) or not root.value.keys() >= {"profiles", "capabilities"}:
        root.fail(
            "this is not a Vulkan Profiles file: it needs 'profiles' and 'capabilities', as vulkaninfo --json writes"
        )
    blocks = {name: read_block(each) for name, each in root.member("capabilities").members().items()}
    profiles = root.member("profiles").members() or root.member("profiles").fail("the file holds no profile")
    return {name: _read_profile(name, each, blocks) for name, each in profiles.items()}


def _read_profile(name: str, node: Value, blocks: dict[str, Block]) -> _Profile:
    def block(reference: Value) -> Block:
        if (wanted := reference.text()) not in blocks:
            reference.fail(f"the file's 'capabilities' have no block '{wanted}'; {suggest(wanted, blocks)}")
        return blocks[wanted]

    version = node.member("api-version")
    match = _VERSION.fullmatch(version.text()) or version.fail("'api-version' must be a version such as \"1.3.204\"")
    certain, alternatives = [], []
    for item in node.member("capabilities").items():
        if isinstance(item.value, list):
            alternatives.append([block(each) for each in item.items() or item.fail("a list of alternatives is empty")])
        else:
            certain.append(block(item))
    return _Profile(name, node.file, match[1], joined(certain), alternatives, node.member("profiles", []).items())
