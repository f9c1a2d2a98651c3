"""How a cook's time grows with one thing in one shader. Each case is cooked at a size, and at a multiple of it."""

import argparse
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path

import yaml
from msgspec import Struct

from benchmarks.harness import COOKER, seconds, show

TURNS = 3


class Project(Struct):
    source: str
    shaders: dict[str, dict[str, object]] = {}
    """For each shader, the manifest's keys beyond those of a plain pixel shader."""
    headers: dict[str, str] = {}
    status: int = 0

    def write(self) -> None:
        shutil.rmtree("src", ignore_errors=True)
        Path("src").mkdir()
        plain = {"source": "main.hlsl", "stages": {"pixel": "PS"}}
        manifest = {"shaders": {name: plain | keys for name, keys in (self.shaders or {"main": {}}).items()}}
        for name, text in {"main.hlsl": self.source, "main.yaml": yaml.safe_dump(manifest), **self.headers}.items():
            Path("src", name).write_text(text)

    def cook(self) -> None:
        done = subprocess.run([COOKER, "cook", "src", "-o", "out", "--no-cache"], capture_output=True, text=True)
        assert done.returncode == self.status, done.stderr[-2000:]


def lines(pattern: str, count: int) -> str:
    return "".join(pattern.replace("@", str(at)) + "\n" for at in range(count))


def pixel_shader(body: str) -> str:
    return f"float4 PS(float4 v : COLOR, uint n : INDEX) : SV_Target {{\nfloat4 c = v;\n{body}return c;\n}}\n"


def named_defines(count: int) -> Project:
    body = lines("#if D@ == NAME@\nc += @;\n#endif", count)
    return Project(pixel_shader(body), {"main": {"defines": {f"D{at}": f"NAME{at}" for at in range(count)}}})


def table(count: int) -> Project:
    return Project(f"static const float T[] = {{\n{lines('@.5,', count)}}};\n{pixel_shader('c += T[n];')}")


def warnings(count: int) -> Project:
    return Project(lines("float U@ = 1;", count) + pixel_shader(lines("c += U@;", count)))


def errors(count: int) -> Project:
    source = lines("float4 P@() : SV_Target { return missing@; }", count)
    return Project(source, {f"s{at}": {"stages": {"pixel": f"P{at}"}} for at in range(count)}, status=1)


def entry_points(count: int) -> Project:
    source = lines("float4 P@() : SV_Target { return @; }", count)
    return Project(source, {f"s{at}": {"stages": {"pixel": f"P{at}"}} for at in range(count)})


def else_ifs(count: int) -> Project:
    return Project(pixel_shader(lines("if (n == @) c = sin(v * @.5); else", count) + "c = 0;\n"))


def live_lines(count: int) -> Project:
    return Project(pixel_shader(lines("c = c.yzwx * v + 0.5;", count)))


def distinct_numbers(count: int) -> Project:
    return Project(pixel_shader(lines("c = c.yzwx * v + @.5;", count)))


def swizzled_lines(count: int) -> Project:
    return Project(pixel_shader(lines("float2 v@ = c.xy; c.xy += v@;", count)))


def too_many_includes(count: int) -> Project:
    headers = {f"{at}.hlsli": f'#include "{at + 1}.hlsli"\n' * 2 for at in range(count)} | {f"{count}.hlsli": ""}
    return Project(f'#include "0.hlsli"\n{pixel_shader("")}', headers=headers, status=1)


CASES: dict[Callable[[int], Project], tuple[int, ...]] = {
    named_defines: (400, 1200),
    table: (7000, 21_000),
    warnings: (1000, 3000),
    errors: (500, 1500),
    entry_points: (300, 900),
    else_ifs: (150, 450),
    live_lines: (10_000, 50_000),
    distinct_numbers: (3000, 9000),
    swizzled_lines: (1000, 10_000),
    too_many_includes: (20,),
}


def time_of(project: Project) -> float:
    project.write()
    return seconds(project.cook, TURNS)


def run_cases(names: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        show("an empty shader", f"{time_of(Project(pixel_shader(''))):.2f} s")
        for case, sizes in CASES.items():
            if case.__name__ in names or not names:
                times = [time_of(case(size)) for size in sizes]
                growth = f", {times[-1] / times[0]:.1f}x" if len(sizes) > 1 else ""
                listed = " and ".join(f"{size:,} in {spent:.2f} s" for size, spent in zip(sizes, times, strict=True))
                show(case.__name__.replace("_", " "), listed + growth)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"of {', '.join(each.__name__ for each in CASES)}; default: all")
    run_cases(parser.parse_args().cases)
