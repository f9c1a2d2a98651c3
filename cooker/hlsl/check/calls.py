"""Calls of the user's functions and of intrinsics."""

from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct as Record

from cooker.base.notes import ShaderFault
from cooker.hlsl.check import operators, overloads
from cooker.hlsl.check.conversions import are_alike, concrete, convert
from cooker.hlsl.check.intrinsics import INTRINSICS, Instance, Signature, instantiate
from cooker.hlsl.tree import build, nodes
from cooker.hlsl.tree.nodes import Constant, Expression
from cooker.hlsl.tree.symbols import Function, mode
from cooker.hlsl.tree.types import BOOL, STRING, VOID, Numeric, Object, Struct, Type

# Each atomic has the number of operands after its destination, and the forms that it comes in. True is a form that also
# gives the old value, and False is one that does not.
ATOMICS: dict[str, tuple[int, tuple[bool, ...]]] = {
    **{f"Interlocked{name}": (1, (False, True)) for name in ("Add", "And", "Or", "Xor", "Min", "Max")},
    "InterlockedExchange": (1, (True,)),
    "InterlockedCompareExchange": (2, (True,)),
    "InterlockedCompareStore": (2, (False,)),
    "InterlockedCompareExchangeFloatBitwise": (2, (True,)),
    "InterlockedCompareStoreFloatBitwise": (2, (False,)),
}
_UAV_MEMORY, _GROUP_SHARED_MEMORY, _GROUP_SYNC = 0x1, 0x2, 0x1
_AS_OPERATORS = {"select": 3, "and": 2, "or": 2}
BUILT_IN = frozenset({*INTRINSICS, *ATOMICS, *_AS_OPERATORS, "printf", "Barrier"})


class CallSite(Record):
    """The arguments of a call, with the position of each."""

    values: list[Expression]
    places: list[int]
    at: int
    mixes_structs: bool = False
    """Whether a struct converts to another that holds the same scalars."""

    def no_match(self, name: str, candidates: Sequence[object]) -> ShaderFault:
        return ShaderFault(
            f"cannot call {overloads.describe_call(name, self.values)}: {overloads.describe_candidates(candidates)}",
            self.at,
        )

    def passed(self, index: int, type: Type, how: str) -> Expression:
        value, at = self.values[index], self.places[index]
        if self.mixes_structs and are_alike(value.type, type):
            return build.convert(type, value) if how == "in" else operators.output(value, type, how == "inout", at)
        if how == "in":
            return convert(value, type, at)
        if isinstance(value.type, Struct):
            value = convert(value, type, at)  # Only the struct's base is passed.
        convert(nodes.Expression(type), value.type, at)  # The value must convert on its way out too.
        return operators.output(value, type, how == "inout", at)


def call(function: Function, receiver: list[Expression], site: CallSite) -> nodes.Call:
    count = len(site.values)
    arguments = [site.passed(index, each.type, mode(each)) for index, each in enumerate(function.parameters[:count])]
    arguments += filter(None, function.defaults[count:])
    return nodes.Call(function.result.type, function.first or function, receiver + arguments)


def match_intrinsic(name: str, site: CallSite) -> tuple[Signature, Instance, int] | None:
    """Returns the intrinsic's signature that fits the arguments, its types, and the cost of the conversions."""
    types = tuple([each.type for each in site.values if isinstance(each.type, Numeric)])
    return _match(name, types) if len(types) == len(site.values) else None


@lru_cache(maxsize=4096)
def _match(name: str, types: tuple[Numeric, ...]) -> tuple[Signature, Instance, int] | None:
    for signature in INTRINSICS.get(name, ()):
        if len(signature.parameters) == len(types) and (instance := instantiate(signature, types)):
            costs = [overloads.cost(a, b) for a, b in zip(types, instance.parameters, strict=True)]
            if None not in costs:
                return signature, instance, sum(filter(None, costs))
    return None


def built_in(name: str, site: CallSite) -> Expression:
    values, at = site.values, site.at
    if name in ATOMICS:
        return _atomic(name, site)
    if name == "Barrier":
        return _barrier(site)
    if name == "printf":
        if not values or values[0].type is not STRING or not all(isinstance(v.type, Numeric) for v in values[1:]):
            raise site.no_match(name, ["void printf(string, ...) with scalars and vectors"])
        return nodes.Intrinsic(VOID, name, [concrete(each) for each in values], at)
    if name in _AS_OPERATORS:
        if len(values) != _AS_OPERATORS[name]:
            raise site.no_match(name, ["T select(boolN, T, T)" if name == "select" else f"boolN {name}(T, T)"])
        if name == "select":
            return operators.conditional(values[0], values[1], values[2], at)
        return operators.binary("&&" if name == "and" else "||", values[0], values[1], at)
    return _intrinsic(name, site)


