"""What the lowering of a function may depend on, beside the function and its arguments.

Stages share lowered functions. So each records the questions that it asked, and serves any stage that gives the same
answers.
"""

from collections.abc import Callable
from enum import Enum, auto
from typing import TypeVar

from msgspec import Struct as Record

from cooker.hlsl.tree.symbols import Variable
from cooker.lowered.types import Path
from cooker.spirv.packing import Rules

Origins = tuple[frozenset[Variable], ...]
"""For each resource in a value, the globals that it may stand for. All elements of an array count as one."""


class Wish(Enum):
    """One use of a global may decide how all functions must store it."""

    IN_WORDS = auto()
    """Its floats are stored as uints, because SPIR-V compares and exchanges only integers atomically."""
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
    """What any function of the stage stores in the statics that hold resources."""
    wishes: dict[Path, frozenset[Wish]] = {}
    """What any function of the stage needs of a global, by the path of that."""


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
