"""Finds the globals that each resource in a variable, an argument or a result may stand for.

A variable's origins only grow while its function is lowered. Where there are several, the handle that the variable
holds decides at run time, and the optimizer keeps only the right one if it can tell which that is.
"""

from collections.abc import Iterator
from itertools import chain

from cooker.hlsl.lower.context import Inquiry, Origins, OriginsOfStatic
from cooker.hlsl.tree import nodes
from cooker.hlsl.tree.symbols import Variable
from cooker.hlsl.tree.types import Array, Object, Struct, Type


class Tracker:
    """Follows the resources through one function."""

    def __init__(self, inquiry: Inquiry, known: dict[Variable, Origins]) -> None:
        self.variables = dict(known)
        self.results: dict[nodes.Call, Origins] = {}
        """The origins of the result of each call that has been lowered."""
        self.open_loops = 0
        self.is_stale = False
        """Whether a variable got a new origin after a loop had read it. The function must then be lowered again."""
        self._read_in_loop: set[Variable] = set()
        self._inquiry = inquiry

    def of(self, expression: nodes.Expression) -> Origins:
        """Returns the origins of the resources in an expression's value. Call this after the expression is lowered."""
        if not expression.type.holds_objects:
            return ()
        if isinstance(expression, nodes.Reference):
            return self.of_variable(expression.variable)
        if isinstance(expression, nodes.Member):
            start = _first_of(expression)
            return self.of(expression.base)[start : start + _count(expression.type)]
        if isinstance(expression, nodes.Index):
            return self.of(expression.base)
        if isinstance(expression, nodes.Select | nodes.Branch):
            return united(self.of(expression.first), self.of(expression.second))
        if isinstance(expression, nodes.Eager):
            return self.of(expression.operand)
        if isinstance(expression, nodes.Assign):
            return self.of(expression.value)
        if isinstance(expression, nodes.Sequence):
            return self.of(expression.second)
        if isinstance(expression, nodes.Output):
            return self.of(expression.target) if expression.is_read else unset(expression.type)
        if isinstance(expression, nodes.Call):
            # A constant condition may have skipped the call.
            return self.results.get(expression) or unset(expression.type)
        if isinstance(expression, nodes.Convert):
            return self._regrouped(expression.type, [expression.operand])
        return self._regrouped(expression.type, expression.parts if isinstance(expression, nodes.Construct) else [])

    def of_variable(self, variable: Variable) -> Origins:
        if variable.storage == "resource":
            return (frozenset([variable]),)
        if variable.storage == "static":
            return self._inquiry.ask(OriginsOfStatic(variable)) or unset(variable.type)
        if self.open_loops:
            self._read_in_loop.add(variable)
        return self.variables.get(variable) or unset(variable.type)

    def store(self, target: nodes.Expression, origins: Origins) -> None:
        start = 0
        while isinstance(target, nodes.Member | nodes.Index | nodes.Convert):
            start += _first_of(target) if isinstance(target, nodes.Member) else 0
            target = target.operand if isinstance(target, nodes.Convert) else target.base
        if isinstance(target, nodes.Reference):
            none = unset(target.type)
            self.add(target.variable, none[:start] + origins + none[start + len(origins) :])

    def add(self, variable: Variable, origins: Origins) -> None:
        before = self.variables.get(variable) or unset(variable.type)
        self.variables[variable] = after = united(before, origins)
        self.is_stale |= after != before and variable in self._read_in_loop

    def _regrouped(self, type: Type, parts: list[nodes.Expression]) -> Origins:
        """Returns the origins of a value of this type that is filled with the resources of the parts, in order."""
        sources = [(self.of(part), part.type) for part in parts]
        incoming = (origins[slot] for origins, source in sources for slot in _slots(source, 0))
        filled = list(unset(type))
        for slot, candidates in zip(_slots(type, 0), incoming, strict=False):
            filled[slot] |= candidates
        return tuple(filled)


def unset(type: Type) -> Origins:
    return (frozenset(),) * _count(type)


def united(first: Origins, second: Origins) -> Origins:
    return tuple(a | b for a, b in zip(first, second, strict=True))


def _count(type: Type) -> int:
    if not type.holds_objects:
        return 0
    if isinstance(type, Array):
        return _count(type.element)
    return 1 if isinstance(type, Object) else sum(map(_count, type.parts()))


def _first_of(member: nodes.Member) -> int:
    assert isinstance(member.base.type, Struct)
    return sum(_count(each.type) for each in member.base.type.words[: member.field.word])


def _slots(type: Type, start: int) -> Iterator[int]:
    """Yields, for each resource in a value of this type, its position among the value's origins."""
    if isinstance(type, Object):
        yield start
    elif isinstance(type, Array) and type.holds_objects:
        yield from chain.from_iterable(_slots(part, start) for part in type.parts())
    elif type.holds_objects:
        for part in type.parts():
            yield from _slots(part, start)
            start += _count(part)
