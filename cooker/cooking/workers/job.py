"""What workers are given, and what they give back."""

from typing import Any, Protocol, TypeVar

from msgspec import Struct

Result = TypeVar("Result", covariant=True)


class Job(Protocol[Result]):
    def run(self) -> Result: ...


class Order(Struct, eq=False):
    """A job, with what helps to choose when and where it runs. None of that can change its result."""

    job: Job[object]
    size: int = 1
    """The size of the job. Jobs of one class take time in proportion to it."""
    ahead: float = 0
    """An estimate of the job's own work and of all that has to wait for it, in a unit that all orders share."""
    family: str | None = None
    """The name of a group of similar jobs. A worker that has run one remembers much of what the next one needs."""
    goes_first: bool = False
    """Whether the job leads to more jobs. Such jobs run first, so that the longest of all is known early."""


class Crash(Struct, frozen=True):
    """Stands in for the result of a job that failed to run.

    It is never cached, since the cause may lie in the machine.
    """

    message: str
    is_fatal: bool = False
    """Whether the worker died of the crash."""


Answers = list[tuple[Order, Any]]
"""A list of orders, each with its job's result or with a Crash."""


class Cancelled(Exception):
    """Raised when the sources have changed, so that the running pass is of no more use."""
