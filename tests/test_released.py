"""A program written against a release keeps working. tests/bundle/stored holds the released bundles."""

import inspect
import re
from importlib import import_module
from pathlib import Path

import pytest
import yaml

from support.tools import COOKER, run

RELEASED = yaml.safe_load(Path(__file__).with_name("released.yaml").read_text())


@pytest.mark.parametrize("module", RELEASED["modules"])
def test_names_fields_and_parameters(module):
    for name, parts in RELEASED["modules"][module].items():
        found = getattr(import_module(module), name)
        if inspect.isfunction(found):
            parameters = list(inspect.signature(found).parameters.values())
            assert [each.name for each in parameters[: len(parts)]] == parts
            assert all(each.default is not each.empty for each in parameters[len(parts) :]), name
            continue
        assert all(hasattr(found, part) for part in parts), name
        if parts and hasattr(found, "__struct_fields__"):
            positional = [part for part in parts if part in found.__match_args__]
            assert list(found.__match_args__[: len(positional)]) == positional


@pytest.mark.parametrize("command", RELEASED["commands"])
def test_commands_and_flags(command):
    offered = re.findall(r"(?<![\w-])--?[A-Za-z][\w-]*", run(*COOKER, command, "--help").stdout)
    assert set(RELEASED["commands"][command]) <= set(offered)
