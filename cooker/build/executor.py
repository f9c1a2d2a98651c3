"""What the pipeline needs of whoever runs its jobs."""

from collections.abc import Iterator, Sequence
from threading import Event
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


class Executor(Protocol):
    def run(self, jobs: Sequence[Job[Result]], cancel: Event) -> Iterator[tuple[int, Result | Crash]]:
        """Gives each job's index and result, in any order. Raises Cancelled soon after `cancel` is set."""

    def close(self) -> None: ...
