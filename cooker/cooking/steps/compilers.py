"""Loads a compiler plugin with a shader's settings."""

from copy import copy
from functools import lru_cache

from cooker.base.plugins import Plugin
from cooker.model.compiler import Compiler
from cooker.model.options import CompilerSettings
from cooker.sdk import glslang


@lru_cache(maxsize=64)
def load_compiler(plugin: Plugin, settings: CompilerSettings) -> Compiler:
    """Returns the compiler with these settings. Raises PluginError if it cannot honour them."""
    compiler: Compiler = plugin.load()
    if settings != CompilerSettings():
        compiler.check_settings(settings)
        compiler = copy(compiler)
        compiler.settings = settings
    return compiler


def has_our_preprocessor(plugin: Plugin, settings: CompilerSettings) -> bool:
    """Returns whether the compiler uses our preprocessor unchanged.

    A subclass that puts its own steps around it does not count, since those might look at the values of defines.
    """
    return getattr(load_compiler(plugin, settings).preprocess, "__func__", None) is glslang.preprocess
