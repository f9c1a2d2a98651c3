"""glslang's log as messages that a person can use."""

import re
from collections.abc import Iterator

from cooker.errors import Diagnostic, Severity

_ENTRY = re.compile(r"(?i:(error|warning|missing functionality)): (?:(.*?):(-?\d+): )?(?:'(.*?)' : )?(.*)")
_NOISE = re.compile(r"compilation (terminated|errors)|HLSL parsing failed|Could not process include")


def read_log(log: str) -> Iterator[Diagnostic]:
    failed = False
    for line in log.splitlines():
        if not (match := _ENTRY.match(line)) or _NOISE.search(line):
            continue
        level, file, number, subject, text = match.groups()
        text = " ".join(text.split())
        if text.lower() == "expected":
            if failed:
                continue  # the parser says this of each rule that it leaves after an error
            text = f"syntax error: expected {subject}"
        elif subject:
            text = f"'{subject}': {text}"
        severity: Severity = "warning" if level.lower() == "warning" else "error"
        failed |= severity == "error"
        yield Diagnostic(severity, file, int(number) if number else None, text)
