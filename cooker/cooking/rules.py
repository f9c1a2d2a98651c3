"""The rules that span a project: its budget, distinct names, and settings that name what exists."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from msgspec.structs import replace

from cooker.base.disk import Disk
from cooker.base.errors import Diagnostic, suggest
from cooker.base.paths import absolute, shown
from cooker.cooking.stamps import ShaderSummary, Stamp
from cooker.cooking.store import portable
from cooker.project.config import Config, place_in
from cooker.project.discovery import Project
from cooker.project.search import root_of

_NAMED = 5  # a message names at most this many shaders


def too_many_permutations(config: Config, counts: Collection[tuple[str, int]]) -> Iterator[Diagnostic]:
    """Yields an error if the project has more permutations than its budget.

    `counts` has each shader's name and number of permutations, which are known before anything is compiled.
    """
    total, limit = sum(count for _, count in counts), config.budget.permutations
    if limit is not None and total > limit:
        yield _over_budget(config, f"{total:,} permutations", limit, counts, "")


def check_project(project: Project, stamps: Mapping[str, Stamp]) -> Iterator[Diagnostic]:
    """Yields the messages about the project as a whole. After an error here, no bundle is written."""
    shaders = [shader for _, stamp in sorted(stamps.items()) for shader in stamp.shaders]
    yield from _repeated_names(project, shaders)
    total, limit = sum(stamp.size for stamp in stamps.values()), project.config.budget.bytes
    total += sum(len(data) for _, data in project.base)
    if limit is not None and total > limit:
        sizes = [(shader.name, shader.code_size) for shader in shaders]
        yield _over_budget(project.config, f"{total:,} bytes", limit, sizes, " bytes of SPIR-V")
    if len(stamps) < len(project.targets) or any(stamp.incomplete for stamp in stamps.values()):
        return  # the rules below need every shader
    yield from _check_narrowing(project.config, shaders)
    if project.used and not project.is_narrowed:
        from cooker.project.used import missing_shaders  # slow to load

        yield from missing_shaders(project.used, {shader.name for shader in shaders})
        if not any(shader.permutations for shader in shaders):
            yield Diagnostic("error", str(next(iter(project.used))), None, "every shader is left out: nothing to cook")


def advice(project: Project, stamps: Mapping[str, Stamp]) -> Iterator[Diagnostic]:
    """Yields warnings that never become errors.

    A config that has cooked with `warnings_as_errors` must go on doing so.
    """
    yield from _ignored_defines(project.config, stamps)
    if names := sorted(name for stamp in stamps.values() for name in stamp.unrecorded):
        message = (
            f"these shaders were never recorded, so only the default permutation is cooked: {', '.join(names)}. "
            f"To leave a shader out, list it as in '{names[0]}: []'"
        )
        yield Diagnostic("warning", str(next(iter(project.used))), None, message)
    for name, stamp in stamps.items():
        if stamp.losses:
            yield Diagnostic("warning", str(project.out / name), None, _describe_losses(stamp.losses))
    hints = [hint for _, stamp in sorted(stamps.items()) for hint in stamp.layout_hints]
    if hints and not place_in(project.config, "layout")[0]:
        yield from portable.unpack_diagnostics(hints[:1], project.out)


def _describe_losses(losses: Sequence[tuple[str, int, int]]) -> str:
    parts = [
        f"{had - kept:,} of the {had:,} permutations of '{name}'" if kept else f"the shader '{name}'"
        for name, kept, had in losses[:_NAMED]
    ]
    more = f", and some or all of {len(losses) - _NAMED:,} more" if len(losses) > _NAMED else ""
    return f"the patch removes {', '.join(parts)}{more}. If you did not mean that, cook it as you cooked its base"


def _ignored_defines(config: Config, stamps: Mapping[str, Stamp]) -> Iterator[Diagnostic]:
    shaders = [shader for _, stamp in sorted(stamps.items()) for shader in stamp.shaders] if config.defines else []
    for name, value in config.defines.items():
        ignoring = next((each for each in shaders if each.axes.get(name, (value,)) != (value,)), None)
        if ignoring and name not in config.narrow:
            message = (
                f"the define {name}={value} does not reach '{ignoring.name}', which has that axis and cooks all its "
                f"values. To cook only this one, set 'narrow: {{{name}: {value}}}' or pass --narrow {name}={value}"
            )
            yield Diagnostic("warning", *place_in(config, "defines", name), message)


def _check_narrowing(config: Config, shaders: list[ShaderSummary]) -> list[Diagnostic]:
    """Returns an error for each axis or value in `narrow` that no shader has.

    A cook of some manifests may narrow an axis that only the project's other manifests have.
    """
    axes = [item for shader in shaders for item in shader.axes.items()] if config.narrow else []
    errors = list(_narrowed_in_vain(config, axes))
    if not errors or config.manifests == config.listed_manifests or not config.file:
        return errors
    from cooker.project.catalog import Catalog  # slow to load

    if existing_manifests := tuple(each for each in config.listed_manifests if root_of(each, Disk())):
        catalog = Catalog(replace(config, manifests=existing_manifests, narrow={}))
        for shader in catalog.shaders():
            axes += [(axis.name, tuple(filter(None, axis.values))) for axis in shader.permutations.declared]
        if catalog.is_whole and len(existing_manifests) == len(config.listed_manifests):
            return list(_narrowed_in_vain(config, axes))
    # Some shaders are unknown, and the config's own `narrow` may be meant for those. A flag is meant for this cook.
    return [error for error in _narrowed_in_vain(config, axes) if not error.file]


def _narrowed_in_vain(config: Config, declared: list[tuple[str, tuple[str, ...]]]) -> Iterator[Diagnostic]:
    axes = {name: set(values) for name, values in config.axes.items()}
    for name, values in declared:
        axes.setdefault(name, set()).update(values)
    for name, values in config.narrow.items():
        if name not in axes:
            message = f"cannot narrow {name}: no shader has that axis; {suggest(name, sorted(axes))}"
            yield Diagnostic("error", *place_in(config, "narrow", name), message)
        for value in (each for each in values if name in axes and each not in axes[name]):
            message = (
                f"cannot narrow {name} to '{value}': no shader has that value; {suggest(value, sorted(axes[name]))}"
            )
            yield Diagnostic("error", *place_in(config, "narrow", name), message)


def _over_budget(config: Config, total: str, limit: int, sizes: Collection[tuple[str, int]], unit: str) -> Diagnostic:
    largest = sorted(sizes, key=lambda each: (-each[1], each[0]))[:_NAMED]
    ranking = ", ".join(f"{name} ({size:,}{unit})" for name, size in largest)
    message = f"the build has {total}, over its budget of {limit:,}. The largest shaders: {ranking}"
    return Diagnostic("error", str(config.file) if config.file else None, None, message)


def _repeated_names(project: Project, shaders: list[ShaderSummary]) -> Iterator[Diagnostic]:
    firsts: dict[str, ShaderSummary] = {}
    for shader in shaders:
        if (first := firsts.setdefault(shader.name, shader)) is not shader:
            place = f"{shown(absolute(first.manifest, project.out))}:{first.line}"
            message = f"there is another shader named '{shader.name}', at {place}"
            yield Diagnostic("error", absolute(shader.manifest, project.out), shader.line, message)
