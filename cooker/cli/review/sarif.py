"""Diagnostics as a log in SARIF 2.1.0, the format that code scanning services and some editors read."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

import cooker
from cooker import Diagnostic
from cooker.cli.output import message_lines
from cooker.cli.review.repository import path_in

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_ROOT = "%SRCROOT%"
_RULES = {
    "error": "An error in a shader, a manifest or a config",
    "warning": "A warning about a shader or its settings",
}


def log(diagnostics: Sequence[Diagnostic], root: Path, config: Path | None, is_complete: bool) -> bytes:
    """Returns the log. `is_complete` is false if the cook did not get to look at every shader.

    GitHub rejects a log that has a result without a location. So a diagnostic that names no file is placed at the
    config, and if there is no config either, it becomes a notification of the run.
    """
    results, notifications = [], []
    for diagnostic in diagnostics:
        entry: dict[str, object] = {"level": diagnostic.severity, "message": {"text": _message(diagnostic)}}
        if file := diagnostic.file or (config and str(config)):
            location = _location(file, diagnostic, root)
            results.append({"ruleId": f"cooker/{diagnostic.severity}", **entry, "locations": [location]})
        else:
            notifications.append(entry)
    rules = [
        {"id": f"cooker/{level}", "shortDescription": {"text": text}, "defaultConfiguration": {"level": level}}
        for level, text in _RULES.items()
    ]
    run = {
        "tool": {"driver": {"name": "shader-cooker", "version": cooker.__version__, "rules": rules}},
        "invocations": [{"executionSuccessful": is_complete, "toolExecutionNotifications": notifications}],
        "originalUriBaseIds": {_ROOT: {"uri": root.as_uri().removesuffix("/") + "/"}},
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2).encode() + b"\n"


def is_log(data: bytes) -> bool:
    """Returns whether a file's contents are a SARIF log, from any tool."""
    try:
        document = json.loads(data)
    except (ValueError, RecursionError):
        return False
    return isinstance(document, dict) and document.keys() >= {"version", "runs"}


def _message(diagnostic: Diagnostic) -> str:
    """In a message of SARIF, `{0}` would be a placeholder and `a[0](1)` a link, so both are escaped."""
    text = "\n".join(message_lines(diagnostic)).encode(errors="backslashreplace").decode()
    return re.sub(r"\[([^\[\]]*)\]\(", r"\\[\1\\](", text.replace("{", "{{").replace("}", "}}"))


def _location(file: str, diagnostic: Diagnostic, root: Path) -> dict[str, object]:
    if path := path_in(root, file):
        artifact = {"uri": quote(os.fsencode(path)), "uriBaseId": _ROOT}
    else:
        artifact = {"uri": Path(os.path.abspath(file)).as_uri()}
    region = {"startLine": max(diagnostic.line or 1, 1)}  # GitHub needs a line even for a message about a whole file
    if diagnostic.line and diagnostic.column:
        region["startColumn"] = diagnostic.column
    return {"physicalLocation": {"artifactLocation": artifact, "region": region}}
