"""What a cook read, as a depfile for Ninja or Make."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from cooker.build.result import CookResult
from cooker.errors import CookerError
from cooker.project.config import Config
from cooker.project.discovery import searched_folders


def depfile(config: Config, result: CookResult, targets: Iterable[Path]) -> bytes:
    """A depfile cannot name a file that may yet appear. Its folder stands in: that changes when the file is made."""
    folders = {next(filter(Path.is_dir, path.parents)) for path in result.absent} | searched_folders(config)
    inputs = "".join(f" \\\n  {_escape(path)}" for path in sorted(result.inputs | folders))
    return os.fsencode(f"{' '.join(map(_escape, targets))}:{inputs}\n")


def _escape(path: Path) -> str:
    text = Path(os.path.abspath(path)).as_posix()
    if re.search(r"[\x00-\x1f\\]", text):
        raise CookerError("a depfile cannot hold a path with a control character or a backslash", path)
    return re.sub(r"[ #]", r"\\\g<0>", text).replace("$", "$$")
