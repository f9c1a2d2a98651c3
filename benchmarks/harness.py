"""What the benchmarks share."""

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import yaml

import cooker
from cooker.project.catalog import Catalog
from cooker.project.discovery import find_targets
from cooker.project.manifest import ShaderSource, parse_manifest
from cooker.project.tier import Tier

COOKER = str(Path(sys.executable).with_name("cooker"))


@contextmanager
def copy_of(workload: Path) -> Iterator[Path]:
    """Yields a scratch project with a copy of the workload as `src`. It is the working folder meanwhile."""
    with _scratch_folder() as folder:
        shutil.copytree(workload, folder / "src", copy_function=shutil.copyfile)
        (folder / "cooker.yaml").write_text("manifests: src\nlimits: {maxBoundDescriptorSets: 8}\n")
        yield folder


@contextmanager
def project_of(workload: Path) -> Iterator[Path]:
    """Yields the workload's config. A folder is copied and given one. A scratch folder is the working one meanwhile."""
    if workload.is_file():
        with _scratch_folder():
            yield workload
    else:
        with copy_of(workload) as project:
            yield project / "cooker.yaml"


@contextmanager
def _scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        yield Path(folder)


def shaders_of(config: cooker.Config) -> list[ShaderSource]:
    manifests = (item for target in find_targets(config) for item in target.manifests.items())
    return [shader for path, data in manifests for shader in parse_manifest(data, path, Tier.of(config))]


def largest_shader() -> ShaderSource:
    config = cooker.load_config("cooker.yaml")
    return Catalog(config).find(
        max(shaders_of(config), key=lambda each: each.permutations.size_before_exclusions()).name
    )


def add_axis(shader: ShaderSource, name: str, size: int) -> None:
    """Adds an axis to the shader's manifest. The source may or may not test it."""
    manifest = yaml.load(shader.manifest.read_bytes(), yaml.BaseLoader)
    manifest["shaders"][shader.name]["permutations"][name] = list(range(size))
    shader.manifest.write_text(yaml.safe_dump(manifest, sort_keys=False))


def cook(*options: str, command: str = COOKER) -> dict[str, Any]:
    result: dict[str, Any] = json.loads(run(command, "cook", "--json", *options))
    return result


def cold_cook(*options: str, command: str = COOKER) -> dict[str, Any]:
    for folder in ("out", ".cooker-cache"):
        shutil.rmtree(folder, ignore_errors=True)
    return cook("-o", "out", "--cache", ".cooker-cache", *options, command=command)


def nothing_changed() -> None:
    """Times a cook with nothing to do. With `--timings`, such a cook neither uses nor leaves a receipt."""
    cook()
    works = partial(run, sys.executable, "-c", "pass"), cook, partial(cook, "--timings")
    turns = [[seconds(work) for work in works] for _ in range(21)]
    python, idle, checked = (statistics.median(times) for times in zip(*turns, strict=True))
    show("  nothing changed", f"{idle / python:.1f}x python -c pass ({idle * 1000:.0f} and {python * 1000:.0f} ms)")
    show("  the same without a receipt", f"{checked / python:.1f}x ({checked * 1000:.0f} ms)")


def run(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr[-2000:]}")
    return done.stdout


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """Returns the median of the times that the work takes."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def show(what: str, result: str) -> None:
    print(f"{what:<46} {result}", flush=True)
