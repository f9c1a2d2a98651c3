"""A cold cook, a cook with little to do, and the release pack, against glslc."""

import argparse
import json
import os
import statistics
import tempfile
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from pathlib import Path

import cooker
from benchmarks import peer
from benchmarks.harness import cold_cook, cook, copy_of, nothing_changed, run, seconds, show
from cooker.analysis.measure import measure

REPEATS = 5


def against_the_peer(config: Path, other: str | None) -> None:
    cold = partial(cold_cook, "-c", str(config))
    result, everything = cold(), list(peer.compiles(cooker.load_config(config)))
    with cooker.Library("out") as library:
        stages = [library[each.shader].permutation(each.defines).stage(each.stage) for each in everything]
        distinct = {stage.module: (each, stage.spirv) for each, stage in zip(everything, stages, strict=True)}
    show("work", f"{result['permutations']} permutations, {len(everything)} stages, {len(distinct)} distinct")
    by_hand = [each for each, _ in distinct.values()]
    # In turns, so that a busy machine slows both alike.
    works: list[Callable[[], object]] = [partial(peer.run_all, by_hand), partial(peer.run_all, everything), cold]
    if other:
        works.append(partial(cold, command=other))
    turns = [[seconds(work) for work in works] for _ in range(REPEATS)]
    few, theirs, ours, *others = (statistics.median(times) for times in zip(*turns, strict=True))
    show("cold cook", f"{theirs / ours:.1f}x the peer's speed ({ours:.2f} s and {theirs:.1f} s)")
    for spent in others:
        show("  the other version", f"{theirs / spent:.1f}x ({spent:.2f} s)")
    show("the peer with the distinct modules only", f"{few / ours:.2f}x ({few:.2f} s)")
    pairs = [
        (spirv, other) for (_, spirv), other in zip(distinct.values(), peer.run_all(by_hand), strict=True) if other
    ]
    counts = [sum(measure(spirv).instructions for spirv in side) for side in zip(*pairs, strict=True)]
    show("modules that the peer fails on", str(len(distinct) - len(pairs)))
    show("instructions", f"{counts[0] / counts[1] - 1:+.2%} ({counts[0]:,} and {counts[1]:,})")


def with_little_to_do() -> None:
    nothing_changed()
    header = next(path for path in sorted(Path("src").rglob("*.hlsli")))
    original = header.read_text()
    for what, text in {
        "a comment edited": "// new",
        "an uncalled function edited": "float Uncalled() { return 1; }",
    }.items():
        header.write_text(f"{original}\n{text}\n")
        result = cook()
        show(what, f"{result['compiled']} compiles, {result['optimized']} optimized, {len(result['written'])} written")


def release_pack(config: Path, runtime: Path | None) -> None:
    _cook_release(config, "-o", "release")
    with cooker.Bundle("release/all.bundle") as pack:
        sizes = {each.module: each.size for shader in pack.values() for row in shader for each in row.stages.values()}
        show("release pack", f"{pack.size:,} bytes, {sum(sizes.values()) / pack.size:.1f}x smaller than its modules")
    if runtime:
        show(
            "one load from it, in C",
            f"{json.loads(run(runtime / 'cooker-lookups', 'release/all.bundle'))['load']:.0f} us",
        )


def patch_of(config: Path, file: str, old: str, new: str) -> None:
    """Edits a file of the copied workload, and cooks a patch for the release pack."""
    source = Path("src", file)
    source.write_text(source.read_text().replace(old, new))
    _cook_release(config, "-o", "patch", "--base", "release/all.bundle")
    with cooker.Bundle("release/all.bundle") as pack, cooker.Bundle([pack.path, "patch/all.bundle"]) as patched:
        size, changed = patched.size - pack.size, len(cooker.diff(pack, patched))
        show(f"a patch of {changed} permutations", f"{size:,} bytes, {size / pack.size:.0%} of the pack")


def _cook_release(config: Path, *arguments: str) -> None:
    release = config.with_name("benchmark-release.yaml")
    release.write_text(config.read_text() + "\npack: all\nstrip: true\ncompression: max\n")
    try:
        cook("-c", str(release), "--cache", ".cooker-cache", *arguments)
    finally:
        release.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workload", type=Path, help="a folder of manifests and sources, or a config")
    parser.add_argument("--runtime", type=os.path.abspath, help="the runtime's build folder")
    parser.add_argument("--against", metavar="COOKER", help="another version's command, to time in the same turns")
    parser.add_argument("--edit", nargs=3, metavar=("FILE", "OLD", "NEW"), help="in a folder, what to cook a patch for")
    options = parser.parse_args()
    workload, runtime = options.workload.absolute(), options.runtime and Path(options.runtime)
    if workload.is_file():
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            against_the_peer(workload, options.against)
            release_pack(workload, runtime)
        return
    with copy_of(workload) as project:
        against_the_peer(project / "cooker.yaml", options.against)
        with_little_to_do()
        release_pack(project / "cooker.yaml", runtime)
        if options.edit:
            patch_of(project / "cooker.yaml", *options.edit)


if __name__ == "__main__":
    main()
