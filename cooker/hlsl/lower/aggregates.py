"""Lowers conversions and initializers, which take values apart into vectors and build another type from those."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import repeat

from cooker.hlsl.lower.arithmetic import by_rows, components, matrix, operate, rows
from cooker.hlsl.lower.emitter import Emitter
from cooker.hlsl.lower.types import HANDLE, in_full, lowered, scalar_of
from cooker.hlsl.lower.values import (
    cast,
    construct,
    filled,
    joined,
    part_of,
    row_count,
    scalar_in,
    spread,
    swizzle,
)
from cooker.hlsl.tree import types as hlsl
from cooker.hlsl.tree.symbols import Field
from cooker.lowered.expressions import Constant, Expression
from cooker.lowered.types import Scalar, Struct, Vector

Piece = tuple[Expression, hlsl.Type]
"""A lowered value, and the type that it has in the user's code."""


def convert(out: Emitter, value: Expression, source: hlsl.Type, target: hlsl.Type) -> Expression:
    if source is target or isinstance(source, hlsl.Object):
        return value
    if isinstance(source, hlsl.Numeric) and isinstance(target, hlsl.Numeric):
        scalar = scalar_of(target.scalar)
        if source.shape == target.shape:
            return value if value.type == lowered(target) else by_rows(out, partial(cast, scalar), value)
        if source.is_matrix and target.is_matrix and source.size > 1:
            kept, row = rows_of(out, value, source)[: target.rows], source.scalar.vector(target.columns)
            return assemble(out, target, [(swizzle(each, range(target.columns)), row) for each in kept])
        if not row_count(value.type) and not row_count(lowered(target)):
            return spread(cast(scalar, swizzle(value, range(min(source.size, target.size)))), target.size)
    if isinstance(source, hlsl.Numeric) and source.size == 1:
        return Pieces(out, repeat((out.reusable(value), source)), by_words=True, skips_objects=True).take(target)
    return Pieces(out, iter([(value, source)]), by_words=True).take(target)


def assemble(out: Emitter, type: hlsl.Type, pieces: Sequence[Piece]) -> Expression:
    """Makes a value from the scalars of all the pieces, in order."""
    if isinstance(type, hlsl.Numeric) and not type.is_matrix and all(isinstance(v.type, Vector) for v, _ in pieces):
        return joined([cast(scalar_of(type.scalar), value) for value, _ in pieces])
    return Pieces(out, iter(pieces)).take(type)


def rows_of(out: Emitter, value: Expression, type: hlsl.Numeric) -> list[Expression]:
    """Returns the rows of a matrix, even of one that is lowered to a vector because it has one row or one column."""
    if type.rows == 1:
        return [value]
    return components(out, value) if type.columns == 1 else rows(out, value)


def read_bits(out: Emitter, word: Expression, field: Field) -> Expression:
    assert field.bits and isinstance(field.type, hlsl.Numeric)
    bits, scalar = field.bits, scalar_of(field.type.scalar)
    if scalar.kind == "int":
        at_the_top = operate(out, "<<", cast(in_full(scalar), word), scalar.bits - bits.stop)
        return cast(scalar, operate(out, ">>", at_the_top, scalar.bits - len(bits)))
    return cast(scalar, operate(out, "&", operate(out, ">>", word, bits.start), (1 << len(bits)) - 1))


def with_bits(out: Emitter, word: Expression, field: Field, value: Expression) -> Expression:
    assert field.bits
    mask = (1 << len(field.bits)) - 1 << field.bits.start
    placed = operate(out, "&", operate(out, "<<", cast(scalar_in(word), value), field.bits.start), mask)
    return operate(out, "|", operate(out, "&", word, ~mask), placed)


class Pieces:
    """A queue of values from which new values are built.

    Each piece is taken apart only as far as is needed for the type that the caller asks for.
    """

    def __init__(self, out: Emitter, pieces: Iterator[Piece], by_words: bool = False, skips_objects: bool = False):
        """A cast sets `by_words`, and so sees bit fields as the uint that holds them. Braces go field by field."""
        self._out, self._pieces, self._by_words, self._skips_objects = out, [pieces], by_words, skips_objects

    def take(self, type: hlsl.Type) -> Expression:
        if isinstance(type, hlsl.Object):
            return self._next_of(type) or filled(HANDLE, 0)
        if type.size and (whole := self._next_of(type)):
            return whole
        result = lowered(type)
        if isinstance(result, Vector):
            return self.vector(result.scalar, result.size)
        if isinstance(type, hlsl.Numeric):
            return matrix(self._out, [self.vector(scalar_of(type.scalar), type.columns) for _ in range(type.rows)])
        parts = self._words(type) if isinstance(type, hlsl.Struct) else [self.take(each) for each in type.parts()]
        if isinstance(result, Struct):
            pairs = zip(result.fields, parts, strict=True)
            parts = [self._out.precisely(part) if field.is_precise else part for field, part in pairs]
        return self._out.copy(construct(result, parts))

    def vector(self, scalar: Scalar, size: int) -> Expression:
        parts = []
        while size:
            value, type = self._next()
            if not isinstance(value.type, Vector):
                self._open(value, type)
                continue
            if (have := value.type.size) > size:
                assert isinstance(type, hlsl.Numeric)
                value = self._out.reusable(value)
                self._put_back((swizzle(value, range(size, have)), type.scalar.vector(have - size)))
                value = swizzle(value, range(size))
            parts.append(cast(scalar, value))
            size -= value.type.size
        return joined(parts)

    def _words(self, struct: hlsl.Struct) -> list[Expression]:
        if self._by_words:
            return [self.take(field.stored_type) for field in struct.words]
        words: list[Expression] = [Constant(lowered(each.stored_type), (0,)) for each in struct.words]
        for field in (each for each in struct.fields if each.name):
            value = self.take(field.type)
            words[field.word] = with_bits(self._out, words[field.word], field, value) if field.bits else value
        return words

    def _next_of(self, type: hlsl.Type) -> Expression | None:
        """Takes the next piece if it has exactly this type, and otherwise returns None."""
        if self._skips_objects and type.holds_objects:
            return None
        value, piece_type = self._next()
        while (
            piece_type != type
            and not isinstance(piece_type, hlsl.Numeric | hlsl.Object)
            and piece_type.size >= type.size
        ):
            self._open(value, piece_type)
            value, piece_type = self._next()
        if piece_type == type or (isinstance(piece_type, hlsl.Object) and isinstance(type, hlsl.Object)):
            return value
        self._put_back((value, piece_type))
        return None

    def _next(self) -> Piece:
        while not (piece := next(self._pieces[-1], None)):
            self._pieces.pop()
        return piece

    def _put_back(self, piece: Piece) -> None:
        self._pieces.append(iter([piece]))

    def _open(self, value: Expression, type: hlsl.Type) -> None:
        out = self._out
        pieces: Iterator[Piece]
        if isinstance(type, hlsl.Numeric):
            pieces = zip(rows(out, value), repeat(type.scalar.vector(type.columns)))
        elif isinstance(type, hlsl.Struct):
            pieces = self._fields(out.reusable(value), type)
        else:
            whole = out.reusable(value)
            pieces = ((part_of(whole, index), part) for index, part in enumerate(type.parts()))
        self._pieces.append(pieces)

    def _fields(self, value: Expression, struct: hlsl.Struct) -> Iterator[Piece]:
        for field in struct.words if self._by_words else (each for each in struct.fields if each.name):
            word = part_of(value, field.word)
            if not field.bits:
                yield word, field.type
            else:
                yield (word, field.stored_type) if self._by_words else (read_bits(self._out, word, field), field.type)
