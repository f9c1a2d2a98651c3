"""A cook with little to do, the release pack, and a patch for it."""

import argparse
import json
import os
from pathlib import Path

import cooker
from benchmarks.harness import cook, nothing_changed, project_of, run, show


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
    parser.add_argument("--edit", nargs=3, metavar=("FILE", "OLD", "NEW"), help="in a folder, what to cook a patch for")
    options = parser.parse_args()
    workload, runtime = options.workload.absolute(), options.runtime and Path(options.runtime)
    with project_of(workload) as config:
        if workload.is_dir():  # only a copy may be edited
            with_little_to_do()
        release_pack(config, runtime)
        if workload.is_dir() and options.edit:
            patch_of(config, *options.edit)


if __name__ == "__main__":
    main()
