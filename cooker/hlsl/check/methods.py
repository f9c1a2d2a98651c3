"""Checks calls of the methods of textures, buffers and streams."""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from cooker.base.errors import suggest
from cooker.base.notes import ShaderFault
from cooker.hlsl.check import beyond, overloads, rays
from cooker.hlsl.check.calls import ATOMICS, CallSite, atomic_operands
from cooker.hlsl.check.conversions import check_flat, concrete
from cooker.hlsl.tree import build, nodes
from cooker.hlsl.tree.nodes import Constant, Expression
from cooker.hlsl.tree.types import (
    FLOAT,
    INT,
    INT64,
    LITERAL_INT,
    RAY_QUERY,
    STREAMS,
    UINT,
    UINT64,
    VOID,
    Numeric,
    Object,
    Type,
    coordinates,
)

_Parameter = tuple[str, Type]  # A parameter is its role and its type.

OUTPUTS = frozenset({"status", "width", "height", "depth", "elements", "levels", "samples", "count", "stride"})
_STATUS: _Parameter = ("status", UINT.one)
_CLAMP: _Parameter = ("clamp", FLOAT.one)
# This matches the suffix that the name of an atomic method has beyond that of the intrinsic.
_RAW_ATOMIC = re.compile(r"(?<!Bitwise)64$|(?<=dExchange)Float$")
_OFFSETS = range(-8, 8)


class _Form(Struct, frozen=True):
    name: str
    result: Type
    parameters: tuple[_Parameter, ...]

    def __str__(self) -> str:
        parameters = (f"{'out ' if role in OUTPUTS else ''}{type} {role}" for role, type in self.parameters)
        return f"{self.result} {self.name}({', '.join(parameters)})"

    def accepts(self, arguments: list[Expression]) -> bool:
        if len(arguments) != len(self.parameters):
            return False
        pairs = zip(arguments, self.parameters, strict=True)
        return all(overloads.cost(value.type, type) is not None for value, (_, type) in pairs)


def call_method(receiver: Expression, name: str, template: Type | None, site: CallSite) -> nodes.Method:
    type = receiver.type
    assert isinstance(type, Object)
    if type.keyword == RAY_QUERY and name == "TraceRayInline":
        values = rays.pipeline_arguments(name, site)
        return nodes.Method(
            VOID, name, receiver, dict(zip(("scene", "flags", "mask", "ray"), values, strict=True)), site.at
        )
    forms = _forms(type).get(name)
    if type.kind == "byte_address_buffer" and type.is_writable and _RAW_ATOMIC.sub("", name) in ATOMICS:
        return _atomic(receiver, name, site)
    if not forms:
        beyond.refuse_by_name(name, site.at)
        raise ShaderFault(f"{type.keyword} has no method '{name}'; {suggest(name, _forms(type))}", site.at)
    if type.kind == "byte_address_buffer" and name in ("Load", "Store"):
        forms = _raw_forms(name, template, site)
    elif template:
        raise ShaderFault(f"only a byte address buffer's {name} takes a type", site.at)
    if not (form := next((each for each in forms if each.accepts(site.values)), None)):
        raise site.no_match(name, [each for each in forms if len(each.parameters) == len(site.values)] or forms)
    arguments = {
        role: site.passed(index, type, "out" if role in OUTPUTS else "in")
        for index, (role, type) in enumerate(form.parameters)
    }
    offset = arguments.get("offset")
    if isinstance(offset, Constant) and "Gather" not in name and any(each not in _OFFSETS for each in offset.values):
        raise ShaderFault(f"the offset of {name} must be from -8 to 7", site.places[list(arguments).index("offset")])
    return nodes.Method(form.result, name, receiver, arguments, site.at)


