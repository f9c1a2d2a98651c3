"""Reads the bundles of an output folder, or a stack of packs, as one."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from heapq import nlargest
from itertools import chain
from pathlib import Path
from typing import Self

from cooker.base.disk import Disk
from cooker.base.errors import BundleError, NotFoundError, suggest
from cooker.base.files import folders_under
from cooker.bundle.layer import Layer
from cooker.bundle.reader import AnyPath, Bundle, Shader, Use, as_paths

_MAX_OPEN = 32  # this many of the largest files stay open, and the others are read into memory


class Library(Mapping[str, Shader]):
    """Maps names to the shaders of one bundle, of all bundles under a folder, or of packs that lie over each other."""

    def __init__(self, path: AnyPath | Sequence[AnyPath]) -> None:
        stacks = find_stacks(path)
        largest = set(nlargest(_MAX_OPEN, chain(*stacks), key=os.path.getsize))
        self.bundles = [Bundle(files, in_memory=not largest.issuperset(files)) for files in stacks]
        self._holders: dict[str, list[Bundle]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for bundle in self.bundles:
            bundle.close()

    @property
    def uses(self) -> list[Use]:
        return [use for bundle in self.bundles for use in bundle.uses]

    def __len__(self) -> int:
        return len(self._index())

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self._index()))

    def __getitem__(self, name: str) -> Shader:
        holders = self._holders.get(name) or [bundle for bundle in self.bundles if name in bundle]
        if len(holders) > 1:
            raise BundleError(f"'{name}' is in both {holders[0].path} and {holders[1].path}: name one of them")
        if not holders:
            raise NotFoundError(f"there is no shader '{name}'; {suggest(name, self)}")
        return holders[0][name]

    def __contains__(self, name: object) -> bool:
        return name in self._index()

    def _index(self) -> dict[str, list[Bundle]]:
        if not self._holders:
            for bundle in self.bundles:
                for name in bundle:
                    self._holders.setdefault(name, []).append(bundle)
        return self._holders


def find_stacks(path: AnyPath | Sequence[AnyPath]) -> list[list[Path]]:
    """Returns the files of each bundle to open. In a folder, a patch goes with the packs that it was made for."""
    places = as_paths(path)
    if len(places) == 1:
        return _with_their_bases(find_bundles(places[0]))
    files: list[Path] = []
    for place in places:
        files += dict.fromkeys(chain(*_with_their_bases(find_bundles(place))))
    return [files]


def _with_their_bases(files: list[Path]) -> list[list[Path]]:
    by_identity: dict[bytes, Path] = {}
    beneath: dict[Path, list[bytes]] = {}
    for file in files:
        # Whoever opens a damaged file will report it.
        with suppress(BundleError), closing(Layer(file, holds_file=True)) as layer:
            by_identity.setdefault(layer.identity, file)
            beneath[file] = layer.beneath
    stacks = [[*(by_identity[each] for each in beneath.get(file, ()) if each in by_identity), file] for file in files]
    covered = {file for stack in stacks for file in stack[:-1]}
    return [stack for stack in stacks if stack[-1] not in covered]


def find_bundles(path: AnyPath) -> list[Path]:
    root = Path(path)
    if not root.exists():
        raise NotFoundError("no such bundle or folder", root)
    if not root.is_dir():
        return [root]
    whole = root.absolute()
    inside = (file.relative_to(whole) for folder in folders_under(whole, Disk()) for file in folder.glob("*.bundle"))
    paths = sorted(root / file for file in inside if (root / file).is_file())
    if not paths:
        raise BundleError("the folder holds no bundle", root)
    return paths
