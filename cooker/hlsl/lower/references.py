"""Passes arguments by reference where a copy would be wrong.

A routine copies every argument in and out. For memory that other threads or other functions write, the copy back would
undo their work, and a global array of resources may have no length to copy. So the callee gets a version of its own
that names the memory or the array, and takes only the indices.

A function that can hand out a ray query gets a version for each call too, so that each call makes a query of its own.
"""

from collections.abc import Callable, Sequence
from itertools import count
from typing import Any

from msgspec.structs import replace

from cooker.hlsl.memory import remembered
from cooker.hlsl.tree import build, nodes
from cooker.hlsl.tree.nodes import Body, Expression, Reference
from cooker.hlsl.tree.symbols import Function, Variable
from cooker.hlsl.tree.types import Numeric, Object


def bind_references(bodies: Sequence[Body]) -> Sequence[Body]:
    """Returns the bodies, with a version of each function for each set of references that it is called with.

    In both lists each function comes after those that it calls, and the entry point is last.
    """
    if not any(body.passes_memory for body in bodies):
        return bodies
    binder = _Binder({body.function: body for body in bodies})
    binder.version(bodies[-1].function, {}, ())
    return list(binder.versions.values())


class _Binder:
    def __init__(self, bodies: dict[Function, Body]) -> None:
        self.versions: dict[tuple[Function, object], Body] = {}
        self._bodies, self._sites = bodies, count(1)
        self._atomic: set[Function] = set()  # the functions that may pass a parameter to an atomic operation
        for function, body in bodies.items():
            if body.has_atomic_parameter or not self._atomic.isdisjoint(body.calls):
                self._atomic.add(function)

    def version(self, function: Function, bound: dict[Variable, "_Memory"], key: object, site: int = 0) -> Function:
        """Returns the version of a function whose `bound` parameters stand for memory, and makes it if it is new.

        `site` is the number of a call that needs ray queries of its own, or else 0.
        """
        key = key, site
        if (function, key) not in self.versions:
            body = self._bodies[function]
            if bound or site or any(map(self._needs_a_version, _calls_in(body))):
                body = self._changed(body, bound, site)
            else:  # the body stays the same object, so what other stages have made of it can be reused
                for call in _calls_in(body):
                    self.version(call.function, {}, ())
            self.versions[function, key] = body
        return self.versions[function, key].function

    def _changed(self, body: Body, bound: dict[Variable, "_Memory"], site: int) -> Body:
        function, calls = body.function, dict[Function, int]()

        def change(node: Any) -> Any:
            if isinstance(node, Reference) and node.variable in bound:
                return bound[node.variable].place
            if site and isinstance(node, Reference) and node.variable.storage == "resource" and node.type.holds_queries:
                return build.reference(replace(node.variable, path=(*node.variable.path, f"call {site}")))
            if isinstance(node, nodes.Call):
                node = self._call(node)
                calls[node.function] = function.at
            return node

        statements = _rewritten(body.statements, change)
        parameters = [new for old in body.parameters for new in (bound[old].parameters if old in bound else [old])]
        own = replace(function, path=(*function.path, f"version {len(self.versions)}")) if bound or site else function
        own.owner = None if body.parameters and body.parameters[0] in bound else function.owner
        return Body(own, parameters, statements, calls)

    def _needs_a_version(self, call: nodes.Call) -> bool:
        return build.hands_out_queries(call) or any(self._is_reference(call, at) for at in range(len(call.arguments)))

    def _call(self, call: nodes.Call) -> nodes.Call:
        bound, arguments = {}, []
        parameters = self._bodies[call.function].parameters
        for index, (argument, parameter) in enumerate(zip(call.arguments, parameters, strict=True)):
            if self._is_reference(call, index):
                bound[parameter] = _Memory(argument.target if isinstance(argument, nodes.Output) else argument)
                arguments += bound[parameter].arguments
            else:
                arguments.append(argument)
        key = tuple((parameter, *memory.key) for parameter, memory in bound.items())
        site = next(self._sites) if build.hands_out_queries(call) else 0
        return nodes.Call(call.type, self.version(call.function, bound, key, site), arguments)

    def _is_reference(self, call: nodes.Call, index: int) -> bool:
        function, callee = call.function, self._bodies[call.function]
        argument, parameter = call.arguments[index], callee.parameters[index]
        place = argument.target if isinstance(argument, nodes.Output) else argument
        memory = build.memory_of(place)
        if function.owner and index == 0:
            return memory is not None
        if build.is_array_of_resources(argument):
            return not _is_written(parameter, callee)
        if isinstance(whole := build.root(place), Reference) and whole.variable.storage == "pipeline":
            return self._is_handed_over(argument, parameter, callee)
        # A static is copied, as in Direct3D. So is a number, unless that would make an atomic operation fail.
        is_shared = isinstance(argument, nodes.Output) and memory == "shared" and place.type == argument.type
        return is_shared and (function in self._atomic or not isinstance(place.type, Numeric))

    @staticmethod
    def _is_handed_over(argument: Expression, parameter: Variable, callee: Body) -> bool:
        """Whether a payload, a mesh output or a part of one is passed by reference.

        A payload must be up to date where a callee ends the stage, and a mesh output cannot be read to be copied.
        """
        place = argument.target if isinstance(argument, nodes.Output) else argument
        if isinstance(place.type, Numeric) or place.type != parameter.type or not build.memory_of(place):
            return False
        if not isinstance(argument, nodes.Output):
            return (
                isinstance(place, Reference) and "payload" in parameter.modifiers and not _is_written(parameter, callee)
            )
        return argument.is_read or isinstance(place, Reference)


