"""How time and memory grow with the permutations, the manifests and the size of a shader. Linux only."""

import argparse
import json
import os
import shutil
import statistics
import sys
import tempfile
from contextlib import chdir
from functools import partial
from pathlib import Path

import yaml

from benchmarks import growth
from benchmarks.harness import COOKER, cold_cook, nothing_changed, run, seconds, show

# Each value of MATERIAL is another pixel module, so the distinct work grows with the permutations too.
SOURCE = """
cbuffer Object { float4x4 World; float4 Tint; };
float4 VS(float4 p : POSITION) : SV_Position { return mul(World, p) * (A + 1); }
float4 PS() : SV_Target { return Tint * (MATERIAL + 0.5) + B; }
"""
PEAK = "import resource, cooker.cli; cooker.cli.main(['cook']); print(resource.getrusage(0).ru_maxrss // 1024)"


def write_project(manifests: int, axes: dict[str, int]) -> None:
    for folder in ("src", "out", ".cooker-cache"):
        shutil.rmtree(folder, ignore_errors=True)
    Path("src").mkdir()
    Path("cooker.yaml").write_text("manifests: src\n")
    for at in range(manifests):
        Path(f"src/{at}.hlsl").write_text(SOURCE.replace("0.5", f"{at}.5"))
        permutations = {name: list(range(size)) for name, size in axes.items()}
        shader = {"source": f"{at}.hlsl", "stages": {"vertex": "VS", "pixel": "PS"}, "permutations": permutations}
        Path(f"src/{at}.yaml").write_text(yaml.safe_dump({"shaders": {f"s{at}": shader}}))


def measure(what: str) -> None:
    peak = []
    cold = seconds(lambda: peak.append(run(sys.executable, "-P", "-c", PEAK).strip()))
    show(what, f"cold {cold:.1f} s, {peak[0]} MB in the main process")
    nothing_changed()


def side_by_side(other: str) -> None:
    turns = [[seconds(partial(cold_cook, command=each)) for each in (COOKER, other)] for _ in range(3)]
    ours, theirs = (statistics.median(times) for times in zip(*turns, strict=True))
    show("  against the other version", f"{ours / theirs:.2f}x its time ({ours:.1f} s and {theirs:.1f} s)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runtime", type=os.path.abspath, help="the runtime's build folder")
    parser.add_argument("--against", metavar="COOKER", help="another version's command, for the largest product")
    options = parser.parse_args()
    runtime = options.runtime
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for materials in (10, 100, 1000):
            write_project(1, {"MATERIAL": materials, "A": 10, "B": 10})
            measure(f"{materials * 100:,} permutations")
            one = seconds(lambda: run(COOKER, "inspect", "out", "s0", "--one", "-p", "MATERIAL=7"), 9)
            show("  inspect one of them", f"{one * 1000:.0f} ms")
            if runtime:
                calls = json.loads(run(Path(runtime, "cooker-lookups"), "out/0.bundle"))
                show(
                    "  the C reader, in microseconds", ", ".join(f"{name} {spent:.2f}" for name, spent in calls.items())
                )
        if options.against:
            side_by_side(options.against)
        for manifests in (100, 1000):
            write_project(manifests, {"MATERIAL": 2, "A": 2, "B": 1})
            measure(f"{manifests:,} manifests")

        write_project(1, {"MATERIAL": 200, "A": 1, "B": 1})
        few = seconds(cold_cook, 3)
        write_project(1, {"MATERIAL": 256, "A": 1, "B": 1} | {f"X{at}": 2 for at in range(32)})
        Path("used.yaml").write_text(yaml.safe_dump({"used": {"s0": [{"MATERIAL": at} for at in range(200)]}}))
        chosen = seconds(lambda: cold_cook("--used", "used.yaml"), 3)
        show("200 used of 2^40", f"{chosen / few:.2f}x the time of a shader with 200")
    growth.run_cases([])


if __name__ == "__main__":
    main()
