"""Writes the report: one HTML page about bundles, which needs no other file."""

import base64
import gzip
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from cooker.analysis.report_data import ReportData
from cooker.bundle.reader import Shader

if TYPE_CHECKING:
    from cooker.cooking.gpu import Gpu

_PAGE = Path(__file__).parent / "page"
# These scripts are joined into one module, so each may use the others' names. The last one starts the page.
_SCRIPTS = (
    *("elements", "data", "address", "table", "code_diff", "code", "buffers", "facts", "stage", "pipeline"),
    *("search", "changes", "overview", "permutation", "list", "costs", "scrolling", "input", "main"),
)
# The disassembly of this many modules is compressed together, and unpacked when the page shows one of them.
_CHUNK = 16


def report(shaders: Mapping[str, Shader], *, old: Mapping[str, Shader] | None = None, gpu: "Gpu | None" = None) -> str:
    """Returns the page's HTML. With `old`, the page also shows what changed since that build.

    Users' names reach the page as base64 only, and the script puts them into text nodes and attributes only.
    """
    data = ReportData(shaders, old, gpu)
    chunks = (data.modules[start : start + _CHUNK] for start in range(0, len(data.modules), _CHUNK))
    packed = [_pack(data.fields | {"chunk": _CHUNK}), *(_pack([each.disassemble() for each in at]) for at in chunks)]
    page = (_PAGE / "report.html").read_text("utf-8")
    page = page.replace("/*style*/", (_PAGE / "report.css").read_text("utf-8"))
    page = page.replace("/*script*/", "\n".join((_PAGE / f"{name}.js").read_text("utf-8") for name in _SCRIPTS))
    return page.replace("<!--data-->", "\n".join(f'<script type="text/plain">{each}</script>' for each in packed))


def _pack(value: object) -> str:
    return base64.b64encode(gzip.compress(msgspec.json.encode(value), compresslevel=6, mtime=0)).decode()
