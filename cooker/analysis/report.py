"""One HTML page about bundles, which needs nothing else to show."""

import base64
import gzip
from collections.abc import Mapping
from pathlib import Path

import msgspec

from cooker.analysis.costs import axis_costs
from cooker.analysis.measure import footprint, measure
from cooker.bundle.reader import Shader, Stage

_PAGE = Path(__file__).parent / "page"
_CHUNK = 16  # modules whose disassembly is compressed together, and unpacked when one of them is shown


def report(shaders: Mapping[str, Shader]) -> str:
    """Users' names reach the page as base64 only, and the script puts them into text nodes only."""
    modules, headers = _Table(), _Table()
    described = [_describe(shader, modules, headers) for shader in shaders.values()]
    data = {
        "shaders": described,
        "modules": [{"hash": each.module, "size": each.size, "code": measure(each.spirv)} for each in modules.stages],
        "headers": [each.header for each in headers.stages],
        "chunk": _CHUNK,
    }
    chunks = (modules.stages[start : start + _CHUNK] for start in range(0, len(modules.stages), _CHUNK))
    packed = [_pack(data), *(_pack([each.disassemble() for each in chunk]) for chunk in chunks)]
    page = (_PAGE / "report.html").read_text("utf-8")
    page = page.replace("/*style*/", (_PAGE / "report.css").read_text("utf-8"))
    page = page.replace("/*script*/", (_PAGE / "report.js").read_text("utf-8"))
    return page.replace("<!--data-->", "\n".join(f'<script type="text/plain">{each}</script>' for each in packed))


class _Table:
    """Numbers distinct blobs, and keeps a stage that has each."""

    def __init__(self) -> None:
        self.stages: list[Stage] = []
        self._numbers: dict[object, int] = {}

    def number(self, stage: Stage, blob: int) -> int:
        number = self._numbers.setdefault((stage._container, blob), len(self.stages))
        if number == len(self.stages):
            self.stages.append(stage)
        return number


def _describe(shader: Shader, modules: _Table, headers: _Table) -> dict[str, object]:
    permutations = list(shader)

    def numbers(stage: Stage) -> tuple[int, int]:
        return modules.number(stage, stage._module), headers.number(stage, stage._header)

    return {
        "name": shader.name,
        "stages": shader.stages,
        "axes": shader.axes,
        "footprint": footprint(shader, permutations),
        "costs": axis_costs(shader),
        "permutations": [(each._row, [*map(numbers, each.stages.values())]) for each in permutations],
    }


def _pack(value: object) -> str:
    return base64.b64encode(gzip.compress(msgspec.json.encode(value), compresslevel=6, mtime=0)).decode()