def _intrinsic(name: str, site: CallSite) -> Expression:
    if not (match := match_intrinsic(name, site)):
        raise site.no_match(name, INTRINSICS[name])
    signature, instance, _ = match
    for value, type in zip(site.values, instance.parameters, strict=True):
        _check_width(name, build.numeric(value), type, site.at)
    modes = ("out" if pattern.startswith("out ") else "in" for pattern in signature.parameters)
    arguments = [site.passed(index, *pair) for index, pair in enumerate(zip(instance.parameters, modes, strict=True))]
    result: Expression
    if name == "mul" and not all(each.shape for each in instance.parameters):
        result = build.binary("*", *(build.convert(instance.result, each) for each in arguments))
    else:
        result = build.intrinsic(instance.result, name, arguments, site.at)
    if not isinstance(result, Constant) and any(each.scalar.is_literal for each in instance.parameters):
        # What is left to run time needs a real type.
        values = [
            concrete(new if old.type != new.type else old) for old, new in zip(site.values, arguments, strict=True)
        ]
        values = [each.target if isinstance(each, nodes.Output) else each for each in values]
        return _intrinsic(name, CallSite(values, site.places, site.at))
    return result


def _barrier(site: CallSite) -> Expression:
    """Returns the older intrinsic that does at least what the flags ask for."""
    flags = [int(each.values[0]) for each in site.values if isinstance(each, Constant) and each.type.size == 1]
    if site.values and isinstance(site.values[0].type, Object):
        flags.insert(0, _UAV_MEMORY)
    if len(flags) != 2 or len(site.values) != 2:
        raise site.no_match("Barrier", ["void Barrier(memory, semantics), with constant flags or a resource"])
    memory, waits = flags[0], flags[1] & _GROUP_SYNC
    kind = "Group" if not memory & _UAV_MEMORY else "All" if memory & _GROUP_SHARED_MEMORY else "Device"
    return nodes.Intrinsic(VOID, f"{kind}MemoryBarrier{'WithGroupSync' if waits else ''}", [], site.at)


def _check_width(name: str, argument: Numeric, used: Numeric, at: int) -> None:
    """Refuses an argument whose bits a reinterpreting intrinsic such as `asuint` would lose.

    Any other function of floats may take a double, and loses precision as in Direct3D.
    """
    scalar = argument.scalar
    if scalar.kind == "bool" and name in ("asint", "asuint", "asfloat"):
        raise ShaderFault(f"{name} takes an int, a uint or a float, not {argument}", at)
    if name in ("asint", "asuint", "asfloat") and scalar.bits > used.scalar.bits and not scalar.is_literal:
        raise ShaderFault(f"{name} takes 32 bits, not {argument}", at)
    if name in ("asint16", "asuint16", "asfloat16") and scalar.bits != 16 and not scalar.is_literal:
        raise ShaderFault(f"{name} takes 16 bits, not {argument}", at)


def atomic_operands(name: str, type: Numeric, site: CallSite) -> list[Expression]:
    """Checks the arguments of an atomic that follow its destination, and returns them."""
    count, gives = ATOMICS[name]
    if len(site.values) not in (1 + count + each for each in gives):
        operands = ", ".join(["destination", *("compared", "value")[-count:]])
        raise site.no_match(name, [f"void {name}({operands}{', out original' if each else ''})" for each in gives])
    return [site.passed(index, type, "in" if index <= count else "out") for index in range(1, len(site.values))]


def _atomic(name: str, site: CallSite) -> Expression:
    type = site.values[0].type if site.values else VOID
    scalar = type.scalar if isinstance(type, Numeric) and type.size == 1 else BOOL
    takes_floats, takes_integers = name.endswith(("Bitwise", "dExchange")), not name.endswith("Bitwise")
    is_float, is_integer = scalar.kind == "float" and scalar.bits == 32, scalar.is_integer and scalar.bits >= 32
    if not isinstance(type, Numeric) or not ((is_float and takes_floats) or (is_integer and takes_integers)):
        kinds = ["an integer of 32 or 64 bits"] if takes_integers else []
        if takes_floats:
            kinds.append("a float")
        raise ShaderFault(f"{name} works on {' or '.join(kinds)}, not on {type}", site.at)
    destination = site.passed(0, type, "inout")
    return nodes.Intrinsic(VOID, name, [destination, *atomic_operands(name, type, site)], site.places[0])
