"""A test that never runs protects nothing."""

import re
import sys

from support.project import REPOSITORY
from support.tools import run


def test_every_file_with_tests_is_collected():
    command = sys.executable, "-P", "-m", "pytest"  # without -P, the checkout would hide the installed package
    listed = run(*command, "--collect-only", "-q", cwd=REPOSITORY, env={"PYTEST_ADDOPTS": ""})
    collected = {line.partition("::")[0] for line in listed.stdout.splitlines() if "::" in line}
    files = (file for file in (REPOSITORY / "tests").rglob("*.py") if re.search(rb"(?m)^def test_", file.read_bytes()))
    expected = {file.relative_to(REPOSITORY).as_posix() for file in files}
    assert collected == {name for name in expected if sys.platform == "win32" or "/windows/" not in name}
