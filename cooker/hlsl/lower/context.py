"""What the lowering of a function may depend on, beside the function and its arguments.

Stages share lowered functions. So each records the questions that it asked, and serves any stage that gives the same
answers.
"""

from collections.abc import Callable
from typing import TypeVar

from msgspec import Struct as Record

from cooker.hlsl.tree.symbols import Variable
from cooker.spirv.packing import Rules

Origins = tuple[frozenset[Variable], ...]
"""For each resource in a value, the globals that it may stand for. All elements of an array count as one."""


class Context(Record):
    has_derivatives: bool
    loose_globals: tuple[Variable, ...]
    """The members of `$Globals`."""
    structured_rules: Rules
    """How structured buffers are packed."""
    statics: dict[Variable, Origins] = {}
    """What any function of the stage stores in the statics that hold resources."""


Answer = TypeVar("Answer")
Question = Callable[[Context], Answer]


class Inquiry:
    """Gives access to a context, and records the answers."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.answers: dict[Question[object], object] = {}

    def ask(self, question: Question[Answer]) -> Answer:
        answer = self.answers[question] = question(self.context)
        return answer


def has_derivatives(context: Context) -> bool:
    return context.has_derivatives


def loose_globals(context: Context) -> tuple[Variable, ...]:
    return context.loose_globals


def structured_rules(context: Context) -> Rules:
    return context.structured_rules


class OriginsOfStatic(Record, frozen=True):
    variable: Variable

    def __call__(self, context: Context) -> Origins | None:
        return context.statics.get(self.variable)
