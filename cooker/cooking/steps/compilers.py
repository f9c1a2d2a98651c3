"""A compiler plugin with a shader's settings."""

from copy import copy
from functools import lru_cache

from cooker.base.plugins import Plugin
from cooker.model.compiler import Compiler
from cooker.model.options import CompilerSettings


@lru_cache(maxsize=64)
def load_compiler(plugin: Plugin, settings: CompilerSettings) -> Compiler:
    """Raises PluginError if it cannot honour them."""
    compiler: Compiler = plugin.load()
    if settings != CompilerSettings():
        compiler.check_settings(settings)
        compiler = copy(compiler)
        compiler.settings = settings
    return compiler
