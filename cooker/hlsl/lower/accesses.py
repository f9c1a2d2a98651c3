"""Follows an access such as `lights[i].color.rgb` from its variable to the place that it reads or writes."""

from collections.abc import Sequence
from functools import partial

from cooker.base.notes import ShaderFault
from cooker.hlsl.lower import context, places
from cooker.hlsl.lower.addresses import at_address
from cooker.hlsl.lower.arithmetic import operate
from cooker.hlsl.lower.descriptors import Choice, Descriptor, handle
from cooker.hlsl.lower.emitter import Emitter
from cooker.hlsl.lower.evaluator import Evaluator
from cooker.hlsl.lower.globals import global_of, members_of, members_of_loose
from cooker.hlsl.lower.meshes import mesh_output
from cooker.hlsl.lower.places import Direct, OutArgument, Place
from cooker.hlsl.lower.storage import Storage
from cooker.hlsl.lower.types import lowered, specialization
from cooker.hlsl.lower.values import cast, construct, element, part_of, row_count, swizzle, uint
from cooker.hlsl.lower.views import restored, scattered
from cooker.hlsl.tree import build, nodes
from cooker.hlsl.tree import types as hlsl
from cooker.hlsl.tree.symbols import MeshOutput, Variable, Varying
from cooker.lowered.expressions import Expression
from cooker.lowered.types import UINT

_Access = nodes.Member | nodes.Index | nodes.Swizzle | nodes.Convert


def arguments(
    evaluator: Evaluator, expressions: Sequence[nodes.Expression]
) -> tuple[list[Expression], list[OutArgument]]:
    """Evaluates the arguments of a call. Returns the values of those that are read, and those that are written."""
    values, marks, targets = [], [], []
    for expression in expressions:
        if isinstance(expression, nodes.Output):
            targets.append(OutArgument(place_of(evaluator, expression.target, lasting=True), expression))
        else:
            values.append(evaluator.value(expression))
            marks.append(evaluator.out.mark())
    return evaluator.out.keep(values, marks), targets


def variable_of(evaluator: Evaluator, variable: Variable) -> Expression:
    """Lowers any variable but a resource."""
    if variable.storage == "local":
        return evaluator.local(variable)
    if variable.storage == "uniform":
        block = members_of(variable.block) if variable.block else members_of_loose(evaluator.ask(context.loose_globals))
        return block[variable]
    if variable.storage == "specialization":
        # Code that uses a copy is ordinary code, and not an expression of specialization constants.
        return evaluator.out.copy(specialization(variable))
    if variable.storage == "groupshared":
        return global_of(variable, evaluator.ask(context.WishesFor(variable.path)))
    return variable.port if isinstance(variable, Varying) else global_of(variable)


def _variable(evaluator: Evaluator, variable: Variable) -> Place:
    if isinstance(variable, MeshOutput):
        return mesh_output(evaluator.out, variable)
    place = Direct(evaluator.out, variable_of(evaluator, variable))
    if variable.storage == "groupshared" and context.Wish.IN_WORDS in evaluator.ask(context.WishesFor(variable.path)):
        return restored(place, variable.type, Storage(is_buffer=False, in_words=True))
    return restored(place, variable.type, Storage().of(variable)) if variable.storage == "uniform" else place


def place_of(evaluator: Evaluator, expression: nodes.Expression, lasting: bool = False) -> Place:
    """Returns the place that an expression reads or writes.

    With `lasting`, the indices are copied, so the place stays the same even if the variables in them change later.
    """
    out = evaluator.out
    if isinstance(expression, nodes.Reference) and expression.variable.storage == "local":
        return Direct(out, evaluator.local(expression.variable))
    steps: list[_Access] = []
    while (
        isinstance(expression, _Access)
        and _is_step(expression)
        and not (steps and isinstance(expression.type, hlsl.Object))
    ):
        steps.append(expression)
        expression = expression.operand if isinstance(expression, nodes.Convert) else expression.base
    steps.reverse()
    indices = [step.index for step in steps if isinstance(step, nodes.Index)]
    lasting = lasting or any(map(_repeats_its_base, steps))
    place: Place
    if isinstance(expression.type, hlsl.Object) and steps:
        return _in_resource(evaluator, expression, steps, indices, lasting)
    if isinstance(expression, nodes.Dereference):
        address, *positions = evaluator.values([expression.address, *indices])
        place = at_address(evaluator, expression, address)
    elif not isinstance(expression, nodes.Reference):
        whole, *positions = evaluator.values([expression, *indices])
        place = Direct(out, out.reusable(whole) if lasting else whole)
    elif expression.variable.storage != "resource":
        place, positions = _variable(evaluator, expression.variable), evaluator.values(indices)
    else:
        positions, type, first = evaluator.values(indices), expression.type, None
        while steps and isinstance(type, hlsl.Array):  # arrays of arrays of resources are one array
            first = _flat_index(out, first, type.length, positions.pop(0))
            steps, type = steps[1:], type.element
        place = _resource(out, expression.variable, type, first and out.copy(first))
    return _follow(place, steps, [out.copy(each) for each in positions] if lasting else positions)


