"""Users' names as C identifiers and string literals."""

import re

_KEYWORDS = """
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class
    co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype default
    delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline int long
    mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register
    reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct switch
    template this thread_local throw true try typedef typeid typename typeof typeof_unqual union unsigned using
    virtual void volatile wchar_t while xor xor_eq
"""
# Macros of the standard headers, of compilers, and of windows.h.
_MACROS = "NULL offsetof assert errno stdin stdout stderr linux unix near far small interface IN OUT TRUE FALSE"
_TAKEN = frozenset(f"{_KEYWORDS} {_MACROS}".split())
_STDINT = re.compile(r"\w*_t|(U?INT\w*|SIZE|PTRDIFF|WCHAR|WINT|SIG_ATOMIC)_(MIN|MAX|WIDTH)|COOKER_\w+")


class Scope:
    """Hands out identifiers, each once. Macros reach into every scope."""

    def __init__(self, macros: frozenset[str] = frozenset()) -> None:
        self._used: set[str] = set()
        self._macros = macros

    def under_these_macros(self) -> "Scope":
        """A new scope, to which all that this one has handed out are macros."""
        return Scope(self._macros | self._used)

    def inner(self) -> "Scope":
        return Scope(self._macros)

    def claim(self, *parts: str) -> str:
        name = re.sub(r"[^A-Za-z0-9_]", "_", "_".join(parts).replace("$", "").replace("-", "minus"))
        name = f"n{name}" if re.match(r"[0-9]|_[A-Z_]|$", name) else name
        name += "_" * bool(name in _TAKEN or _STDINT.fullmatch(name))
        unique, number = name, 1
        while unique in self._used or unique in self._macros:
            number += 1
            unique = f"{name}_{number}"
        self._used.add(unique)
        return unique


def literal(text: str) -> str:
    """Safe in a comment too. Octal escapes have a fixed length, and so cannot swallow what follows."""
    plain = (chr(byte) if 32 <= byte < 127 and chr(byte) not in '"\\?*/' else f"\\{byte:03o}" for byte in text.encode())
    return f'"{"".join(plain)}"'
