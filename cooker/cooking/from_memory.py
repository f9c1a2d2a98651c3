"""Cooks one shader whose source is in memory, to a bundle in memory."""

import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from cooker.base.disk import Disk
from cooker.base.documents import Node
from cooker.base.errors import Diagnostic, NotFoundError, ProjectError
from cooker.base.paths import absolute
from cooker.bundle.reader import Bundle, Shader
from cooker.bundle.writer import write_bundle
from cooker.cooking.steps.permutations import cook_permutations
from cooker.cooking.steps.shader_plan import plan_shader
from cooker.cooking.workspace import Workspace
from cooker.project.config import devices_of
from cooker.project.manifest import read_shader
from cooker.project.tier import Tier


class SourceResult(Struct, kw_only=True, dict=True):
    name: str
    bundle: bytes = b""
    """The bundle, as a file would hold it. It is empty after an error."""
    diagnostics: list[Diagnostic] = []
    compiled: int = 0
    optimized: int = 0
    inputs: set[Path] = set()
    """The files on disk that the cook read, or sought in vain."""

    @property
    def ok(self) -> bool:
        return bool(self.bundle)

    @cached_property
    def shader(self) -> Shader:
        if not self.bundle:
            raise NotFoundError(f"'{self.name}' did not cook: {self.diagnostics[-1]}")
        return Bundle(self.name, data=self.bundle)[self.name]


def cook_source(
    workspace: Workspace, name: str, source: str, includes: Mapping[str, str], keys: Mapping[str, object]
) -> SourceResult:
    """Cooks one shader from texts, which count as files beside the config, or else in the working folder."""
    config = workspace.config
    folder = Path(os.path.abspath(config.file.parent if config.file else os.curdir))
    texts = {f"{name}.hlsl": source, **includes}
    if not all(isinstance(text, str) for text in texts.values()):
        raise ProjectError("a source and its includes must be text, not bytes")
    in_memory = {os.path.normpath(folder / os.fspath(path).replace("\\", "/")): text for path, text in texts.items()}
    disk = Disk()
    try:
        devices = devices_of(config, disk)
        node = _as_node({"source": f"{name}.hlsl", **keys}, Node("", folder / f"<{name.replace('/', '_')}>", 1))
        plan = plan_shader(read_shader(name, node, 1, Tier.of(config)), config)
    except ProjectError as error:
        return SourceResult(name=name, diagnostics=[error.diagnostic])
    plan = replace(plan, recipe=replace(plan.recipe, search=replace(plan.recipe.search, in_memory=in_memory)))

    workspace.workers.start(config)
    [cooked] = cook_permutations(workspace, [plan], devices)
    diagnostics = cooked.diagnostics
    if config.warnings_as_errors:
        diagnostics = [replace(each, severity="error") for each in diagnostics]
    is_good = cooked.ok and not any(each.severity == "error" for each in diagnostics)
    return SourceResult(
        name=name,
        bundle=bytes(write_bundle([cooked.table()], workspace.spool.load, config.compression)) if is_good else b"",
        compiled=workspace.runs["CompileJob"],
        optimized=workspace.runs["OptimizeJob"],
        inputs={Path(absolute(probe.name, probe.folder)) for probe in cooked.probes} | set(map(Path, disk.inputs())),
        diagnostics=Diagnostic.merged([*diagnostics, *workspace.finish()]),
    )


def _as_node(value: object, place: Node) -> Node:
    if isinstance(value, Mapping):
        return place.like({str(key): _as_node(each, place) for key, each in value.items()})
    if isinstance(value, list | tuple | range):
        return place.like([_as_node(each, place) for each in value])
    return place.like("" if value is None else str(value))
