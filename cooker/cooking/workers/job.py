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
    """Jobs of one class take time in proportion to it."""
    ahead: float = 0
    """An estimate of its own work and of all that has to wait for it, in a unit that all orders share."""
    family: str | None = None
    """A worker that has run a job of this family remembers much of what the next one needs."""
    goes_first: bool = False
    """Whether it brings more work to light, so that the longest can be found."""


class Crash(Struct, frozen=True):
    """In place of a result. It is never cached: the cause may lie in the machine."""

    message: str
    is_fatal: bool = False
    """Whether its worker died of it."""


Answers = list[tuple[Order, Any]]
"""Each order with its job's result, or with a Crash."""


class Cancelled(Exception):
    """The sources have changed, so the pass is of no more use."""