def _raw_forms(name: str, template: Type | None, site: CallSite) -> list[_Form]:
    """Returns the forms of a byte address buffer's `Load` or `Store`.

    A `Store` without a type in angle brackets takes its value's type, where a literal integer is a uint.
    """
    type = template or UINT.one
    if name == "Store" and not template and len(site.values) == 2:
        value = site.values[1]
        type = type if value.type is LITERAL_INT.one else concrete(value).type
    check_flat(type, site.at)
    if type.holds_objects or not type.size:
        raise ShaderFault(f"a byte address buffer cannot hold {type}", site.at)
    address: _Parameter = ("address", UINT.one)
    if name == "Store":
        return [_Form(name, VOID, (address, ("value", type)))]
    return list(_with_optional(name, type, [address], [_STATUS]))


def _atomic(receiver: Expression, name: str, site: CallSite) -> nodes.Method:
    """Checks an atomic method of a byte address buffer.

    The value decides whether `Min` and `Max` are signed. A literal is signed only if it is negative.
    """
    value = site.values[1] if len(site.values) > 1 else build.constant(UINT.one, 0)
    is_signed = isinstance(value.type, Numeric) and value.type.scalar.kind == "int"
    if isinstance(value, Constant) and value.type is LITERAL_INT.one:
        is_signed = value.values[0] < 0
    signed, unsigned = (INT64, UINT64) if name.endswith("64") else (FLOAT, FLOAT) if "Float" in name else (INT, UINT)
    name = _RAW_ATOMIC.sub("", name)
    operands = atomic_operands(name, (signed if is_signed and name[-3:] in ("Min", "Max") else unsigned).one, site)
    roles = ("compared", "value", "original")[2 - ATOMICS[name][0] :]
    arguments = {"address": site.passed(0, UINT.one, "in"), **dict(zip(roles, operands, strict=False))}
    return nodes.Method(VOID, name, receiver, arguments, site.at)


@lru_cache(maxsize=256)
def _forms(type: Object) -> dict[str, list[_Form]]:
    forms: dict[str, list[_Form]] = {}
    for form in _texture_forms(type) if type.kind == "texture" else _buffer_forms(type):
        forms.setdefault(form.name, []).append(form)
    return forms


def _with_optional(name: str, result: Type, needed: list[_Parameter], optional: list[_Parameter]) -> Iterator[_Form]:
    return (_Form(name, result, (*needed, *optional[:count])) for count in range(len(optional) + 1))


def _buffer_forms(type: Object) -> Iterator[_Form]:
    element, address = type.element or VOID, ("address", UINT.one)
    if type.keyword == RAY_QUERY:
        yield _Form("CommitProceduralPrimitiveHit", VOID, (("distance", FLOAT.one),))
        yield from (_Form(name, result, ()) for name, result in rays.QUERY_METHODS.items())
    elif type.keyword in STREAMS:
        yield _Form("Append", VOID, (("value", element),))
        yield _Form("RestartStrip", VOID, ())
    elif type.kind == "byte_address_buffer":
        yield _Form("GetDimensions", VOID, (("count", UINT.one),))
        for size, suffix in enumerate(("", "2", "3", "4"), 1):
            yield from _with_optional(f"Load{suffix}", UINT.vector(size), [address], [_STATUS])
            if type.is_writable:
                yield _Form(f"Store{suffix}", VOID, (address, ("value", UINT.vector(size))))
    elif type.kind == "structured_buffer":
        yield from _with_optional("GetDimensions", VOID, [("count", UINT.one)], [("stride", UINT.one)])
        if type.keyword.startswith("Append"):
            yield _Form("Append", VOID, (("value", element),))
        elif type.keyword.startswith("Consume"):
            yield _Form("Consume", element, ())
        else:
            yield from _with_optional("Load", element, [("index", UINT.one)], [_STATUS])
        if type.keyword.startswith(("RW", "RasterizerOrdered")):
            yield from (_Form(name, UINT.one, ()) for name in ("IncrementCounter", "DecrementCounter"))


