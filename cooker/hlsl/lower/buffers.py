"""Lowers the methods of structured and byte address buffers."""

from cooker.hlsl import layout
from cooker.hlsl.lower import context
from cooker.hlsl.lower.accesses import buffer_element
from cooker.hlsl.lower.aggregates import Pieces
from cooker.hlsl.lower.arithmetic import components, operate
from cooker.hlsl.lower.atomics import interlocked
from cooker.hlsl.lower.descriptors import Choice
from cooker.hlsl.lower.emitter import Emitter
from cooker.hlsl.lower.evaluator import Evaluator
from cooker.hlsl.lower.methods import Operands, operands_of
from cooker.hlsl.lower.places import Direct, Place, in_buffer
from cooker.hlsl.lower.strides import laid_out
from cooker.hlsl.lower.types import in_full, integer, scalar_of
from cooker.hlsl.lower.values import NOTHING, cast, element, joined, part_of, reinterpret, scalar_in, uint
from cooker.hlsl.tree import nodes
from cooker.hlsl.tree import types as hlsl
from cooker.lowered.expressions import Expression, Length
from cooker.lowered.types import BOOL, UINT, Scalar

_MAPPED = uint(1)


def lower_buffer_method(evaluator: Evaluator, method: nodes.Method) -> Expression:
    out = evaluator.out
    type, operands = method.object.type, operands_of(evaluator, method)
    assert isinstance(type, hlsl.Object)
    if method.name == "GetDimensions":
        _write_dimensions(evaluator, type, operands)
        return NOTHING
    if type.element:
        result = _of_elements(out, method.name, type.element, operands)
    else:
        result = _of_words(out, method, operands)
    if status := operands.outputs.get("status"):
        result = out.copy(result)
        status.write(_MAPPED)
    return result


def _write_dimensions(evaluator: Evaluator, type: hlsl.Object, operands: Operands) -> None:
    buffer, _, outputs = operands
    count = buffer.read(lambda each: Length(UINT.one, each.buffer()))
    outputs["count"].write(count if type.element else operate(evaluator.out, "*", count, 4))
    if (inner := type.element) and "stride" in outputs:
        rules = evaluator.ask(context.structured_rules)
        outputs["stride"].write(
            buffer.read(lambda each: uint(laid_out(inner, "row_major" in each.variable.modifiers, rules)[1]))
        )


def _of_elements(out: Emitter, name: str, type: hlsl.Type, operands: Operands) -> Expression:
    buffer, inputs, _ = operands
    if name == "Load":
        return buffer_element(out, buffer, type, out.copy(inputs["index"])).load()
    value = out.copy(inputs["value"]) if name == "Append" else None
    step = uint(1 if name in ("Append", "IncrementCounter") else -1)
    counter = in_buffer(out, buffer, lambda each: Direct(out, part_of(each.counter(), 0)))
    position = interlocked(out, "InterlockedAdd", counter, [step])
    if name in ("Consume", "DecrementCounter"):
        position = out.copy(operate(out, "-", position, 1))
    if value:
        buffer_element(out, buffer, type, position).store(value)
    return buffer_element(out, buffer, type, position).load() if name == "Consume" else position


class _Bytes:
    """The bytes of a byte address buffer that start at an address."""

    def __init__(self, out: Emitter, buffer: Choice, address: Expression) -> None:
        self._out, self._buffer, self._address = out, buffer, address
        self._firsts: dict[Scalar, Expression] = {}

    def at(self, offset: int, scalar: Scalar) -> Place:
        """Returns the place of the unsigned integer at this offset.

        Each width has its own view of the buffer, so that a store does not touch the bytes beside it.
        """
        out, width = self._out, scalar.bits // 8
        if scalar not in self._firsts:
            self._firsts[scalar] = out.copy(operate(out, ">>", self._address, width.bit_length() - 1))
        first = self._firsts[scalar]
        position = out.copy(operate(out, "+", first, offset // width)) if offset else first
        return in_buffer(out, self._buffer, lambda each: Direct(out, element(part_of(each.view(scalar), 0), position)))

    def load(self, offset: int, scalar: Scalar) -> Expression:
        out, stored = self._out, in_full(scalar)
        if scalar.bits == 16:  # the value is cut from its 32-bit word, which needs no device feature
            address = out.copy(operate(out, "+", self._address, offset))
            word = _Bytes(out, self._buffer, address).at(0, UINT).load()
            shift = operate(out, "<<", operate(out, "&", address, 2), 3)
            return reinterpret(stored, cast(Scalar.UINT16, operate(out, ">>", word, shift)))
        words = joined([self.at(each, UINT).load() for each in range(offset, offset + scalar.bits // 8, 4)])
        return cast(scalar, words if scalar is BOOL else reinterpret(stored, words))

    def store(self, offset: int, value: Expression) -> None:
        scalar = scalar_in(value)
        unit = Scalar.UINT16 if scalar.bits == 16 else UINT
        bits = cast(UINT, value) if scalar is BOOL else reinterpret(unit, value)
        for index, part in enumerate(components(self._out, bits)):
            self.at(offset + 4 * index, unit).store(part)


def _of_words(out: Emitter, method: nodes.Method, operands: Operands) -> Expression:
    buffer, inputs, outputs = operands
    inputs = {role: out.copy(value) for role, value in inputs.items()}
    memory = _Bytes(out, buffer, inputs.pop("address"))
    if method.name.startswith("Interlocked"):
        target = memory.at(0, integer("uint", scalar_in(inputs["value"]).bits))
        original = interlocked(out, method.name, target, list(inputs.values()))
        for each in outputs.values():
            each.write(original)
        return NOTHING
    type = method.arguments["value"].type if "value" in inputs else method.type
    places = list(zip(layout.scalars(type), layout.offsets(type, 0, method.by_rows), strict=True))
    if "value" not in inputs:
        pieces = [(memory.load(at, scalar_of(each)), each.one) for each, at in places]
        return Pieces(out, iter(pieces), by_words=True).take(type)
    stored = Pieces(out, iter([(inputs["value"], type)]), by_words=True)
    for scalar, at in places:
        memory.store(at, stored.vector(in_full(scalar_of(scalar)), 1))
    return NOTHING
