"""What the usage log adds to a lookup, and how the time of a merge grows with the logs and their uses."""

import argparse
import json
import os
import random
import tempfile
import zlib
from contextlib import chdir
from functools import partial
from pathlib import Path

import yaml

from benchmarks.harness import COOKER, cook, run, seconds, show


def write_project(axes: int) -> None:
    Path("cooker.yaml").write_text("manifests: s.yaml\n")
    Path("s.hlsl").write_text("float4 PS() : SV_Target { return 1; }")
    permutations = {f"FEATURE_{at}": [0, 1, 2] for at in range(axes)}
    shader = {"source": "s.hlsl", "stages": {"pixel": "PS"}, "permutations": permutations}
    Path("s.yaml").write_text(yaml.safe_dump({"shaders": {"lit": shader}}))


def measure_lookups(runtime: str) -> None:
    for axes in (3, 10):
        write_project(axes)
        cook()
        for threads in (1, 4):
            spent = json.loads(run(Path(runtime, "cooker-usage-cost"), "out/s.bundle", "cost.log", str(threads)))
            times = f"{spent['repeated']:.2f} and {spent['plain']:.2f} us; a first use {spent['first']:.1f} us"
            ratio = spent["repeated"] / spent["plain"]
            show(f"a repeated lookup, {axes} axes, threads: {threads}", f"{ratio:.1f}x a plain one ({times})")


def measure_merge(logs: int, uses: int) -> None:
    """Each log has the same uses in another order, and each use is another permutation of ten axes."""
    rows = (" ".join(f"FEATURE_{at}={use // 3**at % 3}" for at in range(10)) for use in range(uses))
    texts = (f"hit lit {use % 50:08x} {row}".encode() for use, row in enumerate(rows))
    lines = [b"%b\t%08x\n" % (text, zlib.crc32(text)) for text in texts]
    files, chance = [f"{at}.log" for at in range(logs)], random.Random(0)
    for file in files:
        chance.shuffle(lines)
        Path(file).write_bytes(b"@cooker-usage 1\n" + b"".join(lines))
    Path("used.yaml").unlink(missing_ok=True)
    merge = partial(run, COOKER, "used", "merge", *files, "-o", "used.yaml")
    show(f"merging {logs} logs of {uses:,} uses", f"{seconds(merge):.1f} s, and {seconds(merge):.1f} s again")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runtime", type=os.path.abspath, required=True, help="the runtime's build folder")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        measure_lookups(options.runtime)
        write_project(10)
        for logs, uses in ((20, 2000), (200, 2000), (20, 20_000), (200, 20_000)):
            measure_merge(logs, uses)


if __name__ == "__main__":
    main()
