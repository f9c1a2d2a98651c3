"""Checks a stage's live code.

Stages share most of their declarations. So each distinct text is parsed once, and checked once for each set of symbols
that its words stand for. Symbols compare by identity, and equal inputs give the same objects, so this holds all the way
up, and for lowering and printing too. A function's head and its body count as two texts: see pieces.py.
"""

import sys
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial

from msgspec.structs import replace

from cooker.base.errors import suggest
from cooker.base.notes import Note, ShaderFault
from cooker.hlsl.check import beyond, bodies
from cooker.hlsl.check.checker import Checker
from cooker.hlsl.check.declarations import Definition, Static, declare
from cooker.hlsl.check.dialect import Dialect
from cooker.hlsl.check.heaps import HeapUses
from cooker.hlsl.check.inquiry import Kept, ProgramInquiry
from cooker.hlsl.check.instances import Instances
from cooker.hlsl.check.pieces import BodyText, Pieces, tokens_of
from cooker.hlsl.check.scope import USING, Scope
from cooker.hlsl.check.statements import Checked, check_body
from cooker.hlsl.check.templates import METHOD_TEMPLATE, FirmFault
from cooker.hlsl.memory import count_tokens, forget_if_full, remembered
from cooker.hlsl.parse import syntax
from cooker.hlsl.tree.nodes import Body
from cooker.hlsl.tree.symbols import Block, Function, Symbol, Symbols, Variable
from cooker.hlsl.tree.types import Struct

MAX_CALL_DEPTH = 1000

_FRAMES = 100_000  # This is enough for the parser's limits. Python's own calls take no room on the C stack.

_Meanings = tuple[tuple[Symbol, ...] | None, ...]
"""The symbols that each of a declaration's or a body's words stands for."""


