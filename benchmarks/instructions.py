"""Compares what RADV makes of the default compiler's shaders with what it makes of DXC's.

Both cook with `arithmetic: native`. The sums cover the distinct pipelines that both give and the driver compiles.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

import cooker
from benchmarks.harness import show

FIGURES = ("instructions", "vgprs", "sgprs", "spills", "scratch", "waves")


class Program(Struct):
    """The driver's figures for one stage of one pipeline, from each compiler."""

    name: str
    ours: cooker.GpuCost
    theirs: cooker.GpuCost

    @property
    def excess(self) -> int:
        return (self.ours.instructions or 0) - (self.theirs.instructions or 0)


def cooked(config: cooker.Config, compiler: str, out: Path) -> cooker.Library:
    options = replace(config.options, arithmetic="native")
    result = cooker.cook(replace(config, compiler=compiler, options=options, out=out, keep_going=True))
    if not result.bundles:
        raise SystemExit(f"{compiler} cooked nothing: {result.diagnostics[0]}")
    return cooker.Library(out)


def pairs_of(ours: cooker.Library, theirs: cooker.Library) -> dict[str, tuple[cooker.Permutation, cooker.Permutation]]:
    """Returns one permutation from each library for every distinct pipeline that both have, by its name."""
    pairs, seen = {}, set()
    for name in sorted(ours.keys() & theirs.keys()):
        others = {tuple(each.defines.items()): each for each in theirs[name]}
        for permutation in ours[name]:
            modules = tuple(stage.module for stage in permutation.stages.values())
            other = others.get(tuple(permutation.defines.items()))
            if other and modules not in seen:
                seen.add(modules)
                defines = (f"{axis}={value}" for axis, value in permutation.defines.items())
                pairs[" ".join((name, *defines))] = permutation, other
    return pairs


def programs_of(name: str, ours: dict[str, cooker.GpuCost], theirs: dict[str, cooker.GpuCost]) -> Iterator[Program]:
    """A program that the driver has made of several stages counts once."""
    for stage, cost in ours.items():
        if cost.instructions and theirs[stage].instructions and cost.merged[:1] in ((), (stage,)):
            yield Program(f"{name} ({stage})", cost, theirs[stage])


def main(config: cooker.Config, target: str, worst: int) -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        cooked(config, "glslang", Path(folder, "ours")) as ours,
        cooked(config, "dxc", Path(folder, "theirs")) as theirs,
        cooker.Gpu(target, config) as gpu,
    ):
        pairs = pairs_of(ours, theirs)
        costs = zip(pairs, *(gpu.measure(side) for side in zip(*pairs.values(), strict=True)), strict=True)
        compared = [programs for each in costs if (programs := list(programs_of(*each)))]
        show(gpu.description, f"compiled {len(compared)} of the {len(pairs)} pipelines that both compilers give")
    programs = [program for pipeline in compared for program in pipeline]
    for figure in FIGURES:
        our_sum = sum(getattr(each.ours, figure) or 0 for each in programs)
        their_sum = sum(getattr(each.theirs, figure) or 0 for each in programs)
        change = f" ({our_sum / their_sum - 1:+.2%})" if their_sum else ""
        show(figure, f"{our_sum:,} against DXC's {their_sum:,}{change}")
    for program in sorted(programs, key=lambda each: -each.excess)[:worst]:
        show(f"  {program.name}", f"{program.ours.instructions} instructions against {program.theirs.instructions}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", type=Path, help="its cache is used, and its output folder is left alone")
    parser.add_argument("--gpu", default="navi21", help="an AMD family; default: navi21")
    parser.add_argument("--worst", type=int, default=10, help="how many of the stages that lose most to list")
    parser.add_argument("-j", "--jobs", type=int)
    arguments = parser.parse_args()
    main(replace(cooker.load_config(arguments.config), jobs=arguments.jobs), arguments.gpu, arguments.worst)
