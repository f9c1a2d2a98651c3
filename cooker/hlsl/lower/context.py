"""Defines what the lowering of a function may depend on, besides the function and its arguments.

Stages share lowered functions. So each lowered function records the questions that it asked about its stage, and it is
reused in any stage that gives the same answers.
"""

from collections.abc import Callable
from enum import Enum, auto
from typing import TypeVar

from msgspec import Struct as Record

from cooker.hlsl.tree.symbols import Variable
from cooker.lowered.types import Path
from cooker.spirv.packing import Rules

Origins = tuple[frozenset[Variable], ...]
"""For each resource in a value, the set of globals that it may stand for. All elements of an array share one set."""


class Wish(Enum):
    """A way of storing a global that one use of it needs, and that all functions of the stage must then follow."""

    IN_WORDS = auto()
    """The global's floats are stored as uints, because SPIR-V compares and exchanges only integers atomically."""
    TASK_PAYLOAD = auto()
    """The groupshared variable is the payload of `DispatchMesh`."""


class Context(Record):
    stage: str
    has_derivatives: bool
    loose_globals: tuple[Variable, ...]
    """The members of `$Globals`."""
    structured_rules: Rules
    """How structured buffers are packed."""
    statics: dict[Variable, Origins] = {}
    """For each static that holds resources, the origins of all that the stage's functions store in it."""
    wishes: dict[Path, frozenset[Wish]] = {}
    """What the stage's functions need of each global. The key is the global's path."""


Answer = TypeVar("Answer")
Question = Callable[[Context], Answer]


class Inquiry:
    """Answers questions about a context, and records each answer."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.answers: dict[Question[object], object] = {}

    def ask(self, question: Question[Answer]) -> Answer:
        answer = self.answers[question] = question(self.context)
        return answer


def is_pixel_stage(context: Context) -> bool:
    return context.stage == "pixel"


def is_intersection_stage(context: Context) -> bool:
    return context.stage == "intersection"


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


class WishesFor(Record, frozen=True):
    path: Path

    def __call__(self, context: Context) -> frozenset[Wish]:
        return context.wishes.get(self.path, frozenset())
