"""Checks code for another compiler as far as the checker can read it, to type what it takes from descriptor heaps."""

from contextlib import suppress

from cooker.base.notes import ShaderFault
from cooker.hlsl.check.declarations import Definition
from cooker.hlsl.check.heaps import HeapUses
from cooker.hlsl.check.statements import BodyChecker
from cooker.hlsl.parse import syntax
from cooker.hlsl.parse.statements import parse_body
from cooker.hlsl.tree.nodes import Expression
from cooker.hlsl.tree.types import UINT


def heap_uses_in(definition: Definition) -> tuple[HeapUses, list[ShaderFault]]:
    """Also returns what the checker could not read, among which is the reason for each use that is missing."""
    checker = _LenientChecker(definition, is_strict=False)
    checker.block(parse_body(definition.body, checker.scope.is_type, is_lenient=True))
    uses, faults = checker.heap_uses, checker.faults
    for method in checker.definitions:
        more_uses, more_faults = heap_uses_in(method)
        uses, faults = uses | more_uses, faults + more_faults
    return uses, faults


class _LenientChecker(BodyChecker):
    """An expression that it cannot read counts as a uint, which serves as any condition, index or number."""

    def __init__(self, definition: Definition, is_strict: bool) -> None:
        self.faults: list[ShaderFault] = []
        super().__init__(definition, is_strict)

    def expression(self, found: syntax.Expression) -> Expression:
        try:
            return super().expression(found)
        except ShaderFault as fault:
            self.faults.append(fault)
            return Expression(UINT.one)

    def condition(self, found: syntax.Expression) -> Expression:
        with suppress(ShaderFault):
            return super().condition(found)
        return Expression(UINT.one)

    def statement(self, found: syntax.Statement) -> None:
        scope = self.scope
        try:
            super().statement(found)
        except ShaderFault as fault:
            self.faults.append(fault)
            self.scope = scope
