"""From a compiler's log to messages with their places."""

import re

from cooker.base.errors import Diagnostic, Severity
from cooker.base.notes import Note
from cooker.model.compiler import Unit


class LogFormat:
    def __init__(self, compiler: str, pattern: str) -> None:
        """The pattern's groups are `severity` and `message`, and may be `file`, `line` and a better `detail`."""
        self._compiler, self._pattern = compiler, pattern

    def diagnostics(self, log: str, failed: bool) -> tuple[Diagnostic, ...]:
        """Of a run of the preprocessor. A run that `failed` has at least one error."""
        found = []
        for groups in (match.groupdict() for match in re.finditer(self._pattern, log, re.MULTILINE)):
            severity: Severity = "error" if groups["severity"].lower() == "error" else "warning"
            line, message = groups.get("line"), groups.get("detail") or groups["message"]
            found.append(Diagnostic(severity, groups.get("file") or None, int(line) if line else None, message.strip()))
        if failed and not any(each.severity == "error" for each in found):
            found.append(Diagnostic("error", None, None, f"{self._compiler} failed: {' '.join(log.split())}"))
        return tuple(dict.fromkeys(found))

    def notes(self, log: str, failed: bool, unit: Unit) -> list[Note]:
        """Of a compile, in which each line is one token."""
        last = unit.code.count("\n")
        return [
            Note(each.severity, each.message, min(each.line - 1, last) if each.line else None)
            for each in self.diagnostics(log, failed)
        ]
