"""Runs `cooker export`."""

import json


def export(project, *options):
    """For each stage of the one permutation, its file and its bindings."""
    project.cli("export", "out", "-o", "exported", *options)
    folder = project.root / "exported"
    [row] = json.loads((folder / "index.json").read_text())["shaders"]["main"]
    return {
        stage: (folder / name, json.loads((folder / f"{name}.json").read_text())["bindings"])
        for stage, name in row["stages"].items()
    }
