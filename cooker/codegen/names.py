"""Turns users' names into identifiers that are valid and unique in the generated code."""

import re
from collections.abc import Callable

_MAX_LENGTH = 480  # Mono's C# compiler stops at 512 characters, and a name may still get a suffix


class Scope:
    """Hands out identifiers, each only once. A reserved word gets `_` after it, and a repeated name gets a number."""

    def __init__(self, is_reserved: Callable[[str], bool], macros: frozenset[str] = frozenset()) -> None:
        self._is_reserved = is_reserved
        self._macros = macros
        self._used: set[str] = set()

    def under_these_macros(self) -> "Scope":
        """Returns a new scope in which, as in its inner scopes, the names that this one has handed out are taken."""
        return Scope(self._is_reserved, self._macros | self._used)

    def inner(self) -> "Scope":
        """Returns a scope for the fields of one struct."""
        return Scope(self._is_reserved, self._macros)

    def claim(self, *parts: str) -> str:
        """Returns an unused identifier made of the parts, joined by `_`."""
        name = re.sub(r"[^A-Za-z0-9_]", "_", "_".join(parts).replace("$", "").replace("-", "minus"))[:_MAX_LENGTH]
        if re.match(r"[0-9]|_[A-Z_]|$", name):
            name = f"n{name}"
        if self._is_reserved(name):
            name += "_"
        unique, number = name, 1
        while unique in self._used or unique in self._macros:
            number += 1
            unique = f"{name}_{number}"
        self._used.add(unique)
        return unique
