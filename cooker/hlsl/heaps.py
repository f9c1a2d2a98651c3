"""Descriptor heaps for another compiler, which gets them as the unbounded arrays that the checker makes of them."""

from msgspec import Struct
from msgspec.structs import replace

from cooker.base.notes import ShaderFault
from cooker.hlsl.check.dialect import Dialect
from cooker.hlsl.check.heaps import HEAPS, HeapArray, untold
from cooker.hlsl.check.lenient import heap_uses_in
from cooker.hlsl.check.program import Program
from cooker.model.compiler import Compiled
from cooker.model.options import HeapKey


class Rewritten(Struct, frozen=True):
    code: str
    origins: list[int]
    """For each token, its index in the code as it was."""
    arrays: dict[str, HeapKey]

    def taken_back(self, compiled: Compiled) -> Compiled:
        """Restores the places of the code as it was, and marks the arrays as heaps."""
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
    """Returns None if the code uses no heap. One that it declares itself is an ordinary variable."""
    tokens, program = code.split("\n"), Program(code, Dialect(is_strict=False, types_heaps=True))
    if not (uses := _typed_uses(program, tokens)):
        return None
    taken, names = set(tokens), dict[tuple[HeapArray, tuple[str, ...]], str]()
    arrays: dict[str, HeapKey] = {}
    inserted: dict[int, list[tuple[str, int]]] = {}
    for at, array in sorted(uses.items()):
        start, namespace = program.declaration_around(at)
        if (array, namespace) not in names:
            name = array.name
            while name in taken or name in arrays:
                name += "_"
            names[array, namespace], arrays[name] = name, array.heap
            inserted.setdefault(start, []).extend((word, at) for word in (*array.spelling, name, "[", "]", ";"))
        tokens[at] = names[array, namespace]
    pairs = [each for at, word in enumerate(tokens) for each in (*inserted.get(at, ()), (word, at))]
    return Rewritten("\n".join(word for word, _ in pairs), [origin for _, origin in pairs], arrays)


def _typed_uses(program: Program, tokens: list[str]) -> dict[int, HeapArray]:
    """Returns the array for each mention of a heap, by the index of its token."""
    uses, faults = dict(program.heap_uses), list[ShaderFault]()
    with program.reading():
        for definition in program.definitions:
            if any((word,) in HEAPS for word in definition.body.words):
                more_uses, more_faults = heap_uses_in(definition)
                uses, faults = uses | more_uses, faults + more_faults
    typed = {token: array for at, array in uses.items() if (token := program.token(at)) is not None}
    reasons = {note.token: note.message for note in (program.placed(each.note) for each in reversed(faults))}
    for at, word in enumerate(tokens):
        is_use = (word,) in HEAPS and tokens[at - 1] not in (".", "::") and not program.named(word)
        if is_use and at not in typed:
            raise ShaderFault(reasons[at], at) if at in reasons else untold(HEAPS[word,], at)
    return typed
