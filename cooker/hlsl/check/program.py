"""A stage's live code, checked.

Stages share most of their declarations. So each distinct text is parsed once, and checked once for each set of symbols
that its words stand for. Symbols compare by identity, and equal inputs give the same objects, so this holds all the way
up, and for lowering and printing too.
"""

import sys
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from cooker import _native
from cooker.base.errors import suggest
from cooker.base.notes import Note, ShaderFault
from cooker.hlsl import chunks
from cooker.hlsl.check import library
from cooker.hlsl.check.declarations import DeclarationChecker, Definition, Static
from cooker.hlsl.check.dialect import Dialect
from cooker.hlsl.check.heaps import HeapUses
from cooker.hlsl.check.scope import USING, Scope
from cooker.hlsl.check.statements import Checked, check_body
from cooker.hlsl.memory import count_tokens, forget_if_full, remembered
from cooker.hlsl.parse import syntax
from cooker.hlsl.parse.declarations import parse
from cooker.hlsl.tree.nodes import Body
from cooker.hlsl.tree.symbols import Block, Function, Symbol, Symbols, Variable

MAX_CALL_DEPTH = 1000

_FRAMES = 100_000  # enough for the parser's limits. Python's own calls take no room on the C stack
_PIECE = 1 << 32  # the positions of one parsed text


class _Piece(Struct, eq=False):
    first: int
    declarations: list[syntax.Declaration]


