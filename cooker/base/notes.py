"""Messages from inside a cook. They hold no path or line, so that the cache can keep them through edits."""

from msgspec import Struct

from cooker.base.errors import Severity, Topic


class Note(Struct, frozen=True):
    severity: Severity
    message: str
    token: int | None = None
    """The index of the token in the stage's live code that the note is about."""
    subject: str | None = None
    """What the note is about, as a key of `Compiled.places`.

    A step that sees no source gives this in place of a token.
    """
    instances: tuple[tuple[str, int | None], ...] = ()
    """The template instances that the note arose in, innermost first, each with the token that asked for it."""
    topic: Topic | None = None


class ShaderFault(Exception):
    """Ends one step for one stage, with an error for the user."""

    def __init__(self, message: str, token: int | None = None, subject: str | None = None) -> None:
        super().__init__(message)
        self.note = Note("error", message, token, subject)
