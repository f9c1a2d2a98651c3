"""What can be read and written. The subset writes only to a variable, a texel, or a plain part of a variable."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial

from cooker.hlsl.lower.aggregates import Aggregates, part_of
from cooker.hlsl.lower.arithmetic import joined
from cooker.hlsl.lower.emitter import root
from cooker.hlsl.lower.subset import holds, plain
from cooker.hlsl.tree import nodes
from cooker.hlsl.tree.nodes import Expression
from cooker.hlsl.tree.symbols import Field
from cooker.hlsl.tree.types import BOOL, Array, Numeric, Struct, Type

Step = Callable[[Expression], Expression]
"""From a lowered value to a part of it."""


class Place(ABC):
    def __init__(self, out: Aggregates) -> None:
        self.out = out

    @abstractmethod
    def load(self) -> Expression: ...

    @abstractmethod
    def store(self, value: Expression) -> None: ...

    def part(self, step: Step) -> "Place":
        return Inside(self, step)

    def visit(self, action: Callable[[Expression], None]) -> None:
        """Hands on the place itself, for an atomic operation or a buffer's method."""
        raise NotImplementedError


class Direct(Place):
    def __init__(self, out: Aggregates, expression: Expression) -> None:
        super().__init__(out)
        self.expression = expression

    def load(self) -> Expression:
        """A computed component is taken from the vector's value. An index into a variable would keep it in memory."""
        found = self.expression
        if isinstance(found, nodes.Index) and isinstance(found.base.type, Numeric) and not found.base.type.is_matrix:
            variable = root(found)
            if variable and variable.storage in ("local", "static"):
                return nodes.Intrinsic(found.type, "component", [found.base, found.index])
        if not _has_bools_in_a_buffer(found):
            return found
        _copy(self.out, value := self.out.temporary(found.type), found)
        return value

    def store(self, value: Expression) -> None:
        _copy(self.out, self.expression, self.out.reusable(value) if _has_bools_in_a_buffer(self.expression) else value)

    def part(self, step: Step) -> Place:
        found = step(self.expression)
        if isinstance(found, nodes.Index) and isinstance(found.base, nodes.Swizzle):
            return Inside(self, step)
        return Direct(self.out, found)

    def visit(self, action: Callable[[Expression], None]) -> None:
        action(self.expression)


class Inside(Place):
    """A part of something that can only be written whole."""

    def __init__(self, whole: Place, step: Step) -> None:
        super().__init__(whole.out)
        self._whole, self._step = whole, step

    def load(self) -> Expression:
        return self._step(self._whole.load())

    def store(self, value: Expression) -> None:
        old = self._whole.load()
        changed = self.out.temporary(old.type, old)
        self.out.store(self._step(changed), value)
        self._whole.store(changed)


class Texel(Place):
    def __init__(self, out: Aggregates, texel: nodes.Index, element: Type) -> None:
        super().__init__(out)
        self._texel, self._element = texel, element

    def load(self) -> Expression:
        return self.out.convert(self._texel, self._texel.type, self._element)

    def store(self, value: Expression) -> None:
        texel = self.out.reusable(self.out.convert(value, self._element, self._texel.type))
        self.out.act(nodes.Assign(texel.type, self._texel, texel))

    def part(self, step: Step) -> Place:
        return self if plain(self._element) is self._texel.type and self._element.size == 1 else Inside(self, step)

    def visit(self, action: Callable[[Expression], None]) -> None:
        action(self._texel)


class Scattered(Place):
    """A swizzle of a matrix."""

    def __init__(self, out: Aggregates, scalars: list[Place]) -> None:
        super().__init__(out)
        self._scalars = scalars

    def load(self) -> Expression:
        return joined([each.load() for each in self._scalars])

    def store(self, value: Expression) -> None:
        for place, scalar in zip(self._scalars, self.out.components(self.out.copy(value)), strict=True):
            place.store(scalar)


class Bits(Place):
    def __init__(self, word: Place, field: Field) -> None:
        super().__init__(word.out)
        self._word, self._field = word, field

    def load(self) -> Expression:
        return self.out.read_bits(self._word.load(), self._field)

    def store(self, value: Expression) -> None:
        self._word.store(self.out.with_bits(self._word.load(), self._field, value))


class Base(Place):
    """The members that a struct inherits."""

    def __init__(self, whole: Place, derived: Type, base: Struct) -> None:
        super().__init__(whole.out)
        self._whole, self._derived, self._base = whole, derived, base

    def load(self) -> Expression:
        return self.out.convert(self._whole.load(), self._derived, self._base)

    def store(self, value: Expression) -> None:
        value = self.out.copy(value)
        for index in range(len(self._base.words)):
            self._whole.part(partial(part_of, index=index)).store(part_of(value, index))

    def part(self, step: Step) -> Place:
        return self._whole.part(step)  # they have the same indices there


Option = tuple[Expression | None, Expression | None, Expression]
"""The condition for a buffer, the statement that picks it from its array, and the place in it."""


class InBuffers(Place):
    """In one of several buffers. The optimizer keeps only the right one, if it can tell which that is."""

    def __init__(self, out: Aggregates, options: list[Option], sample: Expression) -> None:
        """`sample` is the place in a buffer of the right type, for when there are no options."""
        super().__init__(out)
        self._options, self._sample = options, sample

    def load(self) -> Expression:
        value = self.out.temporary(self._sample.type)
        self.visit(lambda place: _copy(self.out, value, place))
        return value

    def store(self, value: Expression) -> None:
        value = self.out.reusable(value)
        self.visit(lambda place: _copy(self.out, place, value))

    def part(self, step: Step) -> Place:
        sample = step(self._sample)
        if isinstance(sample, nodes.Index) and isinstance(sample.base, nodes.Swizzle):
            return Inside(self, step)
        return InBuffers(self.out, [(condition, pick, step(place)) for condition, pick, place in self._options], sample)

    def visit(self, action: Callable[[Expression], None]) -> None:
        def emit(pick: Expression | None, place: Expression) -> None:
            if pick:
                self.out.block.append(nodes.Evaluate(self.out.at, pick))
            action(place)

        self.out.choose([(condition, partial(emit, pick, place)) for condition, pick, place in self._options])


def _has_bools_in_a_buffer(place: Expression) -> bool:
    """Of a struct or an array. A bool is a uint there, and glslang converts only scalars and vectors rightly."""
    variable = root(place) if isinstance(place.type, Struct | Array) else None
    return bool(
        variable and variable.storage in ("uniform", "resource") and holds(place.type, lambda each: each is BOOL)
    )


def _copy(out: Aggregates, target: Expression, source: Expression) -> None:
    if not _has_bools_in_a_buffer(target) and not _has_bools_in_a_buffer(source):
        out.store(target, source)
        return
    for index, _ in enumerate(target.type.parts()):
        _copy(out, part_of(target, index), part_of(source, index))


class OutArgument:
    """An argument that is written."""

    def __init__(self, place: Place, output: nodes.Output) -> None:
        self.place, self.output = place, output

    def read(self) -> Expression:
        return self.place.out.convert(self.place.load(), self.output.target.type, self.output.type)

    def write(self, value: Expression) -> None:
        self.place.store(self.place.out.convert(value, self.output.type, self.output.target.type))
