"""Rewrites descriptor heaps for another compiler, which gets them as the unbounded arrays that the checker makes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from cooker.base.notes import ShaderFault
from cooker.hlsl.check.dialect import Dialect
from cooker.hlsl.check.heaps import HEAPS, HeapArray, untold
from cooker.hlsl.check.lenient import read_heap_users
from cooker.hlsl.check.program import Program
from cooker.hlsl.check.scope import Scope
from cooker.hlsl.check.templates import spelled
from cooker.hlsl.chunks import TOKEN
from cooker.hlsl.parse.syntax import Path
from cooker.hlsl.tree.nodes import Constant
from cooker.hlsl.tree.symbols import Alias, Variable
from cooker.hlsl.tree.types import innermost
from cooker.model.compiler import Compiled
from cooker.model.options import HeapKey


class Rewritten(Struct, frozen=True):
    code: str
    origins: list[int]
    """For each token, its index in the original code."""
    arrays: dict[str, HeapKey]

    def taken_back(self, compiled: Compiled) -> Compiled:
        """Maps the tokens in a compiler's result back to the original code, and marks the arrays as heaps."""
        notes = (
            each if each.token is None else replace(each, token=self.origins[each.token]) for each in compiled.notes
        )
        resources = {
            name: replace(each, heap=self.arrays.get(name.rpartition("::")[2], each.heap))
            for name, each in compiled.facts.resources.items()
        }
        places = {subject: self.origins[token] for subject, token in compiled.places.items()}
        return Compiled(compiled.spirv, tuple(notes), replace(compiled.facts, resources=resources), places)


class _Use(NamedTuple):
    token: int
    array: HeapArray
    arguments: dict[str, str | int]
    """The argument of each parameter, if the use is in an instance of a template."""


def declare_heaps(code: str) -> Rewritten | None:
    """Returns the code with an array for each use of a heap, or None if it uses no heap.

    If the code declares a heap's name itself, that is an ordinary variable.
    """
    tokens, program = code.split("\n"), Program(code, Dialect(is_strict=False, types_heaps=True))
    if not (uses := _typed_uses(program, tokens)):
        return None
    editor = _Editor(program, tokens)
    for use in sorted(uses, key=lambda use: (bool(use.arguments), use.token)):
        if use.arguments:
            editor.in_template(use)
        else:
            editor.in_plain_code(use)
    return editor.result()


class _Editor:
    def __init__(self, program: Program, tokens: list[str]) -> None:
        self._program, self._tokens, self._taken = program, tokens, set(tokens)
        self._names: dict[tuple[HeapArray, Path], str] = {}
        self._arrays: dict[str, HeapKey] = {}
        self._inserted: dict[int, list[tuple[str, int]]] = {}
        self._selectors: dict[int, str] = {}

    def in_plain_code(self, use: _Use) -> None:
        start, namespace = self._program.declaration_around(use.token)
        self._tokens[use.token] = self._array(use, namespace, start, use.array.spelling)

    def in_template(self, use: _Use) -> None:
        """Replaces a heap in a template by a struct template with the same parameters, specialized for each instance.

        The specializations stand at the end of the code, where all types are known. DXC makes a function's instance
        only after that.
        """
        (start, namespace), end = self._program.declaration_around(use.token), len(self._tokens)
        if not (selector := self._selectors.get(use.token)):
            selector = self._selectors[use.token] = self._unique("cooker_heap")
            kinds = ", ".join("int64_t" if isinstance(each, int) else "typename" for each in use.arguments.values())
            self._insert(start, use, f"template<{kinds}> struct {selector};")
            names = (f"(int64_t){name}" if isinstance(each, int) else name for name, each in use.arguments.items())
            self._tokens[use.token] = f"{selector}<{', '.join(names)}>::open()"
        type = innermost(use.array.type)
        coherence = "globallycoherent " if "globallycoherent" in use.array.modifiers else ""
        self._insert(end, use, "".join(f"namespace {each} {{ " for each in namespace))
        array = self._array(use, namespace, end, TOKEN.findall(coherence + spelled(type)))
        self._insert(
            end,
            use,
            f"template<> struct {selector}<{', '.join(map(str, use.arguments.values()))} > {{ "
            f"static {selector} open() {{ {selector} heap; return heap; }} "
            f"{spelled(type)} operator[](uint index) {{ return {array}[index]; }} }};" + " }" * len(namespace),
        )

    def result(self) -> Rewritten:
        own = [[(word, at)] for at, word in enumerate(self._tokens)]
        pairs = [each for at, words in enumerate([*own, []]) for each in (*self._inserted.get(at, ()), *words)]
        return Rewritten("\n".join(word for word, _ in pairs), [origin for _, origin in pairs], self._arrays)

    def _array(self, use: _Use, namespace: Path, start: int, spelling: Sequence[str]) -> str:
        """Returns the name of the use's array, which it declares at `start` unless that is done already."""
        if (use.array, namespace) not in self._names:
            name = self._names[use.array, namespace] = self._unique(use.array.name)
            self._arrays[name] = use.array.heap
            self._insert(start, use, " ".join([*spelling, name, "[];"]))
        return self._names[use.array, namespace]

    def _insert(self, start: int, use: _Use, text: str) -> None:
        self._inserted.setdefault(start, []).extend((word, use.token) for word in TOKEN.findall(text))

    def _unique(self, name: str) -> str:
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        return name


def _typed_uses(program: Program, tokens: list[str]) -> list[_Use]:
    uses, faults = [(at, array, dict[str, str | int]()) for at, array in program.heap_uses], list[ShaderFault]()
    with program.reading():
        for reading in read_heap_users(program):
            uses += ((at, array, dict(_arguments(reading.scope))) for at, array in reading.heap_uses)
            faults += reading.faults
    typed = {
        (token, *arguments.values()): _Use(token, array, arguments)
        for at, array, arguments in uses
        if (token := program.token(at)) is not None
    }
    known = {use.token for use in typed.values()}
    reasons = {note.token: note.message for note in (program.placed(each.note) for each in reversed(faults))}
    for at, word in enumerate(tokens):
        is_use = (word,) in HEAPS and tokens[at - 1] not in (".", "::") and not program.named(word)
        if is_use and at not in known:
            if at in reasons:
                raise ShaderFault(reasons[at], at)
            if "template" not in program.declaration_at(at).words:  # A template may have no instance.
                raise untold(HEAPS[word,], at)
    return list(typed.values())


def _arguments(scope: Scope) -> Iterator[tuple[str, str | int]]:
    for name, (symbol,) in scope.template_arguments().items():
        if name and isinstance(symbol, Alias):
            yield name, spelled(symbol.type)
        elif name and isinstance(symbol, Variable) and isinstance(symbol.value, Constant):
            yield name, int(symbol.value.values[0])