class Program:
    def __init__(self, code: str, dialect: Dialect) -> None:
        forget_if_full()
        self.uniforms: list[Variable | Block] = []
        self.statics: list[Static] = []
        """In the order in which they are initialized."""
        self.bodies: dict[Function, Body] = {}
        """Those that are reached so far, each after its callees."""
        self.heap_uses: HeapUses = {}
        self.definitions: list[Definition] = []
        self._declarations: list[syntax.Declaration] = []
        self._notes: list[Note] = []
        self._symbols: Symbols = {}
        self._definitions: dict[Function, Definition] = {}
        self._starts: dict[int, int] = {}
        with self.reading():
            if dialect.is_strict:
                _check_characters(code)
            self._declare(self._parse(code, dialect.is_strict), dialect)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """For all work on the tree. It allows deep recursion, and turns a fault's position into a token's index."""
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(max(limit, _FRAMES))
        try:
            yield
        except ShaderFault as fault:
            fault.note = self.placed(fault.note)
            raise
        finally:
            sys.setrecursionlimit(limit)

    def token(self, at: int) -> int | None:
        piece, index = divmod(at, _PIECE)
        if not piece:
            return at
        return self._starts[piece] + index if piece in self._starts else None

    def placed(self, note: Note) -> Note:
        return note if note.token is None else replace(note, token=self.token(note.token))

    @property
    def notes(self) -> list[Note]:
        return [self.placed(note) for note in self._notes]

    def declaration_around(self, token: int) -> tuple[int, syntax.Path]:
        """Returns the first token of the outermost declaration that has this one, and its namespace."""
        found = self._declarations[
            bisect_right(self._declarations, token, key=lambda each: self.token(each.at) or 0) - 1
        ]
        return self.token(found.at) or 0, found.namespace

    def find(self, *path: str) -> tuple[Symbol, ...]:
        return Scope(self._symbols, (), ()).find(path)

    def named(self, name: str) -> tuple[Symbol, ...]:
        """In any namespace."""
        return self._symbols.get(name, ())

    def function(self, name: str, wanted_at: int | None = None) -> Definition:
        defined = [each for each in self._definitions.values() if len(each.function.path) == 1]
        matches = [each for each in defined if each.function.name == name]
        if not matches:
            names = (each.function.name for each in defined)
            raise ShaderFault(f"there is no function '{name}'; {suggest(name, names)}", wanted_at)
        if len(matches) > 1:
            raise ShaderFault(f"'{name}' is defined more than once, so it cannot be an entry point", matches[1].own.at)
        return matches[0]

    def reach(self, calls: dict[Function, int], callers: tuple[Function, ...] = ()) -> None:
        """Checks these functions and all that they call."""
        for function, at in calls.items():
            if function in self.bodies:
                continue
            if function in callers:
                cycle = " -> ".join(each.name for each in (*callers[callers.index(function) :], function))
                raise ShaderFault(f"HLSL has no recursion: {cycle}", at)
            if len(callers) > MAX_CALL_DEPTH:
                raise ShaderFault(f"calls are nested more than {MAX_CALL_DEPTH:,} deep", at)
            if function not in self._definitions:
                raise ShaderFault(f"{function} is declared, but never defined", at)
            checked = _checked(self._definitions[function])
            self._define(checked.definitions)
            self.statics[:0] = checked.statics  # their values are constants
            self._notes += checked.notes
            self.heap_uses |= checked.heap_uses
            self.reach(checked.body.calls, (*callers, function))
            self.bodies[function] = checked.body

    def _parse(self, code: str, is_strict: bool) -> list[_Piece]:
        pieces = []
        seen: dict[str, int] = {}
        for line, text in _native.cut(code):
            seen[text] = seen.get(text, 0) + 1
            pieces.append(_parsed(text, seen[text]))
            self._starts[pieces[-1].first // _PIECE] = line
        if any(isinstance(each.statement, syntax.Unread) for piece in pieces for each in piece.declarations):
            pieces = [_parsed(code, 0)]  # the cut may have been wrong
            self._starts[pieces[0].first // _PIECE] = 0
        return [_library(), *pieces] if is_strict and library.is_needed(code) else pieces

    def _declare(self, pieces: list[_Piece], dialect: Dialect) -> None:
        known, packs_rows = self._symbols, False
        self._declarations = [each for piece in pieces for each in piece.declarations]
        for declaration in self._declarations:
            meanings = (*map(known.get, declaration.words), known.get(USING))
            try:
                declared = _declared(declaration, meanings, packs_rows, dialect)
            except ShaderFault:  # again with every name at hand, which makes for a better suggestion
                _check(declaration, dict(known), packs_rows, dialect)
                raise
            for symbol in declared.symbols:
                known[symbol.name] = (*known.get(symbol.name, ()), symbol)
            self._define(declared.definitions, dialect.is_strict)
            self.uniforms += declared.uniforms
            self.statics += declared.statics
            self._notes += declared.notes
            self.heap_uses |= declared.heap_uses
            packs_rows = declared.scope.packs_rows

    def _define(self, definitions: Iterable[Definition], is_strict: bool = True) -> None:
        for each in definitions:
            self.definitions.append(each)
            if self._definitions.setdefault(each.function, each) is not each and is_strict:
                raise ShaderFault(f"{each.own} is defined more than once", each.own.at)


def _check_characters(code: str) -> None:
    if not code.isascii():
        for index, token in enumerate(code.split("\n")):
            if not token.isascii() and token[0] not in "\"'":
                message = "this line has a character that HLSL lacks, such as a pasted no-break space or a curly quote"
                raise ShaderFault(message, index)


_firsts = iter(range(_PIECE, 1 << 200, _PIECE))


@remembered
def _parsed(text: str, occurrence: int) -> _Piece:
    first = next(_firsts)
    return _Piece(first, parse(text.split("\n"), first))


@lru_cache(maxsize=1)
def _library() -> _Piece:
    first = next(_firsts)
    return _Piece(first, parse(chunks.tokenize(library.source())[0], first))


def _check(declaration: syntax.Declaration, visible: Symbols, packs_rows: bool, dialect: Dialect) -> DeclarationChecker:
    scope = Scope(visible, declaration.namespace, declaration.namespace)
    scope.packs_rows, scope.dialect = packs_rows, dialect
    checker = DeclarationChecker(scope, dialect.is_strict)
    checker.declaration(declaration.statement)
    return checker


@remembered
def _declared(
    declaration: syntax.Declaration, meanings: tuple[tuple[Symbol, ...] | None, ...], packs_rows: bool, dialect: Dialect
) -> DeclarationChecker:
    pairs = zip((*declaration.words, USING), meanings, strict=True)
    return _check(declaration, {word: symbols for word, symbols in pairs if symbols}, packs_rows, dialect)


def _checked(definition: Definition) -> Checked:
    if not isinstance(definition.checked, Checked):
        count_tokens(len(definition.body.span))
        definition.checked = check_body(definition)
    return definition.checked
