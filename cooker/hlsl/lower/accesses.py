"""From a variable and its members, indices and swizzles to a place."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import partial

from cooker.base.notes import ShaderFault
from cooker.hlsl.lower import places
from cooker.hlsl.lower.aggregates import Aggregates, part_of
from cooker.hlsl.lower.arithmetic import cast, element, joined, row_count, swizzle
from cooker.hlsl.lower.places import Direct, OutArgument, Place
from cooker.hlsl.lower.subset import plain, plain_object, texel
from cooker.hlsl.tree import build, nodes
from cooker.hlsl.tree.nodes import Expression, Reference
from cooker.hlsl.tree.symbols import Variable
from cooker.hlsl.tree.types import UINT, VOID, Array, Numeric, Object, Struct, Type, innermost

_Access = nodes.Member | nodes.Index | nodes.Swizzle | nodes.Convert


class Accesses(Aggregates):
    def __init__(self, buffers: Sequence[Variable]) -> None:
        """A handle's first number is an index into `buffers`."""
        super().__init__()
        self.handled: dict[Variable, None] = {}
        self.uses_handles = False
        self._buffers = buffers

    @abstractmethod
    def value(self, expression: Expression) -> Expression: ...

    def values(self, expressions: Sequence[Expression]) -> list[Expression]:
        """Evaluated from left to right."""
        if len(expressions) < 2:
            return [self.value(each) for each in expressions]
        values, marks = [], []
        for expression in expressions:
            values.append(self.value(expression))
            marks.append(self.mark())
        return self.keep(values, marks)

    def arguments(self, expressions: Sequence[Expression]) -> tuple[list[Expression], list[OutArgument]]:
        """Those that are read, and those that are written."""
        values, marks, targets = [], [], []
        for expression in expressions:
            if isinstance(expression, nodes.Output):
                targets.append(OutArgument(self.place(expression.target, lasting=True), expression))
            else:
                values.append(self.value(expression))
                marks.append(self.mark())
        return self.keep(values, marks), targets

    def reference(self, found: Reference) -> Expression:
        variable = found.variable
        lowered = Reference(plain(found.type), variable)
        if variable.storage == "specialization":  # so that what is computed from it is ordinary code
            return self.temporary(lowered.type, lowered)
        return lowered

    def place(self, expression: Expression, lasting: bool = False) -> Place:
        """A `lasting` one stays the same place, whatever happens to the variables in its indices."""
        if isinstance(expression, Reference) and expression.variable.storage == "local":
            return Direct(self, self.reference(expression))
        steps: list[_Access] = []
        while (
            isinstance(expression, _Access)
            and _is_step(expression)
            and not (steps and isinstance(expression.type, Object))
        ):
            steps.append(expression)
            expression = expression.operand if isinstance(expression, nodes.Convert) else expression.base
        steps.reverse()
        indices = [step.index for step in steps if isinstance(step, nodes.Index)]
        if isinstance(expression.type, Object) and steps:
            return self._in_resource(expression, steps, indices, lasting)
        if _is_buffer(expression):
            return Direct(self, self._handles(expression))
        if isinstance(expression, Reference):
            whole, positions = self.reference(expression), self.values(indices)
        else:
            whole, *positions = self.values([expression, *indices])
        if lasting or any(map(_repeats_its_base, steps)):
            whole = whole if isinstance(expression, Reference) else self.reusable(whole)
            positions = [self.copy(each) for each in positions]
        return self._follow(Direct(self, whole), steps, positions)

    def buffer(
        self, found: Expression, others: Sequence[Expression]
    ) -> tuple[Place, list[Expression], list[OutArgument]]:
        """A structured or byte address buffer, and the arguments that are evaluated after it."""
        assert isinstance(found.type, Object)
        type = plain_object(found.type)
        if isinstance(found, Reference) and _is_buffer(found):
            return Direct(self, Reference(type, found.variable)), *self.arguments(others)
        options: list[places.Option] = []
        if isinstance(found, nodes.Index) and isinstance(found.base, Reference) and _is_buffer(found):
            (first, *values), targets = self.arguments([found.index, *others])
            options.append((None, *self._picked(found.base.variable, type, self.copy(cast(UINT, first)))))
        else:
            (first, *values), targets = self.arguments([found, *others])
            first, self.uses_handles = self.copy(first), True
            for number, variable in enumerate(self._buffers):
                if innermost(variable.type) == found.type:
                    condition = self.binary("==", swizzle(first, [0]), number)
                    options.append((condition, *self._picked(variable, type, swizzle(first, [1]))))
        return places.InBuffers(self, options, Expression(type)), [self.copy(each) for each in values], targets

    def texture(self, lowered: Expression) -> Expression:
        """In a variable of its own, unless it is a global: glslang gives one that is compared another type."""
        variable = lowered.base if isinstance(lowered, nodes.Index) else lowered
        if isinstance(variable, Reference) and variable.variable.storage == "resource":
            return (
                nodes.Index(lowered.type, variable, self.copy(lowered.index))
                if isinstance(lowered, nodes.Index)
                else lowered
            )
        return self.temporary(lowered.type, lowered)

    def _in_resource(self, found: Expression, steps: list[_Access], indices: list[Expression], lasting: bool) -> Place:
        assert isinstance(found.type, Object) and found.type.element
        place: Place
        if found.type.is_buffer:
            place, positions, _ = self.buffer(found, indices)
            if lasting or any(map(_repeats_its_base, steps)):
                positions = [self.copy(each) for each in positions]
            type, position = plain(found.type.element), positions[0]
            place = place.part(lambda buffer: nodes.Index(type, buffer, position))
        else:
            image, *positions = self.values([found, *indices])
            positions = [self.copy(each) for each in positions]
            at = nodes.Index(texel(found.type.element), self.texture(image), positions[0])
            place = places.Texel(self, at, found.type.element)
        return self._follow(place, steps[1:], positions[1:])

    def _follow(self, place: Place, steps: list[_Access], positions: list[Expression]) -> Place:
        remaining = iter(positions)
        for step in steps:
            if isinstance(step, nodes.Member):
                place = place.part(partial(part_of, index=step.field.word))
                place = places.Bits(place, step.field) if step.field.bits else place
            elif isinstance(step, nodes.Convert):
                assert isinstance(step.type, Struct)
                place = places.Base(place, step.operand.type, step.type)
            elif isinstance(step, nodes.Swizzle):
                place = self._swizzled(place, build.numeric(step.base), step.components)
            else:
                position = self._within(step.base.type, next(remaining))
                if not isinstance(step.base.type, Numeric) or step.base.type.shape[0] > 1:
                    place = place.part(partial(element, position=position))
        return place

    def _within(self, whole: Type, position: Expression) -> Expression:
        """glslang refuses a constant index that is out of range. One that only lowering made may never be reached."""
        length = whole.shape[0] if isinstance(whole, Numeric) else whole.length if isinstance(whole, Array) else 0
        if isinstance(position, nodes.Constant) and length and not 0 <= position.values[0] < length:
            return self.temporary(position.type, position)
        return position

    def _swizzled(self, place: Place, type: Numeric, components: tuple[int, ...]) -> Place:
        if not row_count(plain(type)):
            return place.part(partial(swizzle, components=components))
        rows, columns = zip(*(divmod(each, type.columns) for each in components), strict=True)
        if len(set(rows)) == 1:
            return place.part(partial(element, position=rows[0])).part(partial(swizzle, components=columns))
        return places.Scattered(self, [self._swizzled(place, type, (each,)) for each in components])

    def _picked(self, variable: Variable, type: Object, position: Expression) -> tuple[Expression | None, Expression]:
        buffer = Reference(type, variable)
        is_array = isinstance(variable.type, Array)
        return nodes.Method(VOID, "Pick", buffer, {"index": position}) if is_array else None, buffer

    def _handles(self, found: Expression) -> Expression:
        """Of a global buffer, an element of an array of them, or a whole such array."""
        whole = found.base if isinstance(found, nodes.Index) else found
        assert isinstance(whole, Reference)
        self.handled[variable := whole.variable] = None
        number = build.constant(UINT.one, self._buffers.index(variable) if variable in self._buffers else 0)
        if isinstance(found, nodes.Index):
            return joined([number, cast(UINT, self.value(found.index))])
        if not isinstance(found.type, Array):
            return joined([number, build.constant(UINT.one, 0)])
        if not found.type.length:
            raise ShaderFault(f"'{variable.name}' has no length, so only its elements can be used", self.at)
        handles = [joined([number, build.constant(UINT.one, each)]) for each in range(found.type.length)]
        return build.construct(plain(found.type), handles)


def _is_buffer(found: Expression) -> bool:
    """Whether it is a global structured or byte address buffer, an array of them, or an element of that."""
    whole = found.base if isinstance(found, nodes.Index) and isinstance(found.base.type, Array) else found
    if not isinstance(whole, Reference) or whole.variable.storage != "resource":
        return False
    type = innermost(whole.type)
    return isinstance(type, Object) and type.is_buffer


def _is_step(found: _Access) -> bool:
    """Of conversions, only that to a struct's base is."""
    if isinstance(found, nodes.Convert):
        return isinstance(found.operand.type, Struct) and found.type in [*found.operand.type.ancestors()]
    return not _is_buffer(found)


def _repeats_its_base(step: _Access) -> bool:
    if isinstance(step, nodes.Swizzle):
        return build.numeric(step.base).is_matrix
    return isinstance(step, nodes.Convert) or (isinstance(step, nodes.Member) and bool(step.field.bits))
