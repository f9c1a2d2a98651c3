"""Cooks HLSL permutations into SPIR-V bundles for a Vulkan engine. docs/python-api.md describes these names.

They load on first use, which keeps the start of the command and of each worker short.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cooker.analysis.costs import AxisCost as AxisCost
    from cooker.analysis.costs import axis_costs as axis_costs
    from cooker.analysis.diff import Change as Change
    from cooker.analysis.diff import diff as diff
    from cooker.analysis.report import report as report
    from cooker.api import cache_stats as cache_stats
    from cooker.api import cook as cook
    from cooker.api import prune_cache as prune_cache
    from cooker.build.depfile import depfile as depfile
    from cooker.build.expand import preprocess as preprocess
    from cooker.build.result import CookResult as CookResult
    from cooker.bundle.library import Library as Library
    from cooker.bundle.reader import Bundle as Bundle
    from cooker.bundle.reader import Permutation as Permutation
    from cooker.bundle.reader import Shader as Shader
    from cooker.bundle.reader import Stage as Stage
    from cooker.bundle.verify import verify as verify
    from cooker.codegen.array import c_array as c_array
    from cooker.codegen.host import host_header as host_header
    from cooker.errors import BundleError as BundleError
    from cooker.errors import CookerError as CookerError
    from cooker.errors import Diagnostic as Diagnostic
    from cooker.errors import NotFoundError as NotFoundError
    from cooker.errors import PluginError as PluginError
    from cooker.errors import ProjectError as ProjectError
    from cooker.exporter import ExportOptions as ExportOptions
    from cooker.exporter import export as export
    from cooker.header import Header as Header
    from cooker.importer import import_project as import_project
    from cooker.options import Options as Options
    from cooker.plugins import list_plugins as list_plugins
    from cooker.project.config import Config as Config
    from cooker.project.config import load_config as load_config
    from cooker.project.starter import init_project as init_project
    from cooker.watcher.events import WatchEvent as WatchEvent
    from cooker.watcher.loop import watch as watch

__version__ = "0.1.0"

_EXPORTS = {
    "analysis.costs": ("AxisCost", "axis_costs"),
    "analysis.diff": ("Change", "diff"),
    "analysis.report": ("report",),
    "api": ("cache_stats", "cook", "prune_cache"),
    "build.depfile": ("depfile",),
    "build.expand": ("preprocess",),
    "build.result": ("CookResult",),
    "bundle.library": ("Library",),
    "bundle.reader": ("Bundle", "Permutation", "Shader", "Stage"),
    "bundle.verify": ("verify",),
    "codegen.array": ("c_array",),
    "codegen.host": ("host_header",),
    "errors": ("BundleError", "CookerError", "Diagnostic", "NotFoundError", "PluginError", "ProjectError"),
    "exporter": ("ExportOptions", "export"),
    "header": ("Header",),
    "importer": ("import_project",),
    "options": ("Options",),
    "plugins": ("list_plugins",),
    "project.config": ("Config", "load_config"),
    "project.starter": ("init_project",),
    "watcher.events": ("WatchEvent",),
    "watcher.loop": ("watch",),
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_MODULES)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'cooker' has no attribute '{name}'")
        return getattr(import_module(f"cooker.{_MODULES[name]}"), name)
