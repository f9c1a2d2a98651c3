"""Lowers accesses through buffer addresses. The code works out the address of each scalar or vector that it needs."""

import math
from typing import NamedTuple

from cooker.hlsl.lower import context
from cooker.hlsl.lower.arithmetic import operate
from cooker.hlsl.lower.emitter import Emitter
from cooker.hlsl.lower.evaluator import Evaluator
from cooker.hlsl.lower.places import Direct, Place, Step
from cooker.hlsl.lower.strides import laid_out
from cooker.hlsl.lower.types import in_full, lowered, scalar_of
from cooker.hlsl.lower.values import cast
from cooker.hlsl.lower.views import Composite, Converted, Position, indexable, of_cells
from cooker.hlsl.tree import nodes
from cooker.hlsl.tree import types as hlsl
from cooker.lowered.expressions import AtAddress, Expression
from cooker.lowered.types import BOOL, UINT, Scalar, Vector
from cooker.spirv.packing import Field


class _Address(NamedTuple):
    out: Emitter
    base: Expression
    alignment: int
    """The alignment of `base`, in bytes."""
    offset: int = 0

    def plus(self, count: Position, stride: int = 1) -> "_Address":
        if isinstance(count, int):
            return self._replace(offset=self.offset + count * stride)
        step = operate(self.out, "*", cast(Scalar.UINT64, count), stride)
        return self._replace(base=operate(self.out, "+", self.base, step), alignment=math.gcd(self.alignment, stride))

    def holding(self, type: Vector) -> Place:
        stored = UINT if type.scalar is BOOL else in_full(type.scalar)
        address = operate(self.out, "+", self.base, self.offset) if self.offset else self.base
        alignment = max(math.gcd(self.alignment, self.offset), stored.bits // 8)
        place = _Numbers(self, AtAddress(stored.vector(type.size), address, alignment))
        return place if stored is type.scalar else Converted(place, type.scalar, stored)


class _Numbers(Direct):
    """A scalar or a vector at an address.

    Each component of a vector has an address of its own, so that a store to one leaves the others alone.
    """

    def __init__(self, address: _Address, whole: AtAddress) -> None:
        super().__init__(address.out, whole)
        self._address = address

    def part(self, step: Step) -> Place:
        type = self.expression.type
        assert isinstance(type, Vector)
        if type.size == 1:
            return super().part(step)
        width = type.scalar.bits // 8
        return indexable(self.out, type, lambda at: self._address.plus(at, width).holding(type.scalar.one)).part(step)


def at_address(evaluator: Evaluator, dereference: nodes.Dereference, address: Expression) -> Place:
    layout, _ = laid_out(dereference.type, dereference.by_rows, evaluator.ask(context.structured_rules))
    start = _Address(evaluator.out, evaluator.out.copy(address), dereference.alignment or 1)
    return _place(start, dereference.type, layout)


def _place(address: _Address, type: hlsl.Type, layout: Field) -> Place:
    out, plain = address.out, lowered(type)
    if isinstance(type, hlsl.Struct):
        words, members = type.words, layout.members
        return Composite(
            out, plain, lambda at: _place(address.plus(members[at].offset), words[at].stored_type, members[at])
        )
    if isinstance(type, hlsl.Array):
        inner, element = type.element, layout.element
        assert element
        return indexable(out, plain, lambda at: _place(address.plus(at, layout.stride), inner, element))
    assert isinstance(type, hlsl.Numeric)
    scalar = scalar_of(type.scalar)
    if not type.is_matrix:
        return address.holding(scalar.vector(type.size))
    by_rows = layout.odd_matrix.row_major if layout.odd_matrix else layout.row_major

    def cell(row: Position, column: Position) -> Place:
        vector, component = (row, column) if by_rows else (column, row)
        return address.plus(vector, layout.stride).plus(component, scalar.bits // 8).holding(scalar.one)

    return of_cells(out, type, cell)
