"""A shader of a manifest, made ready to cook under a config."""

import os
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from cooker.base import plugins
from cooker.base.errors import PluginError, ProjectError, Topic
from cooker.base.paths import relative
from cooker.base.plugins import Plugin
from cooker.cooking.steps.compilers import load_compiler
from cooker.cooking.steps.recipe import Recipe
from cooker.cooking.steps.specialize import Specialization
from cooker.hlsl.includes import SearchPath
from cooker.layout.shared_sets import Unlike
from cooker.model.axes import Axis, NamedValues, Row
from cooker.model.constants import SpecializedAxis
from cooker.model.limits import MAX_PERMUTATIONS
from cooker.model.options import Heaps, Options
from cooker.model.pipeline import Group
from cooker.model.stages import CLASSIC
from cooker.project.config import Config, place_in
from cooker.project.manifest import ShaderSource
from cooker.sdk.settings import SettingError


class SharedFiles(Struct, frozen=True):
    """The files that declare a shader's shared sets.

    They are read with the config's own defines, folders, compiler and options, so that every pipeline gets the same
    sets.
    """

    sources: dict[int, str]
    """The file of each set, relative to the manifest."""
    defines: dict[str, str]
    recipe: Recipe
    unlike: Unlike


class ShaderPlan(Struct, frozen=True, eq=False):
    name: str
    line: int
    axes: tuple[Axis, ...]
    declared: dict[str, tuple[str, ...]]
    """Each axis's values before the config narrowed them."""
    rows: Sequence[Row]
    """The permutations to cook."""
    complete: bool
    """Whether `rows` has all the permutations that the manifest gives."""
    recipe: Recipe
    remapper: Plugin | None
    limits: dict[str, int]
    groups: tuple[Group, ...]
    shared: SharedFiles | None
    specialized: tuple[SpecializedAxis, ...]
    has_own_layout: bool
    """Whether the manifest sets `layout` for this shader."""

    def compiled_as(self, row: Row) -> Row:
        """Returns the row that is compiled for this one: the same, with each specialized axis at its first value.

        That row need not be a permutation of the shader.
        """
        if not self.specialized:
            return row
        specialized = {each.position for each in self.specialized}
        return tuple(0 if at in specialized else value for at, value in enumerate(row))

    @property
    def plugins(self) -> tuple[Plugin, ...]:
        of_shared_sets = self.shared.recipe.compiler if self.shared else None
        return tuple(filter(None, (self.recipe.compiler, self.remapper, of_shared_sets)))


def plan_shader(shader: ShaderSource, config: Config, rows: Sequence[Row] | None = None) -> ShaderPlan:
    """Returns the plan to cook these rows of the shader, or all its rows if none are given."""
    axes, options = shader.permutations.axes, _options_for(shader, config)
    declared = {axis.name: tuple(filter(None, axis.values)) for axis in shader.permutations.declared}
    defines = {name: value for name, value in config.defines.items() if name not in declared}
    recipe = Recipe(
        manifest=str(shader.manifest),
        stages=tuple(replace(stage, defines=defines | stage.defines) for stage in shader.stages),
        choices=_choices(shader, declared, config),
        always_defined=tuple(
            axis.name for axis in shader.permutations.declared if len(axis.values) > 1 and None not in axis.values
        ),
        specialized=tuple(Specialization.of(each, axes[each.position].values) for each in shader.specialized),
        search=SearchPath(
            tuple(map(os.path.abspath, (*shader.include_dirs, *config.include_dirs))),
            {prefix: os.path.abspath(folder) for prefix, folder in config.include_aliases.items()},
        ),
        compiler=_compiler_for(shader, config, options),
        options=options,
    )
    remapper = plugins.find("remappers", options.remap.plugin) if options.remap.plugin else None
    chosen = _all_rows(shader) if rows is None else rows
    limits, shared = _limits_for(shader, config, options), _shared_files(shader, config, recipe)
    is_complete = rows is None and not shader.permutations.depends_on_config
    return ShaderPlan(
        name=shader.name,
        line=shader.line,
        axes=axes,
        declared=declared,
        rows=chosen,
        complete=is_complete,
        recipe=recipe,
        remapper=remapper,
        limits=limits,
        groups=shader.groups,
        shared=shared,
        specialized=shader.specialized,
        has_own_layout="layout" in shader.options,
    )


