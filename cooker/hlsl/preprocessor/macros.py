"""Defines and expands macros by the rules of C. But as in FXC, an argument is expanded before `##` joins it."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import count, pairwise

from msgspec import Struct, field

from cooker.hlsl.preprocessor.holes import Holes

# One use of a macro may produce this many tokens, counting those of the steps in between.
MAX_TOKENS = 4_000_000
# Macro calls may nest this deep in each other's arguments.
MAX_NESTING = 200

NAME = re.compile(r"[A-Za-z_]\w*")
_TOKEN = re.compile(
    r"""\s+|[A-Za-z_]\w*|\.?\d(?:[eEpP][+-]|(?<=\.)\#INF|[\w.])*|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)'|\#\#|.""",
)
_HEAD = re.compile(r"([A-Za-z_]\w*)(?:\(([^()]*)\)|(\())?(.*)", re.DOTALL)
_PRAGMA_THAT_COUNTS = re.compile(r'"\s*(?:pack_matrix|once)', re.IGNORECASE)
_VARIADIC = "__VA_ARGS__"
# A passage remembers this many of its expansions.
_REMEMBERED = 256


class Fault(Exception):
    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line
        """The line of the fault.

        A scan counts it from the top of the file. An expansion counts it from the passage's first line, which is 0.
        """


class Unfinished(Fault):
    """The text ends within a macro's arguments."""


class Macro(Struct, frozen=True, eq=False):
    name: str
    parameters: tuple[str, ...] | None
    body: tuple[str, ...]
    variadic: bool = False

    def means_the_same_as(self, other: "Macro", holes: Holes) -> bool:
        mine, theirs = (holes.consult("".join(each.body)).split() for each in (self, other))
        return self.parameters == other.parameters and mine == theirs


class _Painted(str):
    """A macro's name that occurs within that macro's own expansion. It is never expanded."""


class _Chosen(str):
    """The value of a define, if that value is a name. In a condition it expands to `@ DEFINE NAME`."""

    define: str


class _Gap(str):
    """A space that keeps a macro's expansion apart from its neighbours. `#` and `##` do not see it."""

    ends: str | None = None
    """The macro whose expansion ends here."""


_GAP = _Gap(" ")


@lru_cache(maxsize=16384)
def define(text: str) -> Macro:
    """Makes a macro from the text after `#define`.

    Equal texts give the same object, because expansions are remembered by the identity of their macros.
    """
    if not (head := _HEAD.fullmatch(text)) or head[1] == "defined":
        raise Fault("#define needs a macro's name")
    name, parameter_list, unclosed, body = head.groups()
    parameters, variadic = None, False
    if parameter_list is not None or unclosed:
        names = (
            [each.strip() for each in parameter_list.split(",")] if parameter_list and parameter_list.strip() else []
        )
        if variadic := bool(names) and names[-1].endswith("..."):
            names[-1] = names[-1][:-3].strip() or _VARIADIC
        if unclosed or not all(map(NAME.fullmatch, names)) or len(set(names)) < len(names):
            raise Fault(f"the parameters of the macro '{name}' must be distinct names, and only the last may be '...'")
        parameters = tuple(names)
    tokens = _TOKEN.findall(body.strip())
    if "##" in tokens[:1] + tokens[-1:]:
        raise Fault(f"'##' cannot start or end the macro '{name}'")
    return Macro(name, parameters, tuple(_join_operators(tokens, parameters or ())), variadic)


@lru_cache(maxsize=1024)
def with_a_name(macro: Macro) -> Macro:
    """Returns a macro whose body is one name, in a form that lets a condition tell where that name came from."""
    chosen = _Chosen(macro.body[0])
    chosen.define = macro.name
    return Macro(macro.name, None, (chosen,))


def _join_operators(tokens: list[str], parameters: tuple[str, ...]) -> list[str]:
    """Drops the spaces around `##`, and makes one token of `#` and its parameter."""
    joined: list[str] = []
    for token, following in pairwise([*tokens, ""]):
        if token.isspace() and (following == "##" or joined[-1] in ("##", "#")):
            continue
        if joined and joined[-1] == "#" and token in parameters:
            joined[-1] += token
        else:
            joined.append(token)
    return joined


class Consulted(Struct):
    """The names whose meanings as macros have decided a result."""

    names: set[str] = set()
    is_all: bool = True
    """Whether those names alone decided the result. It is false if anything else did, such as `__COUNTER__`."""


