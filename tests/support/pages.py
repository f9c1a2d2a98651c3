"""Reads the code blocks and tables of a page in docs/, and runs its commands as a reader would."""

import os
import re
import subprocess
import sys
import sysconfig
from typing import NamedTuple

import pytest

from support.project import REPOSITORY
from support.tools import ON_WINE, need

_TIME = r"(?:\([\d.]+ m?s\)|\d\d:\d\d:\d\d)"
_SIZE = r"\b(?:\d+,\d{3}|[5-9]\d\d)\b"


class Block(NamedTuple):
    heading: str
    """The title of the section that the block is in."""
    lead: str
    """The paragraph before the block."""
    language: str
    text: str

    @property
    def file(self):
        """The last file name that the paragraph before the block has in backticks."""
        return re.findall(r"`([\w/]+\.(?:yaml|json|hlsli?|cpp|txt))`", self.lead)[-1]

    @property
    def commands(self):
        """Each `$ command` of a console block, with the lines that the page shows as its output."""
        parts = [part.splitlines() for part in re.split(r"(?m)^\$ ", self.text)[1:]]
        return [(command, shown) for command, *shown in parts]


def sections(page):
    """Returns the text under each `##` heading."""
    _, *parts = re.split(r"(?m)^## (.+)\n", (REPOSITORY / "docs" / page).read_text("utf-8"))
    return dict(zip(parts[::2], parts[1::2], strict=True))


def blocks(page):
    for heading, section in sections(page).items():
        *parts, _ = re.split(r"(?ms)^```(\w+)\n(.*?)^```$", section)
        for prose, language, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            yield Block(heading, prose.strip().rpartition("\n\n")[2], language, text)


def tables(section):
    """Returns each table as the paragraph before it, and its rows as dicts without backticks."""
    for lead, table in re.findall(r"(?m)((?:^[^|\n].*\n)+)\n((?:^\|.*\n)+)", section):
        lines = table.replace("`", "").splitlines()
        titles, _, *rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]
        yield lead, [dict(zip(titles, row, strict=True)) for row in rows]


def in_shell(command):
    """Returns the arguments that run a command line. COOKER_TEST_SHELL names another shell, such as pwsh."""
    if ON_WINE:
        pytest.skip("Wine's PowerShell runs no command")
    shell = need(os.environ.get("COOKER_TEST_SHELL", "powershell" if sys.platform == "win32" else "sh"))
    if re.search(r"(?i)(pwsh|powershell)(\.exe)?$", shell):
        return [shell, "-NoProfile", "-Command", command]
    return [shell, "-c", command]


def readers_environment():
    """Returns the variables of a reader who has activated the Python environment that the cooker is installed in."""
    return os.environ | {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}


def run_line(command, folder, environment):
    """Returns the finished process, whose `stdout` has both streams as a terminal shows them."""
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    return subprocess.run(in_shell(command), cwd=folder, env=environment, timeout=600, **streams)


def assert_shown(shown, output):
    """Holds the output against the page's lines, in which `...` stands for any lines.

    Times may differ. A size of 500 bytes or more may differ by a tenth, as it depends on the versions of libraries.
    """
    page, output = "".join(f"{line}\n" for line in shown), output.replace("\\", "/")
    pattern, sizes = "", []
    for part in re.split(f"(?m)({_TIME}|{_SIZE}|^[.]{{3}}\n| +)", page):
        if part == "...\n":
            pattern += r"(?:.*\n)*?"
        elif re.fullmatch(_TIME, part):
            pattern += _TIME
        elif re.fullmatch(_SIZE, part):
            pattern += r"([\d,]+)"
            sizes.append(int(part.replace(",", "")))
        else:
            pattern += " +" if set(part) == {" "} else re.escape(part)
    complaint = f"the page shows:\n{page}\nbut the output is:\n{output}"
    assert (match := re.fullmatch(pattern, output)), complaint
    assert [int(size.replace(",", "")) for size in match.groups()] == pytest.approx(sizes, rel=0.1), complaint
