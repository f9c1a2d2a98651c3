"""Turns `ResourceDescriptorHeap[i]` and `SamplerDescriptorHeap[i]` into elements of ordinary unbounded arrays.

There is one array for each type that is taken from a heap, and the layout puts them all on the heap's binding. This
works on tokens, so that it serves every compiler. It must tell each type from where the element goes: if it ever
chose another, the compiler would refuse the code, since no resource converts to another kind.
"""

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from cooker.base.notes import ShaderFault
from cooker.hlsl.parse.cursor import is_name
from cooker.hlsl.tree.types import object_kind
from cooker.model.compiler import Compiled
from cooker.model.options import HEAP_NAMES, HeapKey

_HEAPS = {name: key for key, name in HEAP_NAMES.items()}
_OPENERS = {")": "(", "]": "[", "}": "{"}
_Type = tuple[str, ...]


class Rewritten(Struct, frozen=True):
    code: str
    origins: list[int]
    """For each token, its index in the code as it was."""
    arrays: dict[str, HeapKey]

    def taken_back(self, compiled: Compiled) -> Compiled:
        """With the places of the code as it was, and the arrays marked as heaps."""
        notes = (
            each if each.token is None else replace(each, token=self.origins[each.token]) for each in compiled.notes
        )
        resources = {
            name: replace(each, heap=self.arrays.get(name.rpartition("::")[2]))
            for name, each in compiled.facts.resources.items()
        }
        places = {subject: self.origins[token] for subject, token in compiled.places.items()}
        return Compiled(compiled.spirv, tuple(notes), replace(compiled.facts, resources=resources), places)


def declare_heaps(code: str) -> Rewritten | None:
    """None if the code uses no heap. One that it declares itself is an ordinary variable."""
    if "DescriptorHeap" not in code:
        return None
    tokens = code.split("\n")
    mentions = [at for at, token in enumerate(tokens) if token in _HEAPS and tokens[at - 1] not in (".", "::")]
    own = {tokens[at] for at in mentions if is_name(tokens[at - 1]) or tokens[at - 1] in (">", ">>")}
    if not (uses := [at for at in mentions if tokens[at] not in own]):
        return None
    reader = _Reader(tokens)
    names: dict[tuple[object, ...], str] = {}
    arrays: dict[str, HeapKey] = {}
    inserted: dict[int, list[tuple[str, int]]] = {}
    replaced = {}
    for at in uses:
        type, (start, namespace) = reader.wanted_type(at), reader.declarations[at]
        if (key := (tokens[at], type, namespace)) not in names:
            name = "_".join([tokens[at], *filter(None, (re.sub(r"\W", "", word) for word in type))])
            while name in arrays or name in reader.words:
                name += "_"
            names[key], arrays[name] = name, _HEAPS[tokens[at]]
            inserted.setdefault(start, []).extend((word, at) for word in (*type, name, "[", "]", ";"))
        replaced[at] = names[key]
    pairs = [each for at, word in enumerate(tokens) for each in (*inserted.get(at, ()), (replaced.get(at, word), at))]
    return Rewritten("\n".join(word for word, _ in pairs), [origin for _, origin in pairs], arrays)


