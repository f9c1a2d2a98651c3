"""What a cook tells its caller."""

from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import Struct

from cooker.base.errors import Diagnostic

Progress = Callable[[float, int], None]
"""A callback that gets the number of permutations done so far, and the number to do in all."""

_ADDED = ("patches", "permutations", "compiled", "optimized", "written", "removed", "bundles", "incomplete")
_UNITED = ("project_at_fault", "out_of_date", "inputs", "absent", "folders")


class CookResult(Struct, kw_only=True):
    permutations: int = 0
    compiled: int = 0
    """How many times the compiler's front end ran."""
    optimized: int = 0
    """How many times the optimizer ran."""
    written: list[Path] = []
    removed: list[Path] = []
    diagnostics: list[Diagnostic] = []
    project_at_fault: bool = False
    """Whether a manifest is wrong, rather than a shader."""
    bundles: list[Path] = []
    """All bundles of the project, whether or not this cook wrote them."""
    out_of_date: dict[Path, str] = {}
    """The bundles that were out of date, each with the reason."""
    inputs: set[Path] = set()
    """The files that were read."""
    absent: set[Path] = set()
    """The files that were sought in vain. One that appears can change the result."""
    timings: dict[str, float] = {}
    """The seconds that each phase took."""
    incomplete: list[Path] = []
    """The bundles that `keep_going` has written in spite of errors."""
    folders: set[Path] = set()
    """The folders in which a file that appears, or a link that leads elsewhere, can change the result."""
    patches: list[Path] = []
    """The bundles that are patches."""

    @property
    def ok(self) -> bool:
        return not any(diagnostic.severity == "error" for diagnostic in self.diagnostics)


def joined(results: Sequence[CookResult]) -> CookResult:
    """Returns the results of several configs as one."""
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
