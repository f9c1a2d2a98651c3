"""Adds a task that runs the watcher to VS Code's tasks.json, with matchers that fill the Problems panel."""

import json
from collections.abc import Sequence
from typing import Any

from cooker.base.digests import digest
from cooker.base.errors import Diagnostic
from cooker.editor.jsonc import Document

LABEL = "cooker: watch"

# These match the output of `cooker watch --msvc`, which names each file by its absolute path.
_FILE = r"^((?:[A-Za-z]:)?[\\/].*?)"
_AT_A_LINE = _FILE + r"\((\d+)(?:,(\d+))?\): (error|warning): (.*?)\s*$"
_IN_A_FILE = r"^(?!.*\(\d+(?:,\d+)?\): (?:error|warning): )" + _FILE[1:] + r": (error|warning): (.*?)\s*$"
_BEGINS = r"^started a cook at "
_ENDS = r"^[\d,]+ permutations?, \d+ compiled, \d+ optimized: "


def update(document: Document, watch_arguments: Sequence[str]) -> list[Diagnostic]:
    """Adds the task, or replaces the one of an earlier run. Returns a warning if the user has changed that one."""
    task = _signed(_task(watch_arguments))
    if "version" not in document.value:
        document.append(None, {"version": "2.0.0"})
    for index, existing in enumerate(document.section("tasks", [])):
        if not isinstance(existing, dict) or existing.get("label") != LABEL:
            continue
        if existing == task:
            return []
        if existing == _signed(existing) and not document.has_comments("tasks", index):
            document.replace("tasks", index, task)
            return []
        message = f"kept your own version of the task '{LABEL}'. Delete or rename it to get a new one"
        return [Diagnostic("warning", str(document.path), None, message)]
    document.append("tasks", [task])
    return []


def _task(watch_arguments: Sequence[str]) -> dict[str, Any]:
    matcher = {"owner": "cooker", "source": "cooker", "fileLocation": "absolute"}
    at_a_line = {"regexp": _AT_A_LINE, "file": 1, "line": 2, "column": 3, "severity": 4, "message": 5}
    in_a_file = {"regexp": _IN_A_FILE, "kind": "file", "file": 1, "severity": 2, "message": 3}
    background = {"activeOnStart": True, "beginsPattern": _BEGINS, "endsPattern": _ENDS}
    return {
        "label": LABEL,
        "type": "process",  # no shell reads the arguments, so they need no quoting
        "command": "cooker",
        "args": ["watch", "--msvc", *watch_arguments],
        "isBackground": True,
        "group": "build",
        "problemMatcher": [matcher | {"pattern": each, "background": background} for each in (at_a_line, in_a_file)],
    }


def _signed(task: dict[str, Any]) -> dict[str, Any]:
    """Returns the task with a hash of its other keys in `detail`, by which a later run knows it to be unchanged."""
    contents = json.dumps({key: value for key, value in task.items() if key != "detail"}, sort_keys=True)
    return task | {
        "detail": f"Cooks after every save. Written by cooker editor ({digest(contents.encode()).hex()[:8]})"
    }
