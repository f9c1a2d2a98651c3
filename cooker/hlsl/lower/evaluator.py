"""Defines the evaluator, which lowers one function's expressions, and the records that describe lowered functions."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec import Struct as Record

from cooker.base.notes import ShaderFault
from cooker.hlsl.lower.context import Inquiry, Origins, Question, Wish, WishesFor
from cooker.hlsl.lower.descriptors import Choice
from cooker.hlsl.lower.emitter import Emitter
from cooker.hlsl.lower.origins import Tracker
from cooker.hlsl.lower.types import lowered
from cooker.hlsl.tree import nodes
from cooker.hlsl.tree.symbols import Function, Variable
from cooker.hlsl.tree.types import Object, innermost
from cooker.lowered.expressions import Expression, Local
from cooker.lowered.program import Routine, Signature
from cooker.lowered.types import Matrix, Path, Vector

# A lowered expression that nests deeper than this is split with a temporary.
MAX_DEPTH = 48
# A stage may make this many calls, counting each that inlining and unrolling repeat.
MAX_CALLS = 1_000_000
TOO_MANY_CALLS = f"once every function is inlined, this makes more than {MAX_CALLS:,} calls: use a [loop] instead"


class Callee(Record, frozen=True):
    """All that the lowering of a call may know about the routine that it calls."""

    signature: Signature
    declared: tuple[Variable, ...]
    """The parameters in the head of the callee's definition.

    The signature is not enough, because two types can compare equal even though different constants size them.
    """
    acts: bool
    """Whether the callee may do more than compute its result and its parameters."""
    returned: Origins | None
    """The origins of the resources in the callee's result."""
    left: tuple[Origins | None, ...]
    """The origins of the resources that the callee leaves in each parameter."""


class Request(NamedTuple):
    """A function, and the origins of the arguments that it is called with."""

    function: Function | nodes.Body
    argument_origins: tuple[Origins, ...]


class Lowering(Record, eq=False):
    """One lowered routine.

    It can be reused wherever the stage and the callees give the same answers as they gave it.
    """

    routine: Routine
    as_callee: Callee
    calls: dict[Request, int]
    """How often the routine makes each call."""
    has_loops: bool
    may_have_dead_ends: bool
    """Whether the routine has a loop or several jumps. Its SPIR-V may then have a block that is never reached."""
    unrolls: bool
    """Whether the routine has a loop with `[unroll]`."""
    doubts: dict[str, int]
    wishes: set[tuple[Path, Wish]]
    statics: dict[Variable, Origins]
    """The origins of the resources that the routine stores in statics."""
    answers: dict[Question[object], object]
    """The questions that the lowering asked about the stage, with their answers."""
    callees: dict[Request, Callee]
    """What the lowering learned about each function that it calls, in the order in which it asked."""
    dead_ends: dict[Request, bool]
    """Whether a callee may have dead ends, for the few callees about which the lowering asked that."""


class Version(Record, eq=False):
    """A routine, together with the routines that it calls. The fields after `callees` describe all of them together."""

    own: Lowering
    callees: list["Version"]
    calls: int
    """The number of calls that are inlined into the routine."""
    has_loops: bool
    may_have_dead_ends: bool
    unrolls: bool
    answers: dict[Question[object], object]


Handlers = Mapping[type, Callable[["Evaluator", Any], Expression]]
"""The function that lowers each kind of checked expression."""


class Evaluator:
    """Lowers the expressions of one function, and keeps track of its variables and its calls.

    The handlers come from expressions.py. They are passed in because each of them needs this class in turn.
    """

    def __init__(
        self,
        handlers: Handlers,
        result: Variable,
        inquiry: Inquiry,
        origins: Tracker,
        versions: Callable[[Request], Version],
    ) -> None:
        self.out = Emitter()
        """The emitter that collects the function's statements."""
        self.result = result
        """The variable that stands for the function's result."""
        self.ask, self.origins = inquiry.ask, origins
        self.calls: list[Request] = []
        self.dead_ends: dict[Request, bool] = {}
        self._handlers, self._versions = handlers, versions
        self._depth = self._inlined = 0
        self._locals: dict[Variable, Local] = {}

    def value(self, expression: nodes.Expression) -> Expression:
        """Emits the side effects of an expression, and returns its value."""
        self._depth += 1
        value = self._handlers[type(expression)](self, expression)
        self._depth -= 1
        is_deep = self._depth % MAX_DEPTH == MAX_DEPTH - 1 and isinstance(value.type, Vector | Matrix)
        return self.out.copy(value) if is_deep else value

    def values(self, expressions: Sequence[nodes.Expression]) -> list[Expression]:
        """Evaluates the expressions from left to right, and returns their values."""
        if len(expressions) < 2:
            return [self.value(each) for each in expressions]
        values, marks = [], []
        for expression in expressions:
            values.append(self.value(expression))
            marks.append(self.out.mark())
        return self.out.keep(values, marks)

    def local(self, variable: Variable) -> Local:
        if not (local := self._locals.get(variable)):
            name, is_precise = variable.name or "unnamed", "precise" in variable.modifiers
            local = self._locals[variable] = Local(lowered(variable.type), name, is_precise)
        return local

    def callee(self, function: Function | nodes.Body, origins: tuple[Origins, ...]) -> Callee:
        version = self._versions(request := Request(function, origins))
        self.calls.append(request)
        self._inlined += 1 + version.calls
        if self._inlined > MAX_CALLS:
            raise ShaderFault(TOO_MANY_CALLS, self.out.at)
        return version.own.as_callee

    def may_have_dead_ends(self, calls: Sequence[Request]) -> bool:
        """Whether any of these callees may have a block that is never reached. Each answer is kept in `dead_ends`."""
        answers = {request: self._versions(request).may_have_dead_ends for request in calls}
        self.dead_ends |= answers
        return any(answers.values())

    def choice(self, resource: nodes.Expression, held: Expression) -> Choice:
        """Returns the descriptors that a resource may stand for. `held` is the lowered value of the resource."""
        return Choice(self.out, resource.type, held, self.origins.of(resource)[0], self._is_in_words)

    def _is_in_words(self, resource: Variable) -> bool:
        type = innermost(resource.type)
        may_be = isinstance(type, Object) and type.is_writable and type.kind == "structured_buffer"
        return may_be and Wish.IN_WORDS in self.ask(WishesFor(resource.path))
