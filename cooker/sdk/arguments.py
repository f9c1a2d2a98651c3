"""Checks a project's `compiler_args`."""

import re
from collections.abc import Iterable, Mapping

from cooker.sdk.settings import SettingError


def refuse_arguments(arguments: Iterable[str], refused: Mapping[str, str]) -> None:
    """Raises SettingError for an argument that may name a file, or that matches a pattern in `refused`.

    Each key of `refused` is a regular expression for options without their leading dashes or slash. Its value tells the
    user what to use instead, as in `{"O.*": "'optimize'"}`.
    """
    for argument in arguments:
        if not re.fullmatch(r"(--?|/)[A-Za-z?][^/\\]*|[\w=,+]+(\.\d+)?", argument):
            message = f"'{argument}' is not an option. If it names a file, the cooker would not see changes to it"
            raise SettingError(message, "compiler_args")
        for pattern, remedy in refused.items():
            if argument[0] in "-/" and re.fullmatch(pattern, argument.lstrip("-/")):
                message = f"'{argument}' in 'compiler_args' would undo what the cooker does: use {remedy}"
                raise SettingError(message, "compiler_args")
