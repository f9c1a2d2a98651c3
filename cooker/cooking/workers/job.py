"""What workers are given, and what they give back."""

from typing import Protocol, TypeVar

from msgspec import Struct

Result = TypeVar("Result", covariant=True)


class Job(Protocol[Result]):
    def run(self) -> Result: ...


class Crash(Struct, frozen=True):
    """In place of a result. It is never cached: the cause may lie in the machine."""

    message: str
    is_fatal: bool = False
    """Whether its worker died of it."""


class Cancelled(Exception):
    """The sources have changed, so the pass is of no more use."""
