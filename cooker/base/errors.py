"""Diagnostics, and every exception that the public API raises."""

import re
from collections.abc import Iterable
from typing import Literal

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

from cooker.base.files import source_line

Severity = Literal["error", "warning"]

_FEW_CHOICES = 6  # up to this many choices are listed even when one of them is suggested


class Topic(Struct, frozen=True):
    """What the messages of many shaders have in common, such as one limit that they all pass."""

    name: str
    amount: int = 0
    """How bad the case is. Of all messages with one topic, the one with the greatest amount is shown."""


class Diagnostic(Struct, frozen=True):
    """A message for a person, with the place that it is about."""

    severity: Severity
    file: str | None
    line: int | None
    message: str
    conditions: tuple[str, ...] = ()
    """The permutations that trigger the message, with one entry for each shader that it concerns."""
    column: int | None = None
    """The column, counted in characters from 1."""
    topic: Topic | UnsetType = UNSET
    """The topic by which messages are merged. Only a cook's own steps see it, and no diagnostic in a result has one."""

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part) or "cooker"
        return f"{place}: {self.severity}: {self.message}"

    def source_line(self) -> str:
        """Returns the line that the message is about, as it is on disk now, or an empty string.

        A password in a URL is hidden.
        """
        text = source_line(self.file, self.line) if self.file and self.line else ""
        return re.sub(r"(:/++[^:/\s]*+:)\S{1,1000}@", r"\1***@", text)

    @staticmethod
    def merged(diagnostics: Iterable["Diagnostic"]) -> list["Diagnostic"]:
        """Merges the diagnostics that have the same topic, or else the same message and place.

        Each result has the conditions of all that it stands for. Errors come last.
        """
        groups: dict[object, list[Diagnostic]] = {}
        for each in diagnostics:
            key = replace(each, conditions=()) if each.topic is UNSET else (each.severity, each.topic.name)
            groups.setdefault(key, []).append(each)
        return sorted(map(_for_all, groups.values()), key=_order)


def _for_all(group: list[Diagnostic]) -> Diagnostic:
    speaker = min(group, key=lambda each: (0 if each.topic is UNSET else -each.topic.amount, _order(each)))
    conditions = {condition for each in group for condition in each.conditions}
    return replace(speaker, conditions=tuple(sorted(conditions)), topic=UNSET)


def _order(diagnostic: Diagnostic) -> tuple[bool, str, int, str]:
    return diagnostic.severity == "error", diagnostic.file or "", diagnostic.line or 0, diagnostic.message


class CookerError(Exception):
    """The base of all our exceptions. A faulty shader raises none: it is reported in the cook's result."""

    def __init__(self, message: str, file: object = None, line: int | None = None) -> None:
        self.diagnostic = Diagnostic("error", None if file is None else str(file), line, message)
        super().__init__(message)

    def __str__(self) -> str:
        return str(self.diagnostic)


class ProjectError(CookerError):
    """A manifest, a config or an argument is wrong."""


class BundleError(CookerError):
    """A bundle is unreadable, truncated, damaged or too new."""


class NotFoundError(CookerError, KeyError):
    """A bundle has no such shader, axis, value, permutation or stage. The message lists what it has."""


class PluginError(CookerError):
    """A plugin is missing, or lacks something that it needs."""


def nearest(wrong: str, right: Iterable[str]) -> str | None:
    from difflib import get_close_matches  # slow to load

    folded = {name.casefold(): name for name in right}
    return next((folded[match] for match in get_close_matches(wrong.casefold(), folded, 1)), None)


def suggest(wrong: str, right: Iterable[str]) -> str:
    """Returns the end of a message about a wrong name. A long list of choices is given only if none is near."""
    names = list(right)
    close = nearest(wrong, names)
    if close and len(names) > _FEW_CHOICES:
        return f"did you mean '{close}'?"
    known = ", ".join(names[:30]) + (f" and {len(names) - 30} more" if len(names) > 30 else "")
    return f"did you mean '{close}'? Known: {known}" if close else f"known: {known or 'none'}"
