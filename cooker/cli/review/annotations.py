"""Diagnostics as the workflow commands of GitHub Actions, which show them beside the lines of a pull request."""

from pathlib import Path

from cooker import Diagnostic
from cooker.cli.output import message_lines, printable
from cooker.cli.review.repository import path_in

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def annotation(diagnostic: Diagnostic, root: Path) -> str:
    """Returns one line, such as `::error file=shaders/lit.hlsl,line=3,col=9::the message`."""
    lines, properties = message_lines(diagnostic), {}
    if diagnostic.file and (path := path_in(root, diagnostic.file)):
        properties = {"file": path, "line": diagnostic.line, "col": diagnostic.line and diagnostic.column}
    elif diagnostic.file:  # GitHub cannot show a file outside the repository, so the message names it
        place = f"{diagnostic.file}:{diagnostic.line}" if diagnostic.line else diagnostic.file
        lines[0] = f"{printable(place)}: {lines[0]}"
    listed = ",".join(f"{name}={str(value).translate(_IN_PROPERTY)}" for name, value in properties.items() if value)
    command = f"::{diagnostic.severity} {listed}" if listed else f"::{diagnostic.severity}"
    return command + "::" + "\n".join(lines).translate(_IN_MESSAGE)