class _Memory:
    """A place that is passed by reference. Each index or address that only the caller can compute is a parameter."""

    def __init__(self, place: Expression) -> None:
        self.parameters: list[Variable] = []
        self.arguments: list[Expression] = []
        self.key: list[object] = []
        self.place = self._generalized(place)

    def _generalized(self, place: Expression) -> Expression:
        if isinstance(place, Reference) and place.variable.storage != "local":
            self.key.append(place.variable)
            return place
        if isinstance(place, nodes.Dereference):
            self.key += place.type, place.alignment
            return replace(place, address=self._parameter(place.address))
        if isinstance(place.type, Object) and not (isinstance(place, nodes.Index) and _is_resource(place.base)):
            return self._parameter(place)
        if isinstance(place, nodes.Convert):
            self.key.append(place.type)
            return replace(place, operand=self._generalized(place.operand))
        if isinstance(place, nodes.Index):
            return replace(place, base=self._generalized(place.base), index=self._parameter(place.index))
        assert isinstance(place, nodes.Member | nodes.Swizzle)
        base = self._generalized(place.base)
        self.key.append(place.field if isinstance(place, nodes.Member) else place.components)
        return replace(place, base=base)

    def _parameter(self, value: Expression) -> Expression:
        self.parameters.append(Variable(name="at", at=0, type=value.type))
        self.arguments.append(value)
        self.key.append(value.type)
        return build.reference(self.parameters[-1])


@remembered
def _calls_in(body: Body) -> list[nodes.Call]:
    """Returns the calls in a body, in the order in which `_rewritten` visits them."""
    calls = []

    def note(node: Any) -> Any:
        if isinstance(node, nodes.Call):
            calls.append(node)
        return node

    _rewritten(body.statements, note)
    return calls


@remembered
def _is_written(parameter: Variable, body: Body) -> bool:
    targets = []

    def note(node: Any) -> Any:
        if isinstance(node, nodes.Assign | nodes.Update | nodes.Output):
            targets.append(_holder(node.target))
        return node

    _rewritten(body.statements, note)
    return any(isinstance(each, Reference) and each.variable is parameter for each in targets)


def _holder(place: Expression) -> Expression:
    """Returns the variable that a store to this place changes.

    A store to an element of a buffer changes no variable.
    """
    while isinstance(place, nodes.Member | nodes.Index | nodes.Swizzle) and not isinstance(place.base.type, Object):
        place = place.base
    return place


def _is_resource(value: Expression) -> bool:
    return isinstance(value, Reference) and value.variable.storage == "resource"


def _rewritten(tree: Any, change: Callable[[Any], Any]) -> Any:
    """Returns a copy of the tree in which `change` has been applied to each node, after the node's parts."""
    if isinstance(tree, list):
        return [_rewritten(each, change) for each in tree]
    if isinstance(tree, dict):
        return {key: _rewritten(each, change) for key, each in tree.items()}
    if not isinstance(tree, Expression | nodes.Statement):
        return tree
    return change(type(tree)(*[_rewritten(getattr(tree, name), change) for name in tree.__struct_fields__]))
