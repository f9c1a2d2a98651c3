"""Joins the parts in runtime/reader into runtime/cooker.c, the one file that engines drop in.

python -m scripts.reader [--check]
"""

import re
import sys
from pathlib import Path

RUNTIME = Path(__file__).parents[1] / "runtime"

_NOTICE = "/* scripts/reader.py writes this file from the parts in runtime/reader. Edit those. */\n\n"


def main() -> int:
    parts, target = RUNTIME / "reader", RUNTIME / "cooker.c"
    whole = (parts / "reader.c").read_text()
    text = _NOTICE + re.sub(r'(?m)^#include "(\w+\.c)"$', lambda match: (parts / match[1]).read_text(), whole)[:-1]
    if "--check" not in sys.argv:
        target.write_text(text, newline="\n")
    elif target.read_text() != text:
        print("runtime/cooker.c is out of date: run python -m scripts.reader")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
