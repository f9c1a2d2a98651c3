"""What the lowering of each kind of expression needs from the function that is being lowered."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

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
from cooker.lowered.program import Routine
from cooker.lowered.types import Path

MAX_CALLS = 1_000_000  # of one stage, with those that inlining and unrolling repeat
TOO_MANY_CALLS = f"once every function is inlined, this makes more than {MAX_CALLS:,} calls: use a [loop] instead"


class Version(Record, eq=False):
    """A routine, and what its callers need to know about it."""

    routine: Routine
    acts: bool
    """Whether it may do more than compute its result and its parameters."""
    callees: list["Version"]
    calls: int
    """How many calls are inlined into it, with those of its callees."""
    unrolls: bool
    """Whether it, or a callee, has a loop with `[unroll]`."""
    may_have_dead_ends: bool
    """Whether it, or a callee, has a loop or several jumps. Its SPIR-V may then have a block that is never reached."""
    doubts: dict[str, int]
    wishes: set[tuple[Path, Wish]]
    origins: dict[Variable, Origins]
    """What it stores in its variables and parameters, in its function's `result`, and in statics."""
    parameters: list[Variable]
    answers: dict[Question[object], object]
    """What it, or a callee, asked about the stage."""


Versions = Callable[[Function | nodes.Body, tuple[Origins, ...]], Version]
"""Lowers a function for arguments of these origins."""


class Evaluator(Emitter, ABC):
    result: Variable
    """The function's result. Set it before anything is lowered."""

    def __init__(self, inquiry: Inquiry, origins: Tracker, versions: Versions) -> None:
        super().__init__()
        self.ask, self.origins = inquiry.ask, origins
        self.callees: dict[Version, None] = {}
        self.calls = 0
        self._versions = versions
        self._locals: dict[Variable, Local] = {}

    @abstractmethod
    def value(self, expression: nodes.Expression) -> Expression: ...

    @abstractmethod
    def effect(self, expression: nodes.Expression) -> None:
        """Lowers an expression whose value nobody reads."""

    def values(self, expressions: Sequence[nodes.Expression]) -> list[Expression]:
        """Evaluates from left to right."""
        if len(expressions) < 2:
            return [self.value(each) for each in expressions]
        values, marks = [], []
        for expression in expressions:
            values.append(self.value(expression))
            marks.append(self.mark())
        return self.keep(values, marks)

    def local(self, variable: Variable) -> Local:
        if not (found := self._locals.get(variable)):
            name, is_precise = variable.name or "unnamed", "precise" in variable.modifiers
            found = self._locals[variable] = Local(lowered(variable.type), name, is_precise)
        return found

    def callee(self, function: Function | nodes.Body, origins: tuple[Origins, ...]) -> Version:
        version = self._versions(function, origins)
        self.callees[version] = None
        self.calls += 1 + version.calls
        if self.calls > MAX_CALLS:
            raise ShaderFault(TOO_MANY_CALLS, self.at)
        return version

    def choice(self, resource: nodes.Expression, held: Expression) -> Choice:
        """`held` is the lowered value of the resource."""
        return Choice(self, resource.type, held, self.origins.of(resource)[0], self._is_in_words)

    def _is_in_words(self, resource: Variable) -> bool:
        type = innermost(resource.type)
        may_be = isinstance(type, Object) and type.is_writable and type.kind == "structured_buffer"
        return may_be and Wish.IN_WORDS in self.ask(WishesFor(resource.path))
