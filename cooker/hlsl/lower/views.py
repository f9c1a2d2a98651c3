"""Defines places that look like one value to the source, though their parts lie elsewhere or in another form."""

from collections.abc import Callable, Sequence
from functools import partial

from cooker.hlsl.lower.emitter import Emitter
from cooker.hlsl.lower.places import Inside, Place, Step
from cooker.hlsl.lower.storage import Storage
from cooker.hlsl.lower.types import lowered, scalar_of
from cooker.hlsl.lower.values import cast, construct, element, part_of, reinterpret
from cooker.hlsl.tree import types as hlsl
from cooker.lowered.expressions import Constant, Expression, Index, Local, Member, Swizzle, Texel
from cooker.lowered.statements import Break, Case, Switch
from cooker.lowered.types import FLOAT, INT, UINT, Array, Matrix, Scalar, Struct, Type, Vector

Position = int | Expression


class Composite(Place):
    """A place whose members, elements, rows or components are each a place of their own."""

    def __init__(
        self,
        out: Emitter,
        type: Type,
        part_at: Callable[[int], Place],
        computed: Callable[[Expression], Place] | None = None,
    ) -> None:
        """`computed` gives the part at an index that only the running shader knows.

        If it is None, the code branches.
        """
        super().__init__(out)
        self._type, self._part_at, self._computed = type, part_at, computed

    def load(self) -> Expression:
        value = construct(self._type, [each.load() for each in self._parts()])
        return value if isinstance(self._type, Vector) else self.out.copy(value)

    def store(self, value: Expression) -> None:
        value = self.out.copy(value)
        for index, place in enumerate(self._parts()):
            place.store(part_of(value, index))

    def part(self, step: Step) -> Place:
        whole = Local(self._type)
        part = step(whole)
        if isinstance(part, Member):
            return self._part_at(part.index)
        if isinstance(part, Swizzle):
            return scattered(self.out, part.type, [self._part_at(each) for each in part.components])
        if not isinstance(part, Index):
            return self if part is whole else Inside(self, step)
        if isinstance(part.index, Constant) and 0 <= part.index.values[0] < _count(self._type):
            return self._part_at(int(part.index.values[0]))
        return self._computed(part.index) if self._computed else Picked(self.out, part.index, self._parts())

    def _parts(self) -> list[Place]:
        return [self._part_at(index) for index in range(_count(self._type))]


def scattered(out: Emitter, vector: Type, scalars: Sequence[Place]) -> Place:
    return Composite(out, vector, scalars.__getitem__) if len(scalars) > 1 else scalars[0]


def indexable(out: Emitter, type: Type, part_at: Callable[[Position], Place]) -> Place:
    """Returns an array, a matrix or a vector whose parts can be found from any index."""
    return part_at(0) if isinstance(type, Vector) and type.size == 1 else Composite(out, type, part_at, part_at)


class Picked(Place):
    """One of several places, chosen by an index that the shader computes."""

    def __init__(self, out: Emitter, index: Expression, options: list[Place]) -> None:
        super().__init__(out)
        self._index, self._options = out.copy(cast(INT, index)), options

    def load(self) -> Expression:
        result = self.out.temporary((first := self._options[0].load()).type, first)
        self._branch(lambda each: self.out.store(result, each.load()))
        return result

    def store(self, value: Expression) -> None:
        value = self.out.copy(value)
        self._branch(lambda each: each.store(value))

    def part(self, step: Step) -> Place:
        return Picked(self.out, self._index, [each.part(step) for each in self._options])

    def _branch(self, action: Callable[[Place], None]) -> None:
        out, cases = self.out, []
        for number, option in enumerate(self._options):
            with out.nested() as body:
                action(option)
            cases.append(Case(number, [*body, Break(out.at)]))
        out.block.append(Switch(out.at, self._index, cases))


class Converted(Place):
    """A scalar or a vector that is stored as another scalar type. A float that is stored as a uint keeps its bits."""

    def __init__(self, stored: Place, seen_as: Scalar, stored_as: Scalar) -> None:
        super().__init__(stored.out)
        self._stored, self._seen_as, self._stored_as = stored, seen_as, stored_as
        self._keeps_bits = seen_as.is_float and stored_as is UINT

    def load(self) -> Expression:
        value = self._stored.load()
        return cast(self._seen_as, reinterpret(FLOAT, value) if self._keeps_bits else value)

    def store(self, value: Expression) -> None:
        self._stored.store(reinterpret(UINT, cast(FLOAT, value)) if self._keeps_bits else cast(self._stored_as, value))

    def part(self, step: Step) -> Place:
        return Converted(self._stored.part(step), self._seen_as, self._stored_as)

    def visit(self, action: Callable[[Expression | Texel], None]) -> None:
        self._stored.visit(action)


def restored(stored: Place, type: hlsl.Type, storage: Storage) -> Place:
    """Returns a place in a buffer or in groupshared memory as the source sees it."""
    if not storage.differs(type):
        return stored
    if isinstance(type, hlsl.Struct):
        words = type.words
        return Composite(
            stored.out,
            lowered(type),
            lambda at: restored(stored.part(partial(part_of, index=at)), words[at].stored_type, storage.of(words[at])),
        )
    if isinstance(type, hlsl.Array):
        inner = type.element
        return indexable(stored.out, lowered(type), lambda at: restored(_element(stored, at), inner, storage))
    assert isinstance(type, hlsl.Numeric)
    if not type.is_matrix:
        return Converted(stored, scalar_of(type.scalar), UINT)
    vectors = type.rows if storage.by_rows else type.columns

    def cell(row: Position, column: Position) -> Place:
        vector, component = (row, column) if storage.by_rows else (column, row)
        return _element(_element(stored, vector) if vectors > 1 else stored, component)

    return of_cells(stored.out, type, cell)


def of_cells(out: Emitter, matrix: hlsl.Numeric, cell: Callable[[Position, Position], Place]) -> Place:
    """Returns a matrix whose scalars are found by their rows and columns."""
    type = lowered(matrix)
    if isinstance(type, Vector):
        return indexable(out, type, lambda at: cell(0, at) if matrix.rows == 1 else cell(at, 0))
    row = scalar_of(matrix.scalar).vector(matrix.columns)
    return indexable(out, type, lambda at: indexable(out, row, partial(cell, at)))


def _element(whole: Place, position: Position) -> Place:
    return whole.part(partial(element, position=position))


def _count(type: Type) -> int:
    if isinstance(type, Struct):
        return len(type.fields)
    return type.length if isinstance(type, Array) else type.rows if isinstance(type, Matrix) else type.size
