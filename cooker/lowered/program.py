"""The routines of the lowered form, and the stage that is made of them."""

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
    """The argument is a variable. The routine changes its own copy, which is then written back to the variable."""


class Parameter(NamedTuple):
    variable: Local
    passing: Passing


class Signature(Record, frozen=True):
    """All that a call knows of the routine that it calls.

    A call does not hold the routine itself, so a caller can be reused when only the callee's statements change.
    """

    name: str
    path: Path
    """The routine's identity, which differs from that of every other routine in the stage."""
    result: Type
    parameters: tuple[tuple[Type, Passing], ...]


class Routine(Record, eq=False, weakref=True):
    """A function of the source, for one choice of the resources that it is given."""

    name: str
    path: Path
    at: int
    result: Type
    parameters: list[Parameter]
    statements: list[Statement]

    @property
    def signature(self) -> Signature:
        parameters = tuple([(variable.type, passing) for variable, passing in self.parameters])
        return Signature(self.name, self.path, self.result, parameters)


Modes = dict[ExecutionMode, tuple[int, ...]]
"""A stage's execution modes, each with its operands."""


class Stage(Record, eq=False):
    kind: str
    """The kind of stage, such as `vertex`."""
    modes: Modes
    routines: list[Routine]
    """The stage's routines, each after those that it calls.

    The last is the entry point, which has no parameters or result.
    """
