"""Turns a compiler's log into messages that know their places in the source."""

import re

from cooker.base.errors import Diagnostic, Severity
from cooker.base.notes import Note
from cooker.model.compiler import Unit


class LogFormat:
    def __init__(self, compiler: str, pattern: str) -> None:
        """Takes the compiler's name, and a regular expression that matches one message in its log.

        The pattern must have the named groups `severity` and `message`. It may also have `file`, `line` and `detail`.
        Where `detail` matches, it is shown in place of `message`.
        """
        self._compiler, self._pattern = compiler, pattern

    def diagnostics(self, log: str, failed: bool) -> tuple[Diagnostic, ...]:
        """Returns the messages in the log of a preprocessor run. If the run `failed`, at least one is an error."""
        diagnostics = []
        for groups in (match.groupdict() for match in re.finditer(self._pattern, log, re.MULTILINE)):
            severity: Severity = "error" if groups["severity"].lower() == "error" else "warning"
            line, message = groups.get("line"), groups.get("detail") or groups["message"]
            diagnostics.append(
                Diagnostic(severity, groups.get("file") or None, int(line) if line else None, message.strip())
            )
        if failed and not any(each.severity == "error" for each in diagnostics):
            diagnostics.append(Diagnostic("error", None, None, f"{self._compiler} failed: {' '.join(log.split())}"))
        return tuple(dict.fromkeys(diagnostics))

    def notes(self, log: str, failed: bool, unit: Unit) -> list[Note]:
        """Returns the messages in the log of a compile.

        Each line of the unit is one token, so each note names a token.
        """
        last = unit.code.count("\n")
        return [
            Note(each.severity, each.message, min(each.line - 1, last) if each.line else None)
            for each in self.diagnostics(log, failed)
        ]