class Passage:
    """Text that macros are expanded in. It remembers each result, with the macros that led to it."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._names: set[str] | None = None
        self._results: dict[object, list[tuple[tuple[str, ...], tuple[Macro | None, ...], str]]] = {}
        self._count = 0

    def expand(
        self,
        macros: Mapping[str, Macro],
        holes: Holes,
        file: str,
        line: int,
        consulted: Consulted,
        is_condition: bool = False,
    ) -> str:
        if self._names is None:
            self._names = set(NAME.findall(self.text))
        consulted.names |= self._names
        direct = frozenset(filter(None, map(macros.get, self._names)))
        if not direct and not is_condition:
            return self.text
        for names, meanings, result in self._results.get(direct, ()):
            if tuple(map(macros.get, names)) == meanings:
                consulted.names.update(names)
                return result
        expansion = _Expansion(macros, holes, file, line, is_condition)
        try:
            result = "".join(expansion.run(_TOKEN.findall(self.text), 0))
        finally:  # an unfinished call raises a fault, but may still be completed after a directive
            consulted.names |= expansion.consulted
            consulted.is_all &= expansion.can_be_reused
        if expansion.can_be_reused and self._count < _REMEMBERED:
            names = tuple(expansion.consulted - self._names)
            self._results.setdefault(direct, []).append((names, tuple(map(macros.get, names)), result))
            self._count += 1
        return result


class _Counter(Macro, frozen=True, eq=False):
    numbers: Iterator[int] = field(default_factory=count)


_LINE, _FILE, _PRAGMA = Macro("__LINE__", None, ()), Macro("__FILE__", None, ()), Macro("_Pragma", ("text",), ())
# This is a macro only so that `#ifdef` sees it.
_HAS_INCLUDE = Macro("__has_include", None, ("__has_include",))


def built_in() -> list[Macro]:
    """Returns the built-in macros. Each run needs a new list, because `__COUNTER__` keeps its count."""
    return [_LINE, _FILE, _PRAGMA, _HAS_INCLUDE, _Counter("__COUNTER__", None, ())]


class _Expansion:
    def __init__(self, macros: Mapping[str, Macro], holes: Holes, file: str, line: int, is_condition: bool) -> None:
        self.consulted: set[str] = set()
        self.can_be_reused = True
        self._holes = holes
        self._macros, self._file, self._first_line, self._is_condition = macros, file, line, is_condition
        self._active: set[str] = set()
        self._lines = self._swallowed = self._produced = 0

    def run(self, tokens: list[str], depth: int) -> list[str]:
        if depth > MAX_NESTING:
            raise Fault(f"macro calls are nested more than {MAX_NESTING} deep", self._lines)
        waiting, done, macros = tokens[::-1], [], self._macros
        while waiting:
            token = waiting.pop()
            if self._is_condition and not depth and isinstance(token, _Chosen):
                done.append(f"@ {token.define} ")
            if token in macros and not isinstance(token, _Painted):
                done.append(self._use(macros[token], waiting, depth))
            elif token == "defined" and self._is_condition:
                done.append(self._defined(waiting))
            elif token.isspace():
                self._skip(token)
                if self._swallowed and not depth and not self._active:  # the lines within a call follow its result
                    token, self._lines, self._swallowed = "\n" * self._swallowed, self._lines + self._swallowed, 0
                done.append(token)
            else:
                done.append(token)
        return done

    def _skip(self, space: str) -> None:
        if isinstance(space, _Gap):
            self._active.discard(space.ends or "")
        else:
            self._swallowed += space.count("\n")

    def _next(self, waiting: list[str]) -> str:
        """Skips spaces, and returns the next token without taking it from `waiting`."""
        while waiting and waiting[-1].isspace():
            self._skip(waiting.pop())
        return waiting[-1] if waiting else ""

    def _use(self, macro: Macro, waiting: list[str], depth: int) -> str:
        """Puts the macro's replacement back among the waiting tokens. Returns what stands in the name's place."""
        if macro.name in self._active:
            return _Painted(macro.name)
        if macro is _LINE or macro is _FILE:
            self.can_be_reused = False
            return str(self._first_line + self._lines) if macro is _LINE else f'"{self._file}"'
        if isinstance(macro, _Counter):
            self.can_be_reused = False
            return str(next(macro.numbers))
        if not depth and not self._active:
            self._produced = 0
        arguments = {}
        if macro.parameters is not None:
            if self._next(waiting) != "(":
                waiting.append(" ")
                return macro.name
            arguments = self._arguments(macro, macro.parameters, waiting)
        if macro is _PRAGMA and _PRAGMA_THAT_COUNTS.match("".join(self.run(arguments["text"], depth + 1)).strip()):
            raise Fault("this pragma cannot be given with _Pragma: write a #pragma line", self._lines)
        replacement = self._substitute(macro, arguments, depth)
        self._produced += len(replacement) + 1
        if self._produced > MAX_TOKENS:
            raise Fault(f"this macro expands to more than {MAX_TOKENS:,} tokens", self._lines)
        self.consulted.update(filter(str.isidentifier, replacement))
        end = _Gap(" ")
        end.ends = macro.name
        waiting += [end, *reversed(replacement)]
        self._active.add(macro.name)
        return _GAP

    def _arguments(self, macro: Macro, parameters: tuple[str, ...], waiting: list[str]) -> dict[str, list[str]]:
        waiting.pop()
        arguments: list[list[str]] = [[]]
        depth = 0
        while waiting and (depth or waiting[-1] != ")"):
            token = waiting.pop()
            depth += (token == "(") - (token == ")")
            if token == "," and not depth and not (macro.variadic and len(arguments) == len(parameters)):
                arguments.append([])
            elif token.isspace():
                self._skip(token)
                arguments[-1].append(_GAP if isinstance(token, _Gap) else " ")
            else:
                arguments[-1].append(_Painted(token) if token in self._active else token)
        if not waiting:
            raise Unfinished(f"the arguments of the macro '{macro.name}' never end", self._lines)
        waiting.pop()
        arguments = [_trimmed(argument) for argument in arguments]
        if macro.variadic and len(arguments) == len(parameters) - 1:
            arguments.append([])
        if len(arguments) != len(parameters) and (parameters or arguments != [[]]):
            raise Fault(
                f"the macro '{macro.name}' takes {len(parameters)} arguments, not {len(arguments)}", self._lines
            )
        return dict(zip(parameters, arguments, strict=False))

    def _substitute(self, macro: Macro, arguments: dict[str, list[str]], depth: int) -> list[str]:
        result: list[str] = []
        expanded: dict[str, list[str]] = {}
        for before, token, after in zip(("", *macro.body), macro.body, (*macro.body[1:], ""), strict=False):
            if token == "##":
                continue
            if token[0] == "#" and token[1:] in arguments:
                tokens = [_quoted([self._spelt(each) for each in arguments[token[1:]] if each is not _GAP])]
            elif token not in arguments:
                tokens = [token]
            else:
                if token not in expanded:
                    expanded[token] = _trimmed(self.run(arguments[token], depth + 1))
                tokens = [] if before == "##" else [_GAP]
                tokens += expanded[token] or [""]
                if after != "##":
                    tokens += [_GAP]
            if before != "##":
                result += tokens
            elif macro.variadic and macro.parameters and (result[-1], token) == (",", macro.parameters[-1]):
                result[-1:] = [",", *tokens] if arguments[token] else [""]  # `, ##__VA_ARGS__` drops a lone comma
            elif _joins_a_string(result[-1], tokens[0]):
                raise Fault(
                    f"'##' in the macro '{macro.name}' cannot join a string with a name or a number", self._lines
                )
            else:
                result[-1:] = [*(_TOKEN.findall(self._spelt(result[-1]) + self._spelt(tokens[0])) or [""]), *tokens[1:]]
        return [token for token in result if token]

    def _spelt(self, token: str) -> str:
        """Returns a token with its holes filled. `#` and `##` need this, because a number's digits matter to them."""
        spelt = self._holes.consult(token)
        self.can_be_reused &= spelt == token
        return spelt

    def _defined(self, waiting: list[str]) -> str:
        def take() -> str:
            return waiting.pop() if self._next(waiting) else ""

        name = take()
        if name == "(":
            name = take()
            name = name if take() == ")" else ""
        if not NAME.fullmatch(name):
            raise Fault("'defined' needs a macro's name", 0)
        return " 1 " if name in self._macros else " 0 "


def _joins_a_string(left: str, right: str) -> bool:
    return (left[-1:] == '"' and re.match(r"[\w.]", right) is not None) or (right[:1] == '"' and left[-1:].isalnum())


def _trimmed(tokens: list[str]) -> list[str]:
    filled = [at for at, token in enumerate(tokens) if not token.isspace()]
    return tokens[filled[0] : filled[-1] + 1] if filled else []


def _quoted(tokens: list[str]) -> str:
    parts = (re.sub(r'(["\\])', r"\\\1", token) if token[0] in "\"'" else token for token in tokens)
    return f'"{"".join(parts)}"'
