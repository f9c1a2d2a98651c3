"""Paths as Windows users type them."""

import pytest

import cooker


def test_an_escape_in_double_quotes_is_named_with_its_line(project):
    config = project.root / "cooker.yaml"
    config.write_text('manifests: src\nout: "C:\\temp\\new"\n')
    with pytest.raises(cooker.ProjectError, match=r"cooker\.yaml:2: .*use single quotes"):
        cooker.load_config(config)
