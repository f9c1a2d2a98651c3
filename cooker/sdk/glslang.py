"""The default compiler, for a plugin that builds on it."""

from cooker._native import glslang_version as version
from cooker.model.compiler import Compiled, Unit

__all__ = ["compile_unit", "version"]


def compile_unit(unit: Unit, short_circuit: bool = False) -> Compiled:
    from cooker.glslang import compile  # slow to load, and a cook with nothing to do needs only the version

    return compile.compile_unit(unit, short_circuit)
