"""What a process does before its first job. The template does more, since it does so once for all workers."""

import threading
from importlib import import_module

from cooker import _native

_STEPS = ("cooker.cooking.steps.preparing", "cooker.cooking.steps.jobs", "cooker.cooking.workers.serving")
_SOURCE = """
    cbuffer Look { float4 tint ; } ;
    float4 main ( float2 uv : TEXCOORD ) : SV_Target { return tint * saturate ( uv . x ) ; }"""


def load_steps() -> None:
    for name in _STEPS:
        import_module(name)


def warm_up() -> None:
    """Loads the compiler and runs it once. This leaves no thread behind, so that the process can fork."""
    tables = threading.Thread(target=_build_glslang_tables)  # it needs no interpreter, so it runs beside the imports
    tables.start()
    load_steps()
    from cooker.glslang.compile import compile_unit
    from cooker.model.compiler import Unit
    from cooker.spirv.tools import Meaning, optimize

    tables.join()
    compiled = compile_unit(Unit("\n".join(_SOURCE.split()), "pixel", "main", False, 1, "d3d", False))
    optimize(compiled.spirv, "performance", 1, Meaning())


def _build_glslang_tables() -> None:
    _native.compile("#version 430\nvoid main() {}", "pixel", 1, False)
