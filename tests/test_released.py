"""A program that follows a release's docs keeps working. tests/bundle/stored holds the released bundles."""

import inspect
import re
import sys
from importlib import import_module
from pathlib import Path

import pytest
import yaml

from support.project import REPOSITORY
from support.tools import COOKER, run

RELEASED = yaml.safe_load(Path(__file__).with_name("released.yaml").read_text())


@pytest.mark.parametrize("module", RELEASED["modules"])
def test_names_fields_and_parameters(module):
    for name, parts in RELEASED["modules"][module].items():
        item = getattr(import_module(module), name)
        if not inspect.isfunction(item):
            assert [part for part in parts or () if not hasattr(item, part)] == [], name
        elif parts is not None:
            parameters = inspect.signature(item).parameters
            positional = [each.name for each in parameters.values() if each.kind != each.KEYWORD_ONLY]
            shown = [part for part in parts if not part.endswith("=")]
            assert positional[: len(shown)] == shown, name
            assert {part.rstrip("=") for part in parts} <= set(parameters), name
            assert all(each.default is not each.empty for each in parameters.values() if each.name not in shown), name


@pytest.mark.parametrize("module", ["cooker.sdk", "cooker.sdk.glslang", "cooker.sdk.hlsl", "cooker.sdk.spirv"])
def test_the_toolkit_has_only_what_its_page_names(module):
    page = (REPOSITORY / "docs/plugins.md").read_text("utf-8")
    code = " ".join(re.findall(r"```.*?```|`[^`]+`", page, re.DOTALL))
    assert set(import_module(module).__all__) - set(re.findall(r"\w+", code)) == set()


def test_dir_lists_the_public_names_and_loads_none_of_them():
    program = "import cooker, sys; print(*dir(cooker)); print(*(name for name in sys.modules if 'cooker.' in name))"
    names, loaded = (line.split() for line in run(sys.executable, "-c", program).stdout.splitlines())
    assert [name for name in names if not name.startswith("_")] == import_module("cooker").__all__
    assert "cook" in names and "__version__" in names and not loaded


@pytest.mark.parametrize("command", RELEASED["commands"])
def test_commands_and_flags(command):
    offered = re.findall(r"(?<![\w-])--?[A-Za-z][\w-]*", run(*COOKER, command, "--help").stdout)
    assert set(RELEASED["commands"][command]) <= set(offered)
