"""What a cook tells its caller."""

from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import Struct

from cooker.base.errors import Diagnostic

Progress = Callable[[float, int], None]
"""Gets the permutations done so far, and the number to do."""

_ADDED = ("patches", "permutations", "compiled", "optimized", "written", "removed", "bundles", "incomplete")
_UNITED = ("project_at_fault", "out_of_date", "inputs", "absent", "folders")


class CookResult(Struct, kw_only=True):
    permutations: int = 0
    compiled: int = 0
    """Runs of the compiler's front end."""
    optimized: int = 0
    """Runs of the optimizer."""
    written: list[Path] = []
    removed: list[Path] = []
    diagnostics: list[Diagnostic] = []
    project_at_fault: bool = False
    """Whether a manifest is wrong, rather than a shader."""
    bundles: list[Path] = []
    """All of the project's, written now or not."""
    out_of_date: dict[Path, str] = {}
    """The bundles that needed a look, each with the reason."""
    inputs: set[Path] = set()
    """The files that were read."""
    absent: set[Path] = set()
    """The files that were sought in vain. One that appears can change the result."""
    timings: dict[str, float] = {}
    """Seconds by phase."""
    incomplete: list[Path] = []
    """The bundles that `keep_going` has written in spite of errors."""
    folders: set[Path] = set()
    """The folders in which a file that appears, or a link that leads elsewhere, can change the result."""
    patches: list[Path] = []
    """Those of the bundles that are patches."""

    @property
    def ok(self) -> bool:
        return not any(diagnostic.severity == "error" for diagnostic in self.diagnostics)


def joined(results: Sequence[CookResult]) -> CookResult:
    """Of several configs, as one."""
    whole = results[0]
    for each in results[1:]:
        sums = {name: getattr(whole, name) + getattr(each, name) for name in _ADDED}
        unions = {name: getattr(whole, name) | getattr(each, name) for name in _UNITED}
        timings = {
            phase: whole.timings.get(phase, 0) + each.timings.get(phase, 0) for phase in whole.timings | each.timings
        }
        diagnostics = Diagnostic.merged([*whole.diagnostics, *each.diagnostics])
        whole = CookResult(**sums, **unions, timings=timings, diagnostics=diagnostics)
    return whole
