"""Checks code for another compiler as far as the checker can read it, to type what it takes from descriptor heaps."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cooker.base.notes import ShaderFault
from cooker.hlsl.check.heaps import HEAPS, HeapUses
from cooker.hlsl.check.inquiry import ProgramInquiry
from cooker.hlsl.check.program import Program
from cooker.hlsl.check.scope import Scope
from cooker.hlsl.check.statements import BodyChecker
from cooker.hlsl.parse.statements import parse_body
from cooker.hlsl.tree.symbols import Function


class Reading(NamedTuple):
    """What the checker could read of one function."""

    scope: Scope
    heap_uses: HeapUses
    faults: list[ShaderFault]
    """The errors that the checker stepped over. They include the reason for each use of a heap that is missing."""


def read_heap_users(program: Program) -> Iterator[Reading]:
    """Reads each function that names a heap.

    If a template names one, this reads all functions, to find the template's instances.
    """
    reads_all = any("template" in each.words and _names_a_heap(each.words) for each in program.declarations)
    waiting = [each for each in program.definitions if reads_all or _names_a_heap(each.body.words)]
    seen = set[Function]()
    for definition in waiting:
        faults: list[ShaderFault] = []
        checker = BodyChecker(definition, ProgramInquiry(program.instances), skipped=faults)
        checker.block(parse_body(definition.body, checker.scope, is_lenient=True))
        yield Reading(definition.scope, checker.heap_uses, faults)
        instances = [each for each in checker.calls if reads_all and each.origin and each not in seen]
        seen.update(instances)
        waiting += filter(None, [*checker.definitions, *map(program.definition_of, instances)])


def _names_a_heap(words: Iterable[str]) -> bool:
    return any((word,) in HEAPS for word in words)
