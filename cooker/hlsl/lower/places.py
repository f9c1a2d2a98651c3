"""Defines places, which are the things that the source can read and write.

The lowered form can write only to a texel, a variable, or a plain part of a variable.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial

from cooker.base.notes import ShaderFault
from cooker.hlsl.lower.aggregates import convert, read_bits, with_bits
from cooker.hlsl.lower.descriptors import Choice, Descriptor
from cooker.hlsl.lower.emitter import Emitter
from cooker.hlsl.lower.texels import from_texel, to_texel
from cooker.hlsl.lower.types import lowered
from cooker.hlsl.lower.values import part_of, root, swizzle
from cooker.hlsl.tree import nodes
from cooker.hlsl.tree import types as hlsl
from cooker.hlsl.tree.symbols import Field
from cooker.lowered.expressions import (
    Apply,
    Contents,
    Expression,
    Fetch,
    Global,
    Index,
    Local,
    Port,
    Space,
    Swizzle,
    Texel,
)
from cooker.lowered.operations import Function
from cooker.lowered.statements import StoreTexel
from cooker.lowered.types import BOOL, Array, Struct, Vector, parts, scalars_in

ATOMIC_PLACES = "works on groupshared memory, an element of an RW buffer, or a texel that is one integer"

Step = Callable[[Expression], Expression]
"""Leads from a lowered value to a part of it."""


class Place(ABC):
    def __init__(self, out: Emitter) -> None:
        self.out = out

    @abstractmethod
    def load(self) -> Expression: ...

    @abstractmethod
    def store(self, value: Expression) -> None: ...

    def part(self, step: Step) -> "Place":
        return Inside(self, step)

    def visit(self, action: Callable[[Expression | Texel], None]) -> None:
        """Emits an atomic operation on this place."""
        raise ShaderFault(f"an atomic operation {ATOMIC_PLACES}", self.out.at)


class Direct(Place):
    def __init__(self, out: Emitter, expression: Expression) -> None:
        super().__init__(out)
        self.expression = expression

    def load(self) -> Expression:
        expression = self.expression
        if isinstance(expression, Index) and isinstance(expression.base.type, Vector) and not _is_in_memory(expression):
            return Apply(expression.type, Function.COMPONENT, [expression.base, expression.index])
        if not _goes_by_parts(expression):
            return expression
        _copy(self.out, value := self.out.temporary(expression.type), expression)
        return value

    def store(self, value: Expression) -> None:
        _copy(self.out, self.expression, self.out.reusable(value) if _goes_by_parts(self.expression) else value)

    def part(self, step: Step) -> Place:
        part = step(self.expression)
        return Inside(self, step) if _indexes_a_swizzle(part) else Direct(self.out, part)

    def visit(self, action: Callable[[Expression | Texel], None]) -> None:
        action(self.expression)


class Inside(Place):
    """A part of something that can only be written whole."""

    def __init__(self, whole: Place, step: Step) -> None:
        super().__init__(whole.out)
        self._whole, self._step = whole, step

    def load(self) -> Expression:
        return Direct(self.out, self._step(self._whole.load())).load()

    def store(self, value: Expression) -> None:
        old = self._whole.load()
        changed = self.out.temporary(old.type, old)
        self.out.store(self._step(changed), value)
        self._whole.store(changed)


class InImage(Place):
    def __init__(self, out: Emitter, image: Choice, coordinates: Expression, element: hlsl.Type) -> None:
        super().__init__(out)
        self._image, self._coordinates, self._element = image, coordinates, element

    def load(self) -> Expression:
        def read(descriptor: Descriptor) -> Expression:
            texel = self._texel(descriptor)
            return from_texel(self.out, Fetch(texel.image.resource.scalar.vector(4), texel), self._element)

        return self._image.read(read)

    def store(self, value: Expression) -> None:
        out, value = self.out, self.out.reusable(value)

        def write(descriptor: Descriptor) -> None:
            texel = self._texel(descriptor)
            out.act(StoreTexel(out.at, texel, to_texel(out, value, self._element, texel.image.resource.scalar)))

        self._image.visit(write)

    def part(self, step: Step) -> Place:
        whole = Local(lowered(self._element))
        return self if step(whole) is whole else Inside(self, step)

    def visit(self, action: Callable[[Expression | Texel], None]) -> None:
        self._image.visit(lambda descriptor: action(self._texel(descriptor)))

    def _texel(self, descriptor: Descriptor) -> Texel:
        image, size = descriptor.image(), self._coordinates.type.size
        if not image.resource.is_multisampled:
            return Texel(image, self._coordinates)
        return Texel(image, swizzle(self._coordinates, range(size - 1)), swizzle(self._coordinates, [size - 1]))


class InBuffers(Place):
    """A place in one of several buffers."""

    def __init__(self, out: Emitter, buffer: Choice, locate: Callable[[Descriptor], Place]) -> None:
        super().__init__(out)
        self._buffer, self._locate = buffer, locate

    def load(self) -> Expression:
        return self._buffer.read(lambda each: self._locate(each).load())

    def store(self, value: Expression) -> None:
        value = self.out.reusable(value)
        self._buffer.visit(lambda each: self._locate(each).store(value))

    def part(self, step: Step) -> Place:
        return InBuffers(self.out, self._buffer, lambda each: self._locate(each).part(step))

    def visit(self, action: Callable[[Expression | Texel], None]) -> None:
        self._buffer.visit(lambda each: self._locate(each).visit(action))


def in_buffer(out: Emitter, buffer: Choice, locate: Callable[[Descriptor], Place]) -> Place:
    return locate(buffer.only) if buffer.only else InBuffers(out, buffer, locate)


class Bits(Place):
    def __init__(self, word: Place, field: Field) -> None:
        super().__init__(word.out)
        self._word, self._field = word, field

    def load(self) -> Expression:
        return read_bits(self.out, self._word.load(), self._field)

    def store(self, value: Expression) -> None:
        self._word.store(with_bits(self.out, self._word.load(), self._field, value))


class Base(Place):
    """The part of a struct that it inherits from its base."""

    def __init__(self, whole: Place, derived: hlsl.Type, base: hlsl.Struct) -> None:
        super().__init__(whole.out)
        self._whole, self._derived, self._base = whole, derived, base

    def load(self) -> Expression:
        return convert(self.out, self._whole.load(), self._derived, self._base)

    def store(self, value: Expression) -> None:
        value = self.out.copy(value)
        for index in range(len(self._base.words)):
            self._whole.part(partial(part_of, index=index)).store(part_of(value, index))

    def part(self, step: Step) -> Place:
        return self._whole.part(step)  # the members have the same indices in the derived struct


class OutArgument:
    """An argument that the callee writes to."""

    def __init__(self, place: Place, output: nodes.Output) -> None:
        self.place, self.output = place, output

    def read(self) -> Expression:
        return convert(self.place.out, self.place.load(), self.output.target.type, self.output.type)

    def write(self, value: Expression) -> None:
        self.place.store(convert(self.place.out, value, self.output.type, self.output.target.type))


def _is_in_memory(place: Expression) -> bool:
    whole = root(place)
    return isinstance(whole, Contents | Port) or (isinstance(whole, Global) and whole.space is not Space.PRIVATE)


def _indexes_a_swizzle(place: Expression) -> bool:
    return isinstance(place, Index) and isinstance(place.base, Swizzle)


def _goes_by_parts(place: Expression) -> bool:
    """Whether a place must be copied part by part.

    That is so for a whole buffer, which is not a value. It is also so for a struct or an array with a bool in a buffer:
    the bool is a uint there, and glslang converts it only when it is accessed alone.
    """
    if not isinstance(place.type, Struct | Array):
        return False
    return isinstance(place, Contents) or (isinstance(root(place), Contents) and BOOL in scalars_in(place.type))


def _copy(out: Emitter, target: Expression, source: Expression) -> None:
    if not _goes_by_parts(target) and not _goes_by_parts(source):
        out.store(target, source)
        return
    for index, _ in enumerate(parts(target.type)):
        _copy(out, part_of(target, index), part_of(source, index))