def _texture_forms(type: Object) -> Iterator[_Form]:
    keyword, element = type.keyword, type.element or VOID
    size, offset_size = coordinates(keyword)
    offset: list[_Parameter] = [("offset", INT.vector(offset_size))] if offset_size and not type.is_writable else []
    sample: list[_Parameter] = [("sample", INT.one)] if "MS" in keyword else []
    if keyword.startswith("SubpassInput"):
        yield _Form("SubpassLoad", element, tuple(sample))
        return
    has_levels = keyword.startswith("Texture") and not sample
    if "Cube" not in keyword:
        yield from _with_optional(
            "Load", element, [("texel", INT.vector(size + has_levels)), *sample], [*offset, _STATUS]
        )
    extents = ("width", "height", "depth")[: 2 if "Cube" in keyword else offset_size or 1]
    if "Array" in keyword:
        extents += ("elements",)
    sizes: list[_Parameter] = [(role, UINT.one) for role in extents]
    yield _Form("GetDimensions", VOID, (*sizes, ("samples", UINT.one)) if sample else tuple(sizes))
    if sample:
        yield _Form("GetSamplePosition", FLOAT.vector(2), tuple(sample))
    if has_levels:
        yield _Form("GetDimensions", VOID, (("level", UINT.one), *sizes, ("levels", UINT.one)))
        yield from _sampling_forms(type, element, offset)


def _sampling_forms(type: Object, element: Type, offset: list[_Parameter]) -> Iterator[_Form]:
    size, offset_size = coordinates(type.keyword)
    direction = FLOAT.vector(size - ("Array" in type.keyword))
    place: _Parameter = ("coordinates", FLOAT.vector(size))
    sampler, comparer = ("sampler", Object("SamplerState")), ("sampler", Object("SamplerComparisonState"))
    sampling: list[_Parameter] = [] if type.has_sampler else [sampler]
    comparing: list[_Parameter] = [] if type.has_sampler else [comparer]
    plain, compared = [*sampling, place], [*comparing, place, ("reference", FLOAT.one)]
    last = [*offset, _CLAMP, _STATUS]
    yield from _with_optional("Sample", element, plain, last)
    yield from _with_optional("SampleBias", element, [*plain, ("bias", FLOAT.one)], last)
    yield from _with_optional("SampleGrad", element, [*plain, ("ddx", direction), ("ddy", direction)], last)
    yield from _with_optional("SampleLevel", element, [*plain, ("lod", FLOAT.one)], [*offset, _STATUS])
    for name in ("CalculateLevelOfDetail", "CalculateLevelOfDetailUnclamped"):
        yield from (_Form(name, FLOAT.one, (*each, ("coordinates", direction))) for each in (sampling, comparing))
    if offset_size != 3:
        yield from _with_optional("SampleCmp", FLOAT.one, compared, last)
        yield from _with_optional("SampleCmpBias", FLOAT.one, [*compared, ("bias", FLOAT.one)], last)
        yield from _with_optional("SampleCmpGrad", FLOAT.one, [*compared, ("ddx", direction), ("ddy", direction)], last)
        yield from _with_optional("SampleCmpLevel", FLOAT.one, [*compared, ("lod", FLOAT.one)], [*offset, _STATUS])
        yield from _with_optional("SampleCmpLevelZero", FLOAT.one, compared, [*offset, _STATUS])
    if offset_size in (0, 2):
        gathered = (next(element.scalars(), None) or FLOAT).vector(4)
        offsets: list[_Parameter] = [(f"offset{corner}", INT.vector(2)) for corner in range(4)]
        for name in ("Gather", "GatherRed", "GatherGreen", "GatherBlue", "GatherAlpha", "GatherCmp", "GatherCmpRed"):
            needed = compared if "Cmp" in name else plain
            yield from _with_optional(name, gathered, needed, [*offset, _STATUS])
            if offset and name != "Gather":
                yield from _with_optional(name, gathered, [*needed, *offsets], [_STATUS])
