"""What a driver reports of a stage, under names that are the same for every maker."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct

# The names of each figure, in lower case, in RADV and in the drivers of AMD, NVIDIA and Intel (Mesa's).
# If a driver reports several statistics for one figure, they are added up.
_NAMES = {
    "vgprs": ("vgprs", "numusedvgprs", "register count"),
    "sgprs": ("sgprs", "numusedsgprs"),
    "waves": ("subgroups per simd",),
    "spills": ("spilled vgprs", "spilled sgprs", "spill count"),
    "scratch": ("scratch size", "scratchmemusageinbytes", "scratch memory size"),
    "lds": ("lds size", "ldsusagesizeinbytes", "shared memory size", "workgroup memory size"),
    "code_size": ("code size", "binary size"),
    "instructions": ("instructions", "instruction count"),
}


class GpuCost(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """The cost of one stage in one pipeline. A figure that the driver does not report is None."""

    vgprs: int | None = None
    sgprs: int | None = None
    waves: int | None = None
    """The occupancy: the number of waves that fit on one SIMD."""
    spills: int | None = None
    """Registers of either kind that did not fit."""
    scratch: int | None = None
    """Bytes of memory for a wave's spills and indexed arrays."""
    lds: int | None = None
    code_size: int | None = None
    instructions: int | None = None
    wave_size: int | None = None
    merged: tuple[str, ...] = ()
    """The stages that the driver compiled into one program, if it did. The figures are then that program's."""
    statistics: dict[str, int | float | bool] = {}
    """All that the driver reports, under its own names."""
    error: str | None = None
    """Why there are no figures."""

    def setbacks(self, before: "GpuCost") -> list[str]:
        """Returns which of `vgprs`, `waves`, `spills` and `scratch` got worse, or `error` if there are no figures."""
        worse_figures = ["error"] if self.error else []
        for name, worse in (("vgprs", 1), ("waves", -1), ("spills", 1), ("scratch", 1)):
            old, new = getattr(before, name), getattr(self, name)
            if old is not None and new is not None and (new - old) * worse > 0:
                worse_figures.append(name)
        return worse_figures


def cost_of(statistics: Mapping[str, int | float | bool], wave_size: int, merged: tuple[str, ...]) -> GpuCost:
    kept = {name: value for name, value in statistics.items() if "hash" not in name.lower()}
    figures: dict[str, Any] = {}
    for figure, names in _NAMES.items():
        parts = [int(value) for name, value in kept.items() if name.lower() in names]
        figures[figure] = sum(parts) if parts else None
    return GpuCost(**figures, wave_size=wave_size or None, merged=merged, statistics=kept)
