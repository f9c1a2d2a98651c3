"""Cooks HLSL permutations into SPIR-V bundles for a Vulkan engine. docs/python-api.md describes these names.

They load on first use, which keeps the start of the command and of each worker short.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cooker.api import cook as cook
    from cooker.build.result import CookResult as CookResult
    from cooker.bundle.reader import Bundle as Bundle
    from cooker.bundle.reader import Permutation as Permutation
    from cooker.bundle.reader import Shader as Shader
    from cooker.bundle.reader import Stage as Stage
    from cooker.bundle.verify import verify as verify
    from cooker.errors import BundleError as BundleError
    from cooker.errors import CookerError as CookerError
    from cooker.errors import Diagnostic as Diagnostic
    from cooker.errors import NotFoundError as NotFoundError
    from cooker.errors import PluginError as PluginError
    from cooker.errors import ProjectError as ProjectError
    from cooker.header import Header as Header
    from cooker.options import Options as Options
    from cooker.project.config import Config as Config
    from cooker.project.config import load_config as load_config

__version__ = "0.1.0"

_EXPORTS = {
    "api": ("cook",),
    "build.result": ("CookResult",),
    "bundle.reader": ("Bundle", "Permutation", "Shader", "Stage"),
    "bundle.verify": ("verify",),
    "errors": ("BundleError", "CookerError", "Diagnostic", "NotFoundError", "PluginError", "ProjectError"),
    "header": ("Header",),
    "options": ("Options",),
    "project.config": ("Config", "load_config"),
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_MODULES)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'cooker' has no attribute '{name}'")
        return getattr(import_module(f"cooker.{_MODULES[name]}"), name)
