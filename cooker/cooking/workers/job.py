"""What workers are given, and what they give back."""

from collections.abc import Sequence
from typing import Generic, Protocol, TypeVar

from msgspec import Struct

Result = TypeVar("Result", covariant=True)


class Job(Protocol[Result]):
    def run(self) -> Result: ...


class Batch(Struct, Generic[Result], frozen=True):
    jobs: Sequence[Job[Result]]

    def run(self) -> list[Result]:
        return [job.run() for job in self.jobs]


class Crash(Struct, frozen=True):
    """In place of a result. It is never cached: the cause may lie in the machine."""

    message: str


class Cancelled(Exception):
    """The sources have changed, so the pass is of no more use."""
