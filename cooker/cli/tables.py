"""Prints lines and tables for people on standard output, in 80 columns."""

import textwrap
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from cooker.cli.output import printable

WIDTH = 80
_GAP = "  "


def print_line(text: str, indent: int = 0) -> None:
    margin = " " * indent
    print(textwrap.fill(printable(text), WIDTH, initial_indent=margin, subsequent_indent=margin + "    "))


def print_table(heads: Sequence[str], rows: Iterable[Sequence[object]], indent: int = 0) -> None:
    """Columns of whole numbers align right. The widest columns wrap until the table fits."""
    all_rows = list(rows)
    if not all_rows:
        return
    numeric = [any(isinstance(cell, int) for cell in column) for column in zip(*all_rows, strict=True)]
    cells = [list(heads), *([f"{c:,}" if isinstance(c, int) else printable(str(c)) for c in row] for row in all_rows)]
    widths = [max(1, *map(len, column)) for column in zip(*cells, strict=True)]
    while indent + sum(widths) + len(_GAP) * (len(widths) - 1) > WIDTH and max(widths) > 1:
        widths[widths.index(max(widths))] -= 1
    for row in cells:
        for line in zip_longest(*map(_wrap, row, widths), fillvalue=""):
            columns = zip(line, widths, numeric, strict=True)
            padded = (part.rjust(width) if right else part.ljust(width) for part, width, right in columns)
            print((" " * indent + _GAP.join(padded)).rstrip())


def _wrap(cell: str, width: int) -> list[str]:
    """Wraps a cell. Its later lines are indented where there is room, so that they do not look like new rows."""
    indent = _GAP if width > 8 else ""
    return [cell] if len(cell) <= width else textwrap.wrap(cell, width, subsequent_indent=indent)
