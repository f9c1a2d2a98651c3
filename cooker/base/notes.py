"""Messages from inside a cook. They hold no path or line, so that the cache can keep them through edits."""

from msgspec import Struct

from cooker.base.errors import Severity, Topic


class Note(Struct, frozen=True):
    severity: Severity
    message: str
    token: int | None = None
    """Where in the stage's live code."""
    subject: str | None = None
    """Or, for a step that has no source, what it is about: a key of `Compiled.places`."""
    instances: tuple[tuple[str, int | None], ...] = ()
    """The instances of templates that it arose in, from the innermost out, each with the token that asked for it."""
    topic: Topic | None = None


class ShaderFault(Exception):
    """Ends one step for one stage, with an error for the user."""

    def __init__(self, message: str, token: int | None = None, subject: str | None = None) -> None:
        super().__init__(message)
        self.note = Note("error", message, token, subject)