def _flat_index(out: Emitter, outer: Expression | None, length: int, inner: Expression) -> Expression:
    return operate(out, "+", operate(out, "*", cast(UINT, outer), length), cast(UINT, inner)) if outer else inner


def _resource(out: Emitter, variable: Variable, type: hlsl.Type, position: Expression | None) -> Place:
    """Returns the contents of a `ConstantBuffer` or a `TextureBuffer`, and a handle for any other resource."""
    if isinstance(type, hlsl.Array):
        if not type.length:
            raise ShaderFault(f"'{variable.name}' has no length, so only its elements can be used", out.at)
        positions = (_flat_index(out, position, type.length, uint(each)) for each in range(type.length))
        return Direct(
            out, construct(lowered(type), [_resource(out, variable, type.element, each).load() for each in positions])
        )
    if type.holds_objects:
        return Direct(out, handle(variable, position or uint(0)))
    return restored(Direct(out, Descriptor(variable, position).contents()), type, Storage())


def _in_resource(
    evaluator: Evaluator,
    resource: nodes.Expression,
    steps: list[_Access],
    indices: list[nodes.Expression],
    lasting: bool,
) -> Place:
    out = evaluator.out
    assert isinstance(resource.type, hlsl.Object) and resource.type.element
    held, *positions = evaluator.values([resource, *indices])
    choice = evaluator.choice(resource, held)
    first, *rest = map(out.copy, positions) if lasting or not (resource.type.is_buffer and choice.only) else positions
    if resource.type.is_buffer:
        return _follow(buffer_element(out, choice, resource.type.element, first), steps[1:], rest)
    return _follow(places.InImage(out, choice, first, resource.type.element), steps[1:], rest)


def buffer_element(out: Emitter, buffer: Choice, type: hlsl.Type, position: Expression) -> Place:
    """Returns an element of a structured buffer."""

    def locate(each: Descriptor) -> Place:
        stored = Direct(out, element(part_of(each.contents(), 0), position))
        return restored(stored, type, Storage(in_words=each.is_in_words).of(each.variable))

    return places.in_buffer(out, buffer, locate)


def _follow(place: Place, steps: list[_Access], positions: list[Expression]) -> Place:
    remaining = iter(positions)
    for step in steps:
        if isinstance(step, nodes.Member):
            place = place.part(partial(part_of, index=step.field.word))
            place = places.Bits(place, step.field) if step.field.bits else place
        elif isinstance(step, nodes.Convert):
            assert isinstance(step.type, hlsl.Struct)
            place = places.Base(place, step.operand.type, step.type)
        elif isinstance(step, nodes.Swizzle):
            place = _swizzled(place, build.numeric(step.base), step.components)
        else:
            position = next(remaining)
            if not isinstance(step.base.type, hlsl.Numeric) or step.base.type.shape[0] > 1:
                place = place.part(partial(element, position=position))
    return place


def _swizzled(place: Place, type: hlsl.Numeric, components: tuple[int, ...]) -> Place:
    if not row_count(lowered(type)):
        return place.part(partial(swizzle, components=components))
    rows, columns = zip(*(divmod(each, type.columns) for each in components), strict=True)
    if len(set(rows)) == 1:
        return place.part(partial(element, position=rows[0])).part(partial(swizzle, components=columns))
    vector = lowered(type.scalar.vector(len(components)))
    return scattered(place.out, vector, [_swizzled(place, type, (each,)) for each in components])


def _is_step(access: _Access) -> bool:
    """Whether an access selects a part of a value. The only conversion that does so is the one to a struct's base."""
    if isinstance(access, nodes.Convert):
        return isinstance(access.operand.type, hlsl.Struct) and access.type in [*access.operand.type.ancestors()]
    return True


def _repeats_its_base(step: _Access) -> bool:
    if isinstance(step, nodes.Swizzle):
        return build.numeric(step.base).is_matrix
    return isinstance(step, nodes.Convert) or (isinstance(step, nodes.Member) and bool(step.field.bits))
