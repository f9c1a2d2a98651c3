"""The config's limits on the size of a build."""

from collections.abc import Callable, Collection, Iterator

from cooker.build.stamps import ShaderSummary, Stamp
from cooker.errors import Diagnostic
from cooker.project.config import Config


def check_budget(config: Config, stamps: Collection[Stamp]) -> Iterator[Diagnostic]:
    shaders = [shader for stamp in stamps for shader in stamp.shaders]

    def exceeded(total: int, limit: int, unit: str, size: Callable[[ShaderSummary], int], size_unit: str) -> Diagnostic:
        largest = sorted(shaders, key=lambda shader: (-size(shader), shader.name))[:5]
        listed = ", ".join(f"{shader.name} ({size(shader):,}{size_unit})" for shader in largest)
        message = f"the build has {total:,} {unit}, over its budget of {limit:,}. The largest shaders: {listed}"
        return Diagnostic("error", str(config.file) if config.file else None, None, message)

    budget = config.budget
    count, size = sum(shader.permutations for shader in shaders), sum(stamp.size for stamp in stamps)
    if budget.permutations is not None and count > budget.permutations:
        yield exceeded(count, budget.permutations, "permutations", lambda shader: shader.permutations, "")
    if budget.bytes is not None and size > budget.bytes:
        yield exceeded(size, budget.bytes, "bytes", lambda shader: shader.code_size, " bytes of SPIR-V")
