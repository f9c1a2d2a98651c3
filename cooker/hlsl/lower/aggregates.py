"""Conversions and initializers: takes values apart into vectors, and puts another type together from those."""

from collections.abc import Iterator, Sequence
from itertools import repeat

from cooker.hlsl.lower.arithmetic import Arithmetic, cast, element, is_wide_integer, joined, row_count, spread, swizzle
from cooker.hlsl.lower.subset import HANDLE, plain, plain_scalar
from cooker.hlsl.tree import build, nodes
from cooker.hlsl.tree.nodes import Constant, Expression
from cooker.hlsl.tree.symbols import Field
from cooker.hlsl.tree.types import INT, UINT, Array, Numeric, Object, Scalar, Struct, Type

Piece = tuple[Expression, Type]
"""A lowered value, and the type that it has in the user's code."""


class Aggregates(Arithmetic):
    def constant(self, constant: Constant) -> Expression:
        type = constant.type
        if isinstance(type, Numeric) and type.scalar.is_literal:
            return build.construct(plain(type), [constant])
        if isinstance(type, Numeric) or not (type.holds_objects or _needs_assembly(plain(type))):
            return Constant(plain(type), constant.values)
        pairs = zip(type.scalars(), constant.values, strict=True)
        pieces = [(Constant(plain(scalar.one), (value,)), scalar.one) for scalar, value in pairs if scalar]
        return Stream(self, iter(pieces), skips_objects=True).take(type)

    def convert(self, value: Expression, source: Type, target: Type) -> Expression:
        if source is target or isinstance(source, Object):
            return value
        if isinstance(source, Numeric) and isinstance(target, Numeric):
            scalar = plain_scalar(target.scalar)
            if source.shape == target.shape:
                return value if plain(source) == plain(target) else self.by_rows(lambda row: cast(scalar, row), value)
            if source.is_matrix and target.is_matrix and source.size > 1:
                if (
                    isinstance(lowered := plain(target), Numeric)
                    and lowered.is_matrix
                    and value.type is scalar.of(source.shape)
                ):
                    return build.convert(lowered, value)
                rows = self.rows_of(value, source)[: target.rows]
                pieces = [
                    (swizzle(row, list(range(target.columns))), source.scalar.vector(target.columns)) for row in rows
                ]
                return self.construct(target, pieces)
            if not row_count(value.type) and not row_count(plain(target)):
                kept = range(target.size) if source.size > 1 else [0]
                vector = cast(scalar, swizzle(value, list(kept)))
                return vector if source.size > 1 else spread(vector, target.size)
        if isinstance(source, Numeric) and source.size == 1:
            return Stream(self, repeat((self.reusable(value), source)), by_words=True, skips_objects=True).take(target)
        return Stream(self, iter([(value, source)]), by_words=True).take(target)

    def construct(self, type: Type, pieces: Sequence[Piece]) -> Expression:
        if isinstance(type, Numeric) and not type.is_matrix and all(_is_vector(value.type) for value, _ in pieces):
            return joined([cast(plain_scalar(type.scalar), value) for value, _ in pieces])
        return Stream(self, iter(pieces)).take(type)

    def rows_of(self, value: Expression, type: Numeric) -> list[Expression]:
        """Also of a matrix that has one row or one column, and is lowered to a vector."""
        if type.rows == 1:
            return [value]
        return self.components(value) if type.columns == 1 else self.rows(value)

    def read_bits(self, word: Expression, field: Field) -> Expression:
        assert field.bits and isinstance(field.type, Numeric)
        bits, scalar = field.bits, plain_scalar(field.type.scalar)
        if scalar is INT:
            return self.binary(">>", self.binary("<<", cast(INT, word), 32 - bits.stop), 32 - len(bits))
        return cast(scalar, self.binary("&", self.binary(">>", word, bits.start), (1 << len(bits)) - 1))

    def with_bits(self, word: Expression, field: Field, value: Expression) -> Expression:
        assert field.bits
        mask = (1 << len(field.bits)) - 1 << field.bits.start
        placed = self.binary("&", self.binary("<<", cast(UINT, value), field.bits.start), mask)
        return self.binary("|", self.binary("&", word, ~mask), placed)


