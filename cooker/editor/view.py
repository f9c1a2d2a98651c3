"""Works out what an editor must be told in order to see the shaders as the cooker does."""

import os
import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from cooker.base.errors import CookerError, Diagnostic, NotFoundError, suggest
from cooker.base.paths import absolute
from cooker.base.text import decode
from cooker.cooking.steps.compilers import load_compiler
from cooker.cooking.steps.expand import Expander
from cooker.cooking.steps.recipe import Recipe
from cooker.cooking.steps.shader_plan import plan_shader
from cooker.hlsl.named_values import numbers_for
from cooker.model.axes import Choices, Row, choose_row, defines_of
from cooker.project.catalog import Catalog
from cooker.project.config import Config
from cooker.project.manifest import ShaderSource
from cooker.project.stage_keys import StageSource


class View(Struct, frozen=True):
    """All paths in it are absolute."""

    defines: dict[str, str]
    include_dirs: list[str]
    aliases: dict[str, str]
    sources: list[str]
    warnings: list[Diagnostic]


class _ChosenStage(Struct, frozen=True):
    """One stage of the permutation that the editor is to show."""

    recipe: Recipe
    stage: StageSource
    axis_values: dict[str, str]

    def macros(self) -> dict[str, str]:
        options = self.recipe.options
        compiler = load_compiler(self.recipe.compiler, options.for_compiler)
        return dict(compiler.macros(self.stage.stage, options.vulkan_minor))


def view_of(config: Config, shader: str | None, choices: Choices, stage: str | None) -> View:
    """Returns the view of one shader's permutation or, without a name, a view that joins all shaders.

    Where the chosen stages give a define different values, the first one wins. A compiler's own macro is included only
    if it has the same value in all of them.
    """
    catalog, warnings = Catalog(config), list[Diagnostic]()
    if shader:
        source = catalog.find(shader)
        permutations = source.permutations
        row = choose_row(shader, permutations.axes, choices, permutations.__contains__) if choices else None
        rows = [(source, row or permutations.default())]
    else:
        if not catalog.is_whole:
            message = "some manifests have errors, so their shaders are left out: run `cooker cook` to see them"
            warnings.append(Diagnostic("warning", None, None, message))
        rows = _rows_of_all(catalog.shaders(), choices)
    chosen = [each for source, row in rows if row is not None for each in _stages(source, row, config)]
    if stage:
        labels = dict.fromkeys(each.stage.label for each in chosen)
        if stage not in labels:
            raise NotFoundError(f"there is no stage '{stage}'; {suggest(stage, labels)}")
        chosen = [each for each in chosen if each.stage.label == stage]

    defines: dict[str, str] = {}
    for each in chosen:
        for name, value in (each.stage.defines | each.axis_values).items():
            defines.setdefault(name, value)
    macros = [each.macros() for each in chosen] or [{}]
    common = {name: value for name, value in macros[0].items() if all(each.get(name) == value for each in macros)}
    numbers = _numbers_of_named_values(chosen, warnings)
    include_dirs = [folder for each in chosen for folder in each.recipe.search.folders]
    return View(
        defines=common | numbers | (defines if chosen else config.defines),
        include_dirs=list(dict.fromkeys([*include_dirs, *map(os.path.abspath, config.include_dirs)])),
        aliases={prefix: os.path.abspath(folder) for prefix, folder in config.include_aliases.items()},
        sources=[absolute(each.stage.source, os.path.dirname(each.recipe.manifest)) for each in chosen],
        warnings=warnings,
    )


def _rows_of_all(shaders: Sequence[ShaderSource], choices: Choices) -> list[tuple[ShaderSource, Row | None]]:
    """Returns a row for each shader that has the chosen values, or that lacks the chosen axes."""
    axes = dict.fromkeys(axis.name for shader in shaders for axis in shader.permutations.axes)
    for name in choices:
        if name not in axes:
            raise NotFoundError(f"no shader has an axis '{name}'; {suggest(name, axes)}")
    rows: list[tuple[ShaderSource, Row | None]] = []
    faults: dict[str, CookerError] = {}
    honoured: set[str] = set()
    for shader in shaders:
        permutations = shader.permutations
        own_choices = {axis.name: choices[axis.name] for axis in permutations.axes if axis.name in choices}
        if not own_choices:
            rows.append((shader, permutations.default()))
            continue
        try:
            rows.insert(0, (shader, choose_row(shader.name, permutations.axes, own_choices, permutations.__contains__)))
            honoured.update(own_choices)
        except NotFoundError as fault:
            faults = dict.fromkeys(own_choices, fault) | faults
    for name, first_fault in faults.items():
        if name not in honoured:
            raise first_fault
    return rows


def _stages(shader: ShaderSource, row: Row, config: Config) -> Iterator[_ChosenStage]:
    plan = plan_shader(shader, config, [row])
    for stage in plan.recipe.stages:
        if not stage.is_ready_made:
            yield _ChosenStage(plan.recipe, stage, defines_of(plan.axes, row))


def _numbers_of_named_values(chosen: Sequence[_ChosenStage], warnings: list[Diagnostic]) -> dict[str, str]:
    """Returns a number for each name among an axis's values, as in `QUALITY: [LOW, HIGH]`.

    To an editor's preprocessor, an unknown name is 0, so `#if QUALITY == HIGH` would always hold. An axis gets no
    numbers if the source never spells its names, or gives one a meaning of its own: as a macro, or as a type, function
    or constant, which is still there after the cooker's preprocessor.
    """
    axes = [values for each in chosen for values in each.recipe.choices.values()]
    if not axes:
        return {}
    files: dict[str, bytes] = {}
    meaningful: set[str] = set()
    reading = os.urandom(8)
    for each in chosen:
        expanded = Expander(each.recipe, each.axis_values, reading).expand(each.stage)
        files |= {file.path: file.data for file in expanded.includer.opened.values()}
        meaningful.update(re.findall(r"\w+", re.sub(r'"[^"\n]*"', "", expanded.result.text)))
        if expanded.failed:
            error = next(fault for fault in expanded.result.diagnostics if fault.severity == "error")
            message = f"the named values of axes get no numbers until this error is mended: {error.message}"
            warnings.append(Diagnostic("warning", error.file, error.line, message))
            return {}
    source = "\n".join(map(decode, files.values()))
    meaningful.update(re.findall(r"#[ \t]*define[ \t]+(\w+)", source))
    spelt = set(re.findall(r"\w+", source))
    plain = [
        axis for axis in dict.fromkeys(axes) if meaningful.isdisjoint(axis.names) and spelt.intersection(axis.names)
    ]
    return {name: str(number) for name, number in numbers_for(plain).items()}
