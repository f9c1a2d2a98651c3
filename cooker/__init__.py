"""Cooks HLSL permutations into SPIR-V bundles for a Vulkan engine. docs/python-api.md describes these names.

They load on first use, which keeps the start of the command and of each worker short.
"""

from importlib import import_module

TYPE_CHECKING = False  # `typing` is slow to load
if TYPE_CHECKING:
    from cooker.analysis.cliffs import Cliff as Cliff
    from cooker.analysis.cliffs import gpu_cliffs as gpu_cliffs
    from cooker.analysis.code_diff import diff_code as diff_code
    from cooker.analysis.costs import AxisCost as AxisCost
    from cooker.analysis.costs import axis_costs as axis_costs
    from cooker.analysis.diff import Change as Change
    from cooker.analysis.diff import diff as diff
    from cooker.analysis.measure import Footprint as Footprint
    from cooker.analysis.measure import Measure as Measure
    from cooker.analysis.measure import footprint as footprint
    from cooker.analysis.measure import measure as measure
    from cooker.analysis.report import report as report
    from cooker.analysis.requirements import Requirement as Requirement
    from cooker.analysis.requirements import new_requirements as new_requirements
    from cooker.analysis.requirements import requirements as requirements
    from cooker.analysis.summary import ChangeSummary as ChangeSummary
    from cooker.analysis.summary import GpuOutcome as GpuOutcome
    from cooker.analysis.summary import Outcome as Outcome
    from cooker.analysis.summary import summarize_changes as summarize_changes
    from cooker.base.errors import BundleError as BundleError
    from cooker.base.errors import CookerError as CookerError
    from cooker.base.errors import Diagnostic as Diagnostic
    from cooker.base.errors import NotFoundError as NotFoundError
    from cooker.base.errors import PluginError as PluginError
    from cooker.base.errors import ProjectError as ProjectError
    from cooker.base.plugins import list_plugins as list_plugins
    from cooker.bundle.library import Library as Library
    from cooker.bundle.library import find_bundles as find_bundles
    from cooker.bundle.library import find_stacks as find_stacks
    from cooker.bundle.reader import Bundle as Bundle
    from cooker.bundle.reader import Permutation as Permutation
    from cooker.bundle.reader import Shader as Shader
    from cooker.bundle.reader import Stage as Stage
    from cooker.bundle.reader import Use as Use
    from cooker.bundle.verify import verify as verify
    from cooker.codegen.array import c_array as c_array
    from cooker.codegen.host import host_header as host_header
    from cooker.codegen.runtime import runtime_folder as runtime_folder
    from cooker.convert.exporting import export as export
    from cooker.convert.extracting import extract_all as extract_all
    from cooker.convert.importing import import_project as import_project
    from cooker.cooking.cook import cook as cook
    from cooker.cooking.cooker import Cooker as Cooker
    from cooker.cooking.depfile import depfile as depfile
    from cooker.cooking.from_memory import SourceResult as SourceResult
    from cooker.cooking.gpu import Gpu as Gpu
    from cooker.cooking.preprocess import preprocess as preprocess
    from cooker.cooking.result import CookResult as CookResult
    from cooker.cooking.upkeep import cache_stats as cache_stats
    from cooker.cooking.upkeep import prune_cache as prune_cache
    from cooker.editor.setup import set_up_editor as set_up_editor
    from cooker.gpu.cost import GpuCost as GpuCost
    from cooker.model.constants import Constant as Constant
    from cooker.model.header import Header as Header
    from cooker.model.options import Options as Options
    from cooker.model.pipeline import Pipeline as Pipeline
    from cooker.project.config import Config as Config
    from cooker.project.config import load_config as load_config
    from cooker.project.starter import init_project as init_project
    from cooker.project.used_merge import UsedMerge as UsedMerge
    from cooker.project.used_merge import merge_used as merge_used
    from cooker.sdk.exporter import ExportOptions as ExportOptions
    from cooker.watcher.events import WatchEvent as WatchEvent
    from cooker.watcher.loop import watch as watch

__version__ = "0.1.0"

_EXPORTS = {
    "analysis.cliffs": ("Cliff", "gpu_cliffs"),
    "analysis.code_diff": ("diff_code",),
    "analysis.costs": ("AxisCost", "axis_costs"),
    "analysis.diff": ("Change", "diff"),
    "analysis.measure": ("Footprint", "Measure", "footprint", "measure"),
    "analysis.report": ("report",),
    "analysis.requirements": ("Requirement", "new_requirements", "requirements"),
    "analysis.summary": ("ChangeSummary", "GpuOutcome", "Outcome", "summarize_changes"),
    "base.errors": ("BundleError", "CookerError", "Diagnostic", "NotFoundError", "PluginError", "ProjectError"),
    "base.plugins": ("list_plugins",),
    "bundle.library": ("Library", "find_bundles", "find_stacks"),
    "bundle.reader": ("Bundle", "Permutation", "Shader", "Stage", "Use"),
    "bundle.verify": ("verify",),
    "codegen.array": ("c_array",),
    "codegen.host": ("host_header",),
    "codegen.runtime": ("runtime_folder",),
    "convert.exporting": ("export",),
    "convert.extracting": ("extract_all",),
    "convert.importing": ("import_project",),
    "cooking.cook": ("cook",),
    "cooking.cooker": ("Cooker",),
    "cooking.from_memory": ("SourceResult",),
    "cooking.gpu": ("Gpu",),
    "gpu.cost": ("GpuCost",),
    "cooking.depfile": ("depfile",),
    "cooking.preprocess": ("preprocess",),
    "cooking.result": ("CookResult",),
    "cooking.upkeep": ("cache_stats", "prune_cache"),
    "editor.setup": ("set_up_editor",),
    "model.constants": ("Constant",),
    "model.header": ("Header",),
    "model.options": ("Options",),
    "model.pipeline": ("Pipeline",),
    "project.config": ("Config", "load_config"),
    "project.starter": ("init_project",),
    "project.used_merge": ("UsedMerge", "merge_used"),
    "sdk.exporter": ("ExportOptions",),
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


def __dir__() -> list[str]:
    """Lists the public names without loading them, so that `dir` and an editor's completion show them."""
    return sorted([*__all__, *(name for name in globals() if name.startswith("__"))])
