"""Expands MSBuild's `$(Property)` and `%(Metadata)`, and evaluates its conditions."""

import operator
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path

from cooker.sdk import spelt_on_disk

UNKNOWN = "\0"  # this stands for text that only MSBuild can work out
MAX_LENGTH = 1 << 20

_PLAIN = re.compile(r"([$%])\(\s*(?i:FxCompile\.|CustomBuild\.)?([\w-]+)\s*\)")
_ESCAPE = re.compile(r"%(?!00)([0-9A-Fa-f]{2})")
_ABOVE = re.compile(r"\$\(\[MSBuild\]::Get(DirectoryName|Path)OfFileAbove\(([^()]*)\)\)", re.IGNORECASE)
_OTHER = re.compile(r"[$%@]\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\)")
_TOKEN = re.compile(rf"'(?:{_OTHER.pattern}|[^'])*+'|{_OTHER.pattern}|[=!<>]=|[\w.-]+|\S")
_ORDERS: dict[str, Callable[[list[int], list[int]], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_TRUTHS = dict.fromkeys(("true", "on", "yes"), True) | dict.fromkeys(("false", "off", "no"), False)


class Unsure(Exception):
    """Says that a condition uses a feature of MSBuild that this importer cannot evaluate."""


def escaped(text: object) -> str:
    """Escapes each `%` in a path that comes from the disk, since MSBuild would read `%20` as a space."""
    return str(text).replace("%", "%25")


def unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)


def on_disk(text: str, folder: Path) -> Path:
    """Returns the file that Windows would open for this path, which has no escapes."""
    return spelt_on_disk(Path(os.path.normpath(folder / text.replace("\\", "/"))))


def as_path(text: str, folder: Path) -> Path:
    return on_disk(unescaped(text.strip()), folder)


def expand(text: str, properties: Mapping[str, str], metadata: Mapping[str, str]) -> str:
    """Returns the text with its properties and metadata filled in. Both mappings have their names in lower case.

    Metadata that is not known yet is left as it is, such as `%(Filename)` in an item definition.
    """

    def plain(match: re.Match[str]) -> str:
        name = match[2].lower()
        return properties.get(name, "") if match[1] == "$" else metadata.get(name, match[0])

    def above(match: re.Match[str]) -> str:
        if UNKNOWN in match[2]:
            return UNKNOWN
        first, _, second = (part.strip(" '\"`") for part in match[2].partition(","))
        name, start = (first, second) if match[1].lower() == "path" else (second, first)
        folder = as_path(start, Path(unescaped(properties["msbuildthisfiledirectory"])))
        nearest = next((each for each in (folder, *folder.parents) if os.path.isfile(as_path(name, each))), None)
        return escaped(as_path(name, nearest) if match[1].lower() == "path" else nearest) if nearest else ""

    text = _ABOVE.sub(above, _PLAIN.sub(plain, text))
    text = _OTHER.sub(lambda match: match[0] if _PLAIN.fullmatch(match[0]) else UNKNOWN, text)
    return text if len(text) <= MAX_LENGTH else UNKNOWN


def without_unknown_metadata(text: str) -> str:
    return _PLAIN.sub("", text)


class Condition:
    def __init__(self, text: str, value_of: Callable[[str], str], folder: Path) -> None:
        self._tokens = ["", *reversed(_TOKEN.findall(text))]
        self._value_of, self._folder = value_of, folder

    def holds(self) -> bool:
        """Returns whether the condition is true. Raises Unsure if it cannot be evaluated."""
        try:
            result = len(self._tokens) == 1 or self._either()
        except (IndexError, RecursionError):
            raise Unsure from None
        if self._tokens != [""] or result is None:
            raise Unsure
        return result

    def _take(self, token: str) -> bool:
        return self._tokens[-1].lower() == token and bool(self._tokens.pop())

    def _either(self) -> bool | None:
        """Evaluates a chain of `or`. An unknown operand is None, and makes the result None unless another is true."""
        terms = [self._both()]
        while self._take("or"):
            terms.append(self._both())
        return True if True in terms else None if None in terms else False

    def _both(self) -> bool | None:
        terms = [self._term()]
        while self._take("and"):
            terms.append(self._term())
        return False if False in terms else None if None in terms else True

    def _term(self) -> bool | None:
        if self._take("!"):
            return None if (inner := self._term()) is None else not inner
        if self._take("("):
            inner = self._either()
            return inner if self._take(")") else None
        left = self._operand()
        if self._take("("):
            return self._call(left.lower(), self._operand()) if self._tokens[-2:-1] == [")"] else None
        if (symbol := self._tokens[-1]) not in ("==", "!=", *_ORDERS):
            return _TRUTHS.get(left.lower())
        self._tokens.pop()
        return _compare(unescaped(left).lower(), symbol, unescaped(self._operand()).lower())

    def _call(self, function: str, argument: str) -> bool | None:
        self._take(")")
        if UNKNOWN in argument or function not in ("exists", "hastrailingslash"):
            return None
        if function == "hastrailingslash":
            return argument.endswith(("/", "\\"))
        paths = [as_path(each, self._folder) for each in argument.split(";") if each.strip()]
        return bool(paths) and all(map(os.path.exists, paths))

    def _operand(self) -> str:
        return without_unknown_metadata(self._value_of(self._tokens.pop().strip("'")))


def _compare(left: str, symbol: str, right: str) -> bool | None:
    if UNKNOWN in left + right:
        return None
    if symbol in ("==", "!="):
        return (_TRUTHS.get(left, left) == _TRUTHS.get(right, right)) == (symbol == "==")
    if not all(re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,9})*", each) for each in (left, right)):
        return None
    return _ORDERS[symbol](list(map(int, left.split("."))), list(map(int, right.split("."))))
