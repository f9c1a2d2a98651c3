"""Runs an importer, and writes what it finds as manifests and a config."""

import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import yaml

from cooker.base import plugins
from cooker.base.errors import ProjectError
from cooker.base.paths import relative
from cooker.base.writing import refuse_to_overwrite, write_whole
from cooker.model.defines import as_hlsl
from cooker.sdk.importer import ImportedProject, ImportedShader, Importer


def import_project(
    importer: str,
    path: str | os.PathLike[str],
    folder: str | os.PathLike[str],
    *,
    defines: Mapping[str, str | None] | None = None,
    overwrite: bool = False,
    arguments: Sequence[str] = (),
) -> ImportedProject:
    """Imports the project at `path`, and writes `cooker.yaml` and its manifests into `folder`.

    `arguments` are passed on to the importer. A define whose value is None stands for `-D NAME`, which some tools treat
    differently from `-D NAME=1`.
    """
    reader: Importer = plugins.find("importers", importer).load()
    typed_defines = (defines or {}).items()
    values = {name: "1" if value is None else as_hlsl(value) for name, value in typed_defines}
    if reader.takes_defines_as_arguments:
        arguments = [
            *(f"-D{name}" if value is None else f"-D{name}={value}" for name, value in typed_defines),
            *arguments,
        ]
    project = reader.read_with(Path(os.path.abspath(path)), values, arguments)
    if not any(project.manifests.values()):
        for why in project.warnings[-1:]:
            raise ProjectError(f"there is no shader to import: {why.message}", why.file, why.line)
        raise ProjectError("there is no shader to import", path)
    common = _common_settings([shader for shaders in project.manifests.values() for shader in shaders])
    if "include_dirs" in project.config:  # a shader's folders add to the config's, and must not replace them
        common.pop("include_dirs", None)
    documents: dict[Path, object] = {
        Path(folder, "manifests", f"{name}.yaml"): {
            "shaders": {shader.name: _entry(shader, common) for shader in shaders}
        }
        for name, shaders in project.manifests.items()
        if shaders
    }
    documents[Path(folder, "cooker.yaml")] = {"manifests": list(documents), **project.config, **common}
    sources = {shader.source for shaders in project.manifests.values() for shader in shaders}
    texts = {file: _dump(document, file.parent).encode() for file, document in documents.items()}
    for file, text in texts.items():
        refuse_to_overwrite(file, [path, *sources])
        if not overwrite and file.exists() and file.read_bytes() != text:
            raise ProjectError("the file exists and differs: import into another folder, or add --force", file)
    for file, text in texts.items():
        write_whole(file, text)
    return project


def _common_settings(shaders: list[ImportedShader]) -> dict[str, object]:
    """Returns the settings that all shaders have alike, which go to the config.

    `shader_model` and `compiler_args` stay with the shaders unless all use one compiler, because a shader with another
    compiler than the config's would not inherit them.
    """
    settings = [{"compiler": each.compiler, **each.settings} for each in shaders]
    common = {key: value for key, value in settings[0].items() if all(each.get(key) == value for each in settings)}
    skipped = () if "compiler" in common else ("shader_model", "compiler_args")
    return {key: value for key, value in common.items() if value and key not in skipped}


def _entry(shader: ImportedShader, common: dict[str, object]) -> dict[str, object]:
    rows = list({tuple(sorted(row.items())): row for row in shader.rows}.values())
    names = dict.fromkeys(name for row in rows for name in row)
    values = {name: list(dict.fromkeys(row.get(name) for row in rows)) for name in names}
    defines = {name: choices[0] for name, choices in values.items() if len(choices) == 1}
    axes = {name: choices for name, choices in values.items() if len(choices) > 1}
    is_product = math.prod(map(len, axes.values())) == len(rows) and not any(None in each for each in axes.values())
    explicit = [{name: value for name, value in row.items() if name in axes} for row in rows]
    entry = {
        "source": shader.source,
        "compiler": shader.compiler,
        "stages": {shader.stage: shader.entry},
        "defines": defines,
        "permutations": axes if is_product else explicit,
        **shader.settings,
    }
    return {key: value for key, value in entry.items() if value and key not in common}


def _dump(document: object, base: Path) -> str:
    class Dumper(yaml.SafeDumper):
        yaml_implicit_resolvers = {}  # noqa: RUF012  (the cooker reads values as typed, so `1` needs no quotes)

        def ignore_aliases(self, data: object) -> bool:
            return True

    Dumper.add_multi_representer(Path, lambda dumper, path: dumper.represent_str(relative(path, base)))
    return yaml.dump(document, Dumper=Dumper, sort_keys=False, default_flow_style=None, allow_unicode=True, width=120)
