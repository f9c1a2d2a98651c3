"""DXC's log as messages."""

import re

from cooker.errors import Diagnostic

_ENTRY = re.compile(r"^(?:(\S*):(\d+):\d+: )?(?:fatal )?(error|warning): (.*)", re.MULTILINE)


def read_log(log: str, failed: bool) -> list[Diagnostic]:
    found = [
        Diagnostic("error" if level == "error" else "warning", file or None, int(line) if line else None, text.strip())
        for file, line, level, text in _ENTRY.findall(log)
    ]
    if failed and not any(each.severity == "error" for each in found):
        found.append(Diagnostic("error", None, None, f"DXC failed: {' '.join(log.split())}"))
    return found
