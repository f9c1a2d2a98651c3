"""The code that an entry point reaches.

Only this is hashed and compiled, so an axis or an edit that cannot reach a stage costs it nothing. It goes by names
alone, which errs on the safe side: all overloads stay, and so does whatever the parser cannot read.
"""

from functools import lru_cache

from msgspec import Struct

from cooker.hlsl import chunks
from cooker.hlsl.chunks import Span
from cooker.hlsl.parser import parse
from cooker.hlsl.resources import is_loose_global, is_unplaced
from cooker.hlsl.syntax import Declarations, numeric_type

# Names that no identifier can have. A declaration both defines and uses its group's, so that all stay or none does.
_ALWAYS = "<always>"
_LOOSE_GLOBALS = "<$Globals>"  # each one's offset depends on those before it
_RESOURCES = "<resources>"


class _Chunk(Struct, frozen=True):
    code: str
    size: int
    defines: frozenset[str]
    uses: frozenset[str]
    functions: frozenset[str]
    initializer_calls: frozenset[str]
    unplaced: bool


class LiveCode(Struct, frozen=True):
    code: str
    """One token a line, so that a compiler's line number is a token's index, whatever the layout of the source."""
    spans: tuple[Span, ...]


class Source:
    """A preprocessed source, ready to give the live code of any of its entry points."""

    def __init__(self, text: str) -> None:
        self._chunks = [(place, chunk) for place in chunks.cut(text) if (chunk := _read(place[2])).size]
        self.functions = frozenset().union(*(chunk.functions for _, chunk in self._chunks))
        self._definers: dict[str, list[int]] = {}
        for index, (_, chunk) in enumerate(self._chunks):
            # A function that runs to initialize a static may do more than return its value.
            names = (_ALWAYS,) if chunk.initializer_calls & self.functions else ()
            for name in (*chunk.defines, *names):
                self._definers.setdefault(name, []).append(index)

    def may_define(self, function: str) -> bool:
        unread = (self._chunks[index][1] for index in self._definers.get(_ALWAYS, ()))
        return function in self.functions or any(function in chunk.uses for chunk in unread)

    def live_code(self, entry: str, implied_registers: bool) -> LiveCode:
        """With `implied_registers`, a resource without a register keeps all others: they decide which are free."""
        live = self._reach({entry, _ALWAYS})
        if implied_registers and any(self._chunks[index][1].unplaced for index in live):
            live = self._reach({entry, _ALWAYS, _RESOURCES})
        spans, code, size = [], [], 0
        for index in sorted(live):
            place, chunk = self._chunks[index]
            spans.append(Span(size, *place))
            code.append(chunk.code)
            size += chunk.size
        return LiveCode("\n".join(code), tuple(spans))

    def _reach(self, names: set[str]) -> set[int]:
        live: set[int] = set()
        unseen = set(self._definers)
        while names := names & unseen:
            unseen -= names
            found = {index for name in names for index in self._definers[name]} - live
            live |= found
            names = set().union(*(self._chunks[index][1].uses for index in found))
        return live


@lru_cache(maxsize=8192)
def _read(text: str) -> _Chunk:
    tokens, _ = chunks.tokenize(text)
    found = parse(tokens)
    named = [token for before, token in zip(["", *tokens], tokens, strict=False) if before != "."]
    uses = {token.strip('"') for token in named}  # a string names the patch constant function
    defines = _defined_names(found)
    if found.unread or "operator" in defines or any(token.startswith("#") for token in tokens):
        defines.add(_ALWAYS)
    if found.unread:
        uses.add(_LOOSE_GLOBALS)
    if any(is_loose_global(variable) for variable in found.variables):
        defines.add(_LOOSE_GLOBALS)
        uses.add(_LOOSE_GLOBALS)
    resources = [buffer.head for buffer in found.buffers]
    resources += [variable for variable in found.variables if not variable.type.modifiers & {"static", "groupshared"}]
    if resources:
        defines.add(_RESOURCES)

    variables = [*found.variables, *(member for buffer in found.buffers for member in buffer.members)]
    initializers = {tokens[at] for variable in variables for at in variable.initializer or ()}
    if initializers & {"++", "--", "+=", "-=", "*=", "/="}:
        defines.add(_ALWAYS)
    return _Chunk(
        "\n".join(tokens),
        len(tokens),
        frozenset(defines),
        frozenset(name for name in uses if not numeric_type(name)),
        frozenset(function.head.name for function in found.functions if function.body is not None),
        frozenset(initializers),
        any(is_unplaced(resource) for resource in resources),
    )


def _defined_names(found: Declarations) -> set[str]:
    members = [member for buffer in found.buffers for member in buffer.members]
    heads = [item.head for items in (found.buffers, found.functions) for item in items]
    names = [variable.name for variable in (*found.variables, *found.typedefs, *members, *heads)]
    names += [structure.name for structure in found.structures] + found.namespaces
    return {part for name in names for part in name.split("::")}