class Stream:
    """Pieces in a row. Each is taken apart only as far as what is asked for needs."""

    def __init__(self, out: Aggregates, pieces: Iterator[Piece], by_words: bool = False, skips_objects: bool = False):
        """A cast goes `by_words`, and sees the word of bit fields as one uint. Braces go by the fields."""
        self._out, self._pieces, self._by_words, self._skips_objects = out, [pieces], by_words, skips_objects

    def take(self, type: Type) -> Expression:
        if isinstance(type, Object):
            return self._next_of(type) or build.constant(HANDLE, 0)
        if whole := self._next_of(type) if type.size else None:
            return whole
        if isinstance(type, Numeric):
            lowered, scalar = plain(type), plain_scalar(type.scalar)
            if isinstance(lowered, Numeric) and not lowered.is_matrix:
                return self.vector(scalar, type.size)
            return self._out.matrix([self.vector(scalar, type.columns) for _ in range(type.rows)])
        parts = self._words(type) if isinstance(type, Struct) else [self._part(each) for each in type.parts()]
        return self._assemble(plain(type), parts)

    def vector(self, scalar: Scalar, size: int) -> Expression:
        parts = []
        while size:
            value, type = self._next()
            if not isinstance(value.type, Numeric) or value.type.is_matrix:
                self._open(value, type)
                continue
            if (have := value.type.size) > size:
                rest, value = value.type.scalar.vector(have - size), self._out.reusable(value)
                self._put_back((swizzle(value, list(range(size, have))), rest))
                value = swizzle(value, list(range(size)))
            parts.append(cast(scalar, value))
            size -= value.type.size
        return joined(parts)

    def _part(self, type: Type) -> Expression | None:
        is_unset = self._skips_objects and isinstance(type, Object) and not type.is_buffer
        return None if is_unset else self.take(type)

    def _words(self, struct: Struct) -> list[Expression | None]:
        if self._by_words:
            return [self._part(UINT.one if field.bits else field.type) for field in struct.words]
        words: list[Expression | None] = [build.constant(UINT.one, 0)] * len(struct.words)
        for field in (each for each in struct.fields if each.name):
            word, value = words[field.word], self._part(field.type)
            words[field.word] = self._out.with_bits(word, field, value) if field.bits and word and value else value
        return words

    def _assemble(self, type: Type, parts: list[Expression | None]) -> Expression:
        """Always in a variable, unless it is constant."""
        given = [part for part in parts if part]
        if given and not type.holds_objects and not _is_lone_array(type):
            whole = nodes.Construct(type, given) if _needs_assembly(type) else build.construct(type, given)
            return self._out.copy(whole)
        result = self._out.temporary(type)
        for index, part in enumerate(parts):
            if part:
                self._out.store(part_of(result, index), part)
        return result

    def _next_of(self, type: Type) -> Expression | None:
        """The next piece, if it is of this very type."""
        if self._skips_objects and type.holds_objects:
            return None
        value, found = self._next()
        while found != type and not isinstance(found, Numeric | Object) and found.size >= type.size:
            self._open(value, found)
            value, found = self._next()
        if found == type or (isinstance(found, Object) and isinstance(type, Object)):
            return value
        self._put_back((value, found))
        return None

    def _next(self) -> Piece:
        while not (piece := next(self._pieces[-1], None)):
            self._pieces.pop()
        return piece

    def _put_back(self, piece: Piece) -> None:
        self._pieces.append(iter([piece]))

    def _open(self, value: Expression, type: Type) -> None:
        out = self._out
        pieces: Iterator[Piece]
        if isinstance(type, Numeric):
            pieces = zip(out.rows(value), repeat(type.scalar.vector(type.columns)))
        elif isinstance(type, Struct):
            pieces = self._fields(out.reusable(value), type)
        else:
            whole = out.reusable(value)
            pieces = ((part_of(whole, index), part) for index, part in enumerate(type.parts()))
        self._pieces.append(pieces)

    def _fields(self, value: Expression, struct: Struct) -> Iterator[Piece]:
        for field in struct.words if self._by_words else (each for each in struct.fields if each.name):
            word = part_of(value, field.word)
            if not field.bits:
                yield word, field.type
            else:
                yield (word, UINT.one) if self._by_words else (self._out.read_bits(word, field), field.type)


def part_of(whole: Expression, index: int) -> Expression:
    """Of a lowered struct or array."""
    return build.member(whole, whole.type.words[index]) if isinstance(whole.type, Struct) else element(whole, index)


def _is_vector(type: Type) -> bool:
    return isinstance(type, Numeric) and not type.is_matrix


def _is_lone_array(type: Type) -> bool:
    """Such as `[1][2]`. glslang takes its list for a cast of the inner array, and loses elements."""
    return isinstance(type, Array) and type.length == 1 and isinstance(type.element, Array)


def _needs_assembly(type: Type) -> bool:
    """Whether glslang cannot take a constant of this lowered type as one list."""
    if isinstance(type, Numeric):
        return is_wide_integer(type)
    parts = [type.element] if isinstance(type, Array) else type.parts()
    return _is_lone_array(type) or any(map(_needs_assembly, parts))