class Program:
    def __init__(self, code: str, dialect: Dialect) -> None:
        forget_if_full()
        self.dialect = dialect
        self.addressed: dict[Struct, None] = {}
        """The structs that the code reached so far reads or writes through an address."""
        self.uniforms: list[Variable | Block] = []
        self.statics: dict[Static, None] = {}
        """The statics that are reached so far, in the order in which they are initialized."""
        self.bodies: dict[Function, Body] = {}
        """The bodies that are reached so far, each after its callees."""
        self.heap_uses: HeapUses = []
        self.definitions: list[Definition] = []
        self._notes: list[Note] = []
        self._symbols: Symbols = {}
        self._definitions: dict[Function, Definition] = {}
        self._left_out: dict[Definition, tuple[BodyText, _Meanings]] = {}
        """The body of each definition that has an empty one in its place."""
        self._declared_statics: list[Static] = []
        self.instances = Instances(self._symbols)
        self._pieces = Pieces("", dialect)
        with self.reading():
            if dialect.is_strict:
                _check_characters(code)
            self._pieces = Pieces(code, dialect)
            self.declarations = self._pieces.declarations
            self._declare(dialect)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Surrounds all work on the tree.

        It allows deep recursion, and turns a fault's position into a token's index.
        """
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
        return self._pieces.token(at)

    def placed(self, note: Note) -> Note:
        instances = tuple((name, None if at is None else self.token(at)) for name, at in note.instances)
        return note if note.token is None else replace(note, token=self.token(note.token), instances=instances)

    @property
    def notes(self) -> list[Note]:
        return [self.placed(note) for note in self._notes]

    def declaration_at(self, token: int) -> syntax.Declaration:
        """Returns the outermost declaration that has this token."""
        return self.declarations[bisect_right(self.declarations, token, key=lambda each: self.token(each.at) or 0) - 1]

    def declaration_around(self, token: int) -> tuple[int, syntax.Path]:
        """Returns the first token of that declaration, and its namespace."""
        declaration = self.declaration_at(token)
        return self.token(declaration.at) or 0, declaration.namespace

    def find(self, *path: str) -> tuple[Symbol, ...]:
        return Scope(self._symbols, (), ()).find(path)

    def named(self, name: str) -> tuple[Symbol, ...]:
        """Returns all symbols of this name, in any namespace."""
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

    def definition_of(self, function: Function) -> Definition | None:
        """Returns a function's definition with its true body, which the result of `Program.function` may lack."""
        if function.origin:
            return bodies.definition_of(function, self.instances)
        head = self._definitions.get(function)
        if not head or head not in self._left_out:
            return head
        whole = _with_body(head, *self._left_out[head])
        self._pieces.place(whole.body, head.body)
        return whole

    def reach_statics(self) -> None:
        """Checks what the initializers of the global statics call."""
        self._initialize(self._declared_statics, ())

    def _initialize(self, statics: Iterable[Static], callers: tuple[Function, ...]) -> None:
        for static in statics:
            self.reach(static.calls, callers)
            self.statics[static] = None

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
            if function.origin:
                with self.instances.inside(function.origin, at):
                    self._reach(function, at, callers)
            else:
                self._reach(function, at, callers)

    def _reach(self, function: Function, at: int, callers: tuple[Function, ...]) -> None:
        if not (definition := self.definition_of(function)):
            if any(each.name.startswith("vk::ext_") for each in function.attributes):
                raise beyond.refuse("inline SPIR-V", at)
            raise ShaderFault(f"{function} is declared, but never defined", at)
        checked: Checked = self.instances.reuse(definition.checked, partial(_checked, definition))
        self._define(checked.definitions)
        self._take(checked)
        callers = (*callers, function)
        self._initialize([*self._take_instances(), *checked.statics], callers)
        self.reach(checked.body.calls, callers)
        self.bodies[function] = checked.body

    def _take(self, checked: Checked | Checker) -> None:
        self._notes += checked.notes
        self.heap_uses += checked.heap_uses
        self.addressed |= checked.addressed

    def _take_instances(self) -> list[Static]:
        """Takes over what the instances that were made last have declared, and returns their statics."""
        finished, statics = self.instances.finished, []
        for checker in finished:
            statics += checker.statics
            self._take(checker)
        finished.clear()
        return statics

    def _declare(self, dialect: Dialect) -> None:
        known, packs_rows = self._symbols, False
        for declaration in self.declarations:
            for name in declaration.method_templates:
                known[name] = (*known.get(name, ()), METHOD_TEMPLATE)
            meanings = (*map(known.get, declaration.words), known.get(USING))
            kept = _kept(declaration, meanings, packs_rows, dialect)
            if kept and not kept[0].answers:  # This holds for nearly every declaration, so it has a fast path.
                declared = kept[0].result
            else:
                declared = self._check(declaration, kept, packs_rows, dialect)
                self._declared_statics += self._take_instances()
            for symbol in declared.symbols:
                known[symbol.name] = (*known.get(symbol.name, ()), symbol)
            if declared.definitions:
                self._define(declared.definitions, dialect.is_strict)
                self._note_bodies(declared.definitions)
            self.uniforms += declared.uniforms
            self._declared_statics += declared.statics
            self._take(declared)
            packs_rows = declared.scope.packs_rows
        if dialect.is_strict:
            self.instances.check_order()

    def _note_bodies(self, definitions: Iterable[Definition]) -> None:
        """Notes the symbols that each left-out body sees.

        Those are the ones that exist just after its declaration, however late it is checked.
        """
        for each in definitions:
            if body := self._pieces.bodies.get(each.body.at):
                self._left_out[each] = body, tuple(map(self._symbols.get, body.words))

    def _check(
        self, declaration: syntax.Declaration, kept: list[Kept[Checker]], packs_rows: bool, dialect: Dialect
    ) -> Checker:
        def check(visible: Symbols, inquiry: ProgramInquiry) -> Checker:
            scope = Scope(visible, declaration.namespace, declaration.namespace)
            scope.packs_rows, scope.dialect = packs_rows, dialect
            checker = Checker(scope, inquiry)
            declare(checker, declaration.statement)
            return checker

        known = self._symbols
        try:
            return self.instances.reuse(
                kept, partial(check, {word: known[word] for word in (*declaration.words, USING) if word in known})
            )
        except FirmFault:
            raise
        except ShaderFault:  # Check again with every name at hand, which makes for a better suggestion.
            check(dict(known), ProgramInquiry(self.instances))
            raise

    def _define(self, definitions: Iterable[Definition], is_strict: bool = True) -> None:
        for definition in definitions:
            self.definitions.append(definition)
            if self._definitions.setdefault(definition.function, definition) is not definition and is_strict:
                raise ShaderFault(f"{definition.own} is defined more than once", definition.own.at)


def _check_characters(code: str) -> None:
    if not code.isascii():
        for index, token in enumerate(code.split("\n")):
            if not token.isascii() and token[0] not in "\"'":
                message = "this line has a character that HLSL lacks, such as a pasted no-break space or a curly quote"
                raise ShaderFault(message, index)


@remembered
def _kept(
    declaration: syntax.Declaration, meanings: _Meanings, packs_rows: bool, dialect: Dialect
) -> list[Kept[Checker]]:
    """Returns the list in which the results of checking this declaration with these meanings are kept."""
    return []


@remembered
def _with_body(head: Definition, body: BodyText, meanings: _Meanings) -> Definition:
    visible = {word: symbols for word, symbols in zip(body.words, meanings, strict=True) if symbols}
    return Definition(head.function, head.own, tokens_of(body), head.scope.with_globals(visible))


def _checked(definition: Definition, inquiry: ProgramInquiry) -> Checked:
    count_tokens(len(definition.body.span))
    return check_body(definition, inquiry)
