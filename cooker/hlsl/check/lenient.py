"""Checks code for another compiler as far as the checker can read it, to type what it takes from descriptor heaps."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from cooker.base.notes import ShaderFault
from cooker.hlsl.check.declarations import Definition
from cooker.hlsl.check.heaps import HEAPS, HeapUses
from cooker.hlsl.check.inquiry import Inquiry
from cooker.hlsl.check.program import Program
from cooker.hlsl.check.scope import Scope
from cooker.hlsl.check.statements import BodyChecker
from cooker.hlsl.parse import syntax
from cooker.hlsl.parse.statements import parse_body
from cooker.hlsl.tree.nodes import Expression
from cooker.hlsl.tree.symbols import Function
from cooker.hlsl.tree.types import UINT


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
        checker = _LenientChecker(definition, Inquiry(program.instances))
        checker.block(parse_body(definition.body, checker.scope, is_lenient=True))
        yield Reading(definition.scope, checker.heap_uses, checker.faults)
        instances = [each for each in checker.calls if reads_all and each.origin and each not in seen]
        seen.update(instances)
        waiting += filter(None, [*checker.definitions, *map(program.definition_of, instances)])


def _names_a_heap(words: Iterable[str]) -> bool:
    return any((word,) in HEAPS for word in words)


class _LenientChecker(BodyChecker):
    """An expression that it cannot read counts as a uint, which serves as any condition, index or number."""

    def __init__(self, definition: Definition, inquiry: Inquiry) -> None:
        self.faults: list[ShaderFault] = []
        super().__init__(definition, inquiry)

    def expression(self, node: syntax.Expression) -> Expression:
        try:
            return super().expression(node)
        except ShaderFault as fault:
            self.faults.append(fault)
            return Expression(UINT.one)

    def condition(self, node: syntax.Expression) -> Expression:
        with suppress(ShaderFault):
            return super().condition(node)
        return Expression(UINT.one)

    def statement(self, statement: syntax.Statement) -> None:
        scope = self.scope
        try:
            super().statement(statement)
        except ShaderFault as fault:
            self.faults.append(fault)
            self.scope = scope
