"""What `specialize` saves: python -m benchmarks.specialize FOLDER"""

import re
import statistics
import sys
from pathlib import Path

import cooker
from benchmarks.harness import cold_cook, copy_of, seconds, show

TURNS = 5


def main(workload: Path) -> None:
    with copy_of(workload) as project:
        with (project / "cooker.yaml").open("a") as config:
            config.write("pack: all\nstrip: true\ncompression: max\n")
        given = {file: file.read_text() for file in project.glob("src/**/*.yaml")}
        ways = {
            "specialized": given,
            "compiled": {file: re.sub(r"(?m)^ *specialize:.*\n", "", text) for file, text in given.items()},
        }
        times, sizes = {way: list[float]() for way in ways}, {}
        for way in [*ways] * TURNS:
            for file, text in ways[way].items():
                file.write_text(text)
            times[way].append(seconds(cold_cook))
            with cooker.Bundle("out/all.bundle") as bundle:
                modules = {
                    stage.module: stage.size
                    for shader in bundle.values()
                    for row in shader
                    for stage in row.stages.values()
                }
                sizes[way] = f"{len(modules)} modules of {sum(modules.values()):,} bytes, in a pack of {bundle.size:,}"
    for way in ways:
        show(way, f"{statistics.median(times[way]):.2f} s, {sizes[way]}")
    show(
        "time, specialized over compiled",
        f"{statistics.median(times['specialized']) / statistics.median(times['compiled']):.2f}",
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