class _Reader:
    def __init__(self, tokens: list[str]) -> None:
        self.words = set(tokens)
        self.declarations: list[tuple[int, int]] = []
        """For each token, where its outermost declaration starts, and where the namespace around that does."""
        self._tokens = [*tokens, "", ""]
        self._openers: dict[int, int] = {}
        self._enclosing: list[int] = []
        self._aliases: dict[str, _Type] = {}
        self._types: dict[str, list[tuple[int, _Type]]] = {}  # of variables, members and functions' results
        self._parameters: dict[tuple[str, int], set[_Type]] = {}
        self._read_brackets()
        self._closers = {opener: closer for closer, opener in self._openers.items()}
        self._read_declarations()

    def wanted_type(self, at: int) -> _Type:
        heap = self._tokens[at]
        types = set(self._destinations(at)) if self._is_whole_element(at) else set()
        if len(types) != 1:
            example = "SamplerState s" if _HEAPS[heap] == "samplers" else "Texture2D t"
            raise ShaderFault(f"cannot tell which type this takes from the heap: write '{example} = {heap}[i];'", at)
        [type] = types
        if (_kind(type)[1] == "s") != (_HEAPS[heap] == "samplers"):
            raise ShaderFault(f"{heap} holds no {type[0]}", at)
        return type

    def _is_whole_element(self, at: int) -> bool:
        end = self._closers.get(at + 1, at)
        return self._tokens[at + 1] == "[" and self._tokens[end + 1] not in (".", "[")

    def _destinations(self, at: int) -> Iterator[_Type]:
        tokens = self._tokens
        while True:
            before = tokens[at - 1]
            if before == ")" and (cast := self._type_at(self._openers.get(at - 1, 0) + 1)):
                yield cast[0]
            elif before in ("?", ":"):
                at = self._start(at, ("=", ",", "return", ";"))
                continue
            elif before == "(" and not is_name(tokens[at - 2]) and tokens[at - 2] != ">":
                at -= 1
                continue
            elif before == "=":
                yield from self._of_target(at - 1)
            elif before == "return":
                yield from self._of_result(at)
            elif before in ("(", ",", "{"):
                yield from self._of_argument(at)
            return

    def _of_target(self, equals: int) -> Iterator[_Type]:
        name = equals - 1
        while self._tokens[name] == "]" and name in self._openers:
            name = self._openers[name] - 1
        first = self._start(name, (";",))
        while self._tokens[first] in ("const", "static"):
            first += 1
        if declared := self._type_at(first):
            yield declared[0]
        else:
            yield from self._type_of(name)

    def _of_result(self, at: int) -> Iterator[_Type]:
        """The function's own braces are the outermost that follow a parameter list."""
        found: list[_Type] = []
        while (at := self._enclosing[at]) >= 0:
            if self._tokens[at - 1] == ")" and at - 1 in self._openers:
                found = list(self._type_of(self._openers[at - 1] - 1)) or found
        yield from found

    def _of_argument(self, at: int) -> Iterator[_Type]:
        tokens, opener = self._tokens, self._enclosing[at]
        callee, position = tokens[opener - 1], self._position(at)
        if tokens[opener] == "{" and callee == "=":
            yield from self._of_target(opener - 1)
        elif (callee, position) in self._parameters:
            yield from self._parameters[callee, position]
        elif tokens[opener - 2] == "." and not position and callee.startswith(("Sample", "Gather", "CalculateLevel")):
            yield ("SamplerComparisonState" if "Cmp" in callee else "SamplerState",)

    def _type_of(self, name: int) -> Iterator[_Type]:
        """By its nearest declaration."""
        yield from [type for at, type in self._types.get(self._tokens[name], ()) if at <= name][-1:]

    def _start(self, at: int, separators: tuple[str, ...]) -> int:
        """Of what lies around a token, within its brackets."""
        while at - 1 > self._enclosing[at] and self._tokens[at - 1] not in (*separators, "}"):
            at = self._openers.get(at - 1, at - 1)
        return at

    def _position(self, at: int) -> int:
        """Among arguments or parameters."""
        position = 0
        while self._tokens[(at := self._start(at, (",", ";"))) - 1] == ",":
            at, position = at - 1, position + 1
        return position

    def _type_at(self, at: int) -> tuple[_Type, int] | None:
        """A resource's type that starts here, and where it ends."""
        tokens, start = self._tokens, at
        if tokens[at] in self._aliases:
            return self._aliases[tokens[at]], at + 1
        at += tokens[at] == "globallycoherent"
        if not object_kind(tokens[at]):
            return None
        depth, at = 0, at + 1
        while (depth > 0 or (tokens[at] == "<" and is_name(tokens[at - 1]))) and tokens[at] not in ("", ";"):
            depth, at = depth + tokens[at].count("<") - tokens[at].count(">"), at + 1
        return tuple(tokens[start:at]), at

    def _read_brackets(self) -> None:
        tokens, opened, namespaces, start = self._tokens, [-1], [-1], 0
        for at, token in enumerate(tokens):
            if token in _OPENERS and len(opened) > 1:
                self._openers[at] = opened.pop()
                namespaces = namespaces[: len(opened)]
            self._enclosing.append(opened[-1])
            self.declarations.append((start, namespaces[-1]))
            if token in _OPENERS.values():
                opened.append(at)
                if token == "{" and tokens[start] == "namespace" and len(opened) == len(namespaces) + 1:
                    namespaces = [*namespaces, at]
            ends = token in (";", "{") or (token == "}" and not self._has_declarators(start))
            start = at + 1 if ends and len(opened) == len(namespaces) else start

    def _has_declarators(self, start: int) -> bool:
        """Whether a declaration goes on after its braces."""
        return self._tokens[start] in ("struct", "class", "typedef", "enum") and self._tokens[start + 3] != "("

    def _read_declarations(self) -> None:
        tokens, at = self._tokens, 0
        while at < len(tokens) - 2:
            type, end = self._type_at(at) or ((), at + 1)
            if type and is_name(tokens[end]):
                if tokens[at - 1] == "typedef":
                    self._aliases[tokens[end]] = type
                self._types.setdefault(tokens[end], []).append((end, type))
                if tokens[opener := self._enclosing[at]] == "(":
                    self._parameters.setdefault((tokens[opener - 1], self._position(at)), set()).add(type)
            elif type and tokens[at - 3 : at : 2] == ["using", "="]:
                self._aliases[tokens[at - 2]] = type
            at = end


def _kind(type: _Type) -> tuple[str, str]:
    return next(kind for word in type if (kind := object_kind(word)))