def _choices(shader: ShaderSource, declared: dict[str, tuple[str, ...]], config: Config) -> dict[str, NamedValues]:
    """Returns the values of each axis that has names among them.

    The config's axes count for every shader, since a define or a guard's default may have one of their names.
    """
    values_by_axis = config.axes | declared
    orders = {name: order for name, order in config.orders.items() if {*values_by_axis.get(name, ())} <= {*order}}
    orders |= dict(shader.permutations.orders)
    open_ended = {axis.name for axis in shader.permutations.declared if None in axis.values} - orders.keys()
    choices = {
        name: NamedValues(orders.get(name, values), name in orders, name not in open_ended)
        for name, values in values_by_axis.items()
    }
    return {name: each for name, each in choices.items() if each.names}


def _options_for(shader: ShaderSource, config: Config) -> Options:
    options = config.options
    if shader.compiler not in (None, config.compiler):  # the config's arguments are meant for the config's compiler
        options = replace(options, compiler_args=(), shader_model=None)
    return replace(options, **shader.options)


def _limits_for(shader: ShaderSource, config: Config, options: Options) -> dict[str, int]:
    """Returns the shader's limits. Pipelines that share the config's sets must have its range of push constants too."""
    has_its_heaps = options.heaps == config.options.heaps != Heaps()
    if "maxPushConstantsSize" in shader.limits and (
        has_its_heaps or (config.shared_sets and shader.shared_sets is None)
    ):
        message = "pipelines that share sets all have the same push constants: set maxPushConstantsSize in the config"
        raise ProjectError(message, shader.manifest, shader.line)
    return config.limits | shader.limits


def _shared_files(shader: ShaderSource, config: Config, recipe: Recipe) -> SharedFiles | None:
    files = config.shared_sets if shader.shared_sets is None else shader.shared_sets
    sources = {number: relative(os.path.abspath(file), shader.manifest.parent) for number, file in files.items()}
    if not sources:
        return None
    compiler = _find_compiler(config.compiler, config.options, replace(shader, option_lines={}), config)
    theirs, mine = (
        load_compiler(compiler, config.options.for_compiler),
        load_compiler(recipe.compiler, recipe.options.for_compiler),
    )
    unlike = Unlike(
        (recipe.options.packing, recipe.options.row_major) != (config.options.packing, config.options.row_major),
        mine.has_16_bit_halves != theirs.has_16_bit_halves,
    )
    # The shader's own folders come first.
    search = replace(recipe.search, folders=recipe.search.folders[len(shader.include_dirs) :])
    common = replace(
        recipe,
        stages=(),
        choices={},
        always_defined=(),
        specialized=(),
        search=search,
        compiler=compiler,
        options=config.options,
    )
    return SharedFiles(sources, config.defines, common, unlike)


def _all_rows(shader: ShaderSource) -> list[Row]:
    if (size := shader.permutations.size_before_exclusions()) > MAX_PERMUTATIONS:
        message = (
            f"shader '{shader.name}' has {size:,} permutations, and the limit is {MAX_PERMUTATIONS:,}. "
            "Drop an axis, or cook only a list of used ones"
        )
        raise ProjectError(message, shader.manifest, shader.line)
    if not (rows := list(shader.permutations)) and not shader.permutations.depends_on_config:
        raise ProjectError(f"'exclude' drops every permutation of '{shader.name}'", shader.manifest, shader.line)
    return rows


def _find_compiler(name: str, options: Options, shader: ShaderSource, config: Config) -> Plugin:
    try:
        compiler = plugins.find("compilers", name)
        compiler.version()
        load_compiler(compiler, options.for_compiler)
    except SettingError as error:
        raise ProjectError(error.diagnostic.message, *_place_of(error.key, shader, config)) from error
    except PluginError as error:
        message = error.diagnostic.message
        fault = ProjectError(message, shader.manifest, shader.line)
        fault.diagnostic = replace(fault.diagnostic, topic=Topic(message))  # it is said once for all shaders
        raise fault from error
    return compiler


def _place_of(key: str, shader: ShaderSource, config: Config) -> tuple[object, int | None]:
    """Returns where a shader's setting is written. One that a flag or Python gave is reported at the shader."""
    if key in shader.option_lines:
        return shader.manifest, shader.option_lines[key]
    file, line = place_in(config, key)
    return (file, line) if file else (shader.manifest, shader.line)


def _compiler_for(shader: ShaderSource, config: Config, options: Options) -> Plugin:
    compiler = _find_compiler(shader.compiler or config.compiler, options, shader, config)
    for stage in shader.stages:
        if stage.stage not in compiler.load().stages and not stage.is_ready_made:
            message = f"{compiler.name} has no {stage.stage} stage: set 'compiler: glslang'"
            raise ProjectError(message, shader.manifest, stage.line)
        if stage.stage not in CLASSIC and options.vulkan_minor < 2:
            raise ProjectError(f"a {stage.stage} stage needs 'vulkan: 1.2' or later", shader.manifest, stage.line)
    return compiler
