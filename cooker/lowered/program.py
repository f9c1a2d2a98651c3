"""Routines, and a whole stage."""

from enum import Enum, auto
from typing import NamedTuple

from msgspec import Struct as Record

from cooker.lowered.expressions import Local
from cooker.lowered.statements import Statement
from cooker.lowered.types import Path, Type
from cooker.spirv.enums import ExecutionMode


class Passing(Enum):
    VALUE = auto()
    COPY = auto()
    """The routine changes its own copy of the argument."""
    IN_OUT = auto()
    """The argument is a variable, to which that copy is written back."""


class Parameter(NamedTuple):
    variable: Local
    passing: Passing


class Routine(Record, eq=False, weakref=True):
    """A function of the source, for one choice of the resources that it is given."""

    name: str
    path: Path
    at: int
    result: Type
    parameters: list[Parameter]
    statements: list[Statement]


Modes = dict[ExecutionMode, tuple[int, ...]]
"""A stage's execution modes, each with its operands."""


class Stage(Record, eq=False):
    kind: str
    """Such as `vertex`."""
    modes: Modes
    routines: list[Routine]
    """Each comes after those that it calls. The last is the entry point, which has no parameters and no result."""
