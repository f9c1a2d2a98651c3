"""The bundles of an output folder, as one."""

import os
from collections.abc import Iterator, Mapping
from heapq import nlargest
from pathlib import Path
from typing import Self

from cooker.base.disk import Disk
from cooker.base.errors import BundleError, NotFoundError, suggest
from cooker.base.files import folders_under
from cooker.bundle.reader import Bundle, Shader

_MAX_OPEN = 32  # files. The smaller ones beyond that are read at once


class Library(Mapping[str, Shader]):
    """One bundle or all under a folder, as a mapping from names to shaders."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        paths = find_bundles(path)
        largest = set(nlargest(_MAX_OPEN, paths, key=os.path.getsize))
        self.bundles = [Bundle(each, in_memory=each not in largest) for each in paths]
        self._holders: dict[str, list[Bundle]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for bundle in self.bundles:
            bundle.close()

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
        for bundle in () if self._holders else self.bundles:
            for name in bundle:
                self._holders.setdefault(name, []).append(bundle)
        return self._holders


def find_bundles(path: str | os.PathLike[str]) -> list[Path]:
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
