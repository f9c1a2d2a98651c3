"""Adds the permutations that engines use to a list, which a release cook can keep to."""

from collections.abc import Iterable
from pathlib import Path

import yaml

from cooker.base import documents
from cooker.base.errors import CookerError
from cooker.base.replacing import Replacer
from cooker.project.used import UsedList

_Entry = tuple[str, tuple[tuple[str, str], ...]]


class Recorder:
    def __init__(self, file: Path) -> None:
        self._file = file
        self._recorded = self._read()

    def add(self, used: Iterable[tuple[str, dict[str, str]]]) -> None:
        new = {(shader, tuple(sorted(defines.items()))) for shader, defines in used} - self._recorded
        if not new:
            return
        listed: dict[str, list[dict[str, str]]] = {}
        for shader, defines in sorted(new | self._read()):  # read again: a merge may have added some
            listed.setdefault(shader, []).append(dict(defines))
        text = yaml.safe_dump({"used": listed}, default_flow_style=None, allow_unicode=True, width=1 << 20)
        try:
            Replacer().write(self._file, text.encode(), self._file.with_name(f".{self._file.name}.partial"))
        except OSError as error:
            raise CookerError(f"cannot record the used permutations: {error.strerror}", self._file) from error
        self._recorded |= new

    def _read(self) -> set[_Entry]:
        data = documents.read_bytes(self._file) if self._file.exists() else b""
        entries = UsedList({self._file: data} if data.strip() else {}).entries
        return {(shader, tuple(sorted(defines.items()))) for shader, rows in entries.items() for defines, _ in rows}
