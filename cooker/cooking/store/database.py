"""Opens a SQLite file."""

import os
import sqlite3
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote

Mode = Literal["ro", "rwc"]


def connect(file: Path, mode: Mode, **options: Any) -> sqlite3.Connection:
    # Slashes are quoted too, or SQLite would take a network share's server for the URI's host, and refuse it.
    database: sqlite3.Connection = sqlite3.connect(
        f"file:{quote(os.fsencode(file), safe='')}?mode={mode}", uri=True, **options
    )
    return database
