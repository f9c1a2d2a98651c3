"""Lowers the methods of structured and byte address buffers."""

from functools import partial

from cooker.hlsl import layout
from cooker.hlsl.lower import context
from cooker.hlsl.lower.accesses import buffer_element
from cooker.hlsl.lower.aggregates import Pieces
from cooker.hlsl.lower.arithmetic import components, operate
from cooker.hlsl.lower.atomics import interlocked
from cooker.hlsl.lower.descriptors import Choice
from cooker.hlsl.lower.evaluator import Evaluator
from cooker.hlsl.lower.methods import Operands, operands_of
from cooker.hlsl.lower.places import Memory, in_buffer
from cooker.hlsl.lower.strides import stride_of
from cooker.hlsl.lower.types import in_full, scalar_of
from cooker.hlsl.lower.values import NOTHING, cast, joined, part_of, reinterpret, scalar_in, uint
from cooker.hlsl.tree import nodes
from cooker.hlsl.tree import types as hlsl
from cooker.lowered.expressions import Expression, Length
from cooker.lowered.types import BOOL, UINT, Scalar

_MAPPED = uint(1)


def lower_buffer_method(out: Evaluator, found: nodes.Method) -> Expression:
    type, operands = found.object.type, operands_of(out, found)
    assert isinstance(type, hlsl.Object)
    if found.name == "GetDimensions":
        _write_dimensions(out, type, operands)
        return NOTHING
    result = _of_elements(out, found.name, operands) if type.element else _of_words(out, found, operands)
    if status := operands.outputs.get("status"):
        result = out.copy(result)
        status.write(_MAPPED)
    return result


def _write_dimensions(out: Evaluator, type: hlsl.Object, operands: Operands) -> None:
    buffer, _, outputs = operands
    count = buffer.read(lambda each: Length(UINT.one, each.buffer()))
    outputs["count"].write(count if type.element else operate(out, "*", count, 4))
    if (element := type.element) and "stride" in outputs:
        rules = out.ask(context.structured_rules)
        outputs["stride"].write(buffer.read(lambda each: uint(stride_of(each.variable, element, rules))))


def _element(out: Evaluator, buffer: Choice, position: Expression) -> Memory:
    return in_buffer(out, buffer, partial(buffer_element, position=out.copy(position)))


def _of_elements(out: Evaluator, name: str, operands: Operands) -> Expression:
    buffer, given, _ = operands
    if name == "Load":
        return _element(out, buffer, given["index"]).load()
    value = out.copy(given["value"]) if name == "Append" else None
    step = uint(1 if name in ("Append", "IncrementCounter") else -1)
    counter = in_buffer(out, buffer, lambda each: part_of(each.counter(), 0))
    position = interlocked(out, "InterlockedAdd", counter, UINT.one, [step])
    if name in ("Consume", "DecrementCounter"):
        position = out.copy(operate(out, "-", position, 1))
    if value:
        _element(out, buffer, position).store(value)
    return _element(out, buffer, position).load() if name == "Consume" else position


def _of_words(out: Evaluator, found: nodes.Method, operands: Operands) -> Expression:
    buffer, given, outputs = operands
    given = {role: out.copy(value) for role, value in given.items()}
    first = out.copy(operate(out, ">>", given.pop("address"), 2))

    def words(offset: int, scalar: Scalar) -> list[Memory]:
        indices = range(offset // 4, (offset + scalar.bits // 8) // 4)
        return [_element(out, buffer, operate(out, "+", first, each) if each else first) for each in indices]

    if found.name.startswith("Interlocked"):
        original = interlocked(out, found.name, words(0, UINT)[0], UINT.one, list(given.values()))
        for target in outputs.values():
            target.write(cast(scalar_in(given["value"]), original))
        return NOTHING

    type = found.arguments["value"].type if "value" in given else found.type
    places = list(zip(layout.scalars(type), layout.offsets(type, 0, found.by_rows), strict=True))
    if "value" not in given:
        read = [(joined([word.load() for word in words(at, scalar_of(each))]), each) for each, at in places]
        pieces = [(_from_words(scalar_of(each), value), each.one) for value, each in read]
        return Pieces(out, iter(pieces), by_words=True).take(type)
    stored = Pieces(out, iter([(given["value"], type)]), by_words=True)
    for scalar, at in ((in_full(scalar_of(each)), at) for each, at in places):
        value = stored.vector(scalar, 1)
        bits = cast(UINT, value) if scalar is BOOL else reinterpret(UINT, value)
        for word, part in zip(words(at, scalar), components(out, bits), strict=True):
            word.store(part)
    return NOTHING


def _from_words(scalar: Scalar, words: Expression) -> Expression:
    return cast(scalar, words if scalar is BOOL else reinterpret(in_full(scalar), words))
