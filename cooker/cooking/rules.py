"""The rules that span a project: its budget, distinct names, and a used list that names what exists."""

from collections.abc import Collection, Iterator, Mapping

from cooker.base.errors import Diagnostic
from cooker.base.paths import absolute, shown
from cooker.cooking.stamps import ShaderSummary, Stamp
from cooker.project.config import Config
from cooker.project.discovery import Project

_NAMED = 5  # of the largest shaders


def too_many_permutations(config: Config, counts: Collection[tuple[str, int]]) -> Iterator[Diagnostic]:
    """`counts` has each shader's name and permutations. Those are known before anything is compiled."""
    total, limit = sum(count for _, count in counts), config.budget.permutations
    if limit is not None and total > limit:
        yield _over_budget(config, f"{total:,} permutations", limit, counts, "")


def check_project(project: Project, stamps: Mapping[str, Stamp]) -> Iterator[Diagnostic]:
    """After an error here, no bundle is written."""
    shaders = [shader for _, stamp in sorted(stamps.items()) for shader in stamp.shaders]
    yield from _repeated_names(project, shaders)
    total, limit = sum(stamp.size for stamp in stamps.values()), project.config.budget.bytes
    if limit is not None and total > limit:
        sizes = [(shader.name, shader.code_size) for shader in shaders]
        yield _over_budget(project.config, f"{total:,} bytes", limit, sizes, " bytes of SPIR-V")
    if project.used and len(stamps) == len(project.targets):
        from cooker.project.used import missing_shaders  # slow to load

        yield from missing_shaders(project.used, {shader.name for shader in shaders})
        if not any(shader.permutations for shader in shaders):
            yield Diagnostic(
                "error", str(next(iter(project.used))), None, "no used permutation exists: nothing to cook"
            )


def _over_budget(config: Config, total: str, limit: int, sizes: Collection[tuple[str, int]], unit: str) -> Diagnostic:
    largest = sorted(sizes, key=lambda each: (-each[1], each[0]))[:_NAMED]
    listed = ", ".join(f"{name} ({size:,}{unit})" for name, size in largest)
    message = f"the build has {total}, over its budget of {limit:,}. The largest shaders: {listed}"
    return Diagnostic("error", str(config.file) if config.file else None, None, message)


def _repeated_names(project: Project, shaders: list[ShaderSummary]) -> Iterator[Diagnostic]:
    firsts: dict[str, ShaderSummary] = {}
    for shader in shaders:
        if (first := firsts.setdefault(shader.name, shader)) is not shader:
            place = f"{shown(absolute(first.manifest, project.out))}:{first.line}"
            message = f"there is another shader named '{shader.name}', at {place}"
            yield Diagnostic("error", absolute(shader.manifest, project.out), shader.line, message)
