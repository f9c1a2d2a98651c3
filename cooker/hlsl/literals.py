"""Reads the literals of numbers and characters."""

import math
import re

_INTEGER = re.compile(r"(?:0x([0-9a-f]{1,32})|0b([01]{1,64})|(0[0-7]{0,32})|([1-9][0-9]{0,19}))(u?l{0,2}|l{1,2}u)")
_HEX_FLOAT = re.compile(r"(0x(?:[0-9a-f]++\.?[0-9a-f]*+|\.[0-9a-f]++)p[+-]?[0-9]++)([fhl]?)")
_FLOAT = re.compile(r"(?:(1\.#inf)|((?:[0-9]++\.[0-9]*+|\.[0-9]++)(?:e[+-]?[0-9]++)?|[0-9]++e[+-]?[0-9]++))([fhl]?|lf)")
_CHARACTER = re.compile(r"'(?:([^'\\])|\\(.))'")
_ESCAPES = dict(zip("0abfnrtv", "\0\a\b\f\n\r\t\v", strict=True))


def integer(token: str) -> tuple[int, str] | None:
    """Returns the value of an integer literal and its suffix in lower case, or None for any other token."""
    if not (match := _INTEGER.fullmatch(token.lower())):
        return None
    digits, base = next(each for each in zip(match.groups(), (16, 2, 8, 10), strict=False) if each[0])
    return (value, match[5]) if (value := int(digits, base)) < 2**64 else None


def real(token: str) -> tuple[float, str] | None:
    """Returns the value of a floating-point literal and its suffix in lower case, or None for any other token."""
    if match := _HEX_FLOAT.fullmatch(token.lower()):
        try:
            return float.fromhex(match[1]), match[2]
        except OverflowError:
            return math.inf, match[2]
    match = _FLOAT.fullmatch(token.lower())
    return (math.inf if match[1] else float(match[2]), match[3]) if match else None


def character(token: str) -> int | None:
    match = _CHARACTER.fullmatch(token)
    return ord(match[1] or _ESCAPES.get(match[2], match[2])) if match else None
