"""Calls SPIRV-Cross's C interface through ctypes. The numbers are those of spirv_cross_c.h."""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import POINTER, byref, c_char_p, c_size_t, c_uint, c_void_p
from enum import IntEnum
from typing import Any

from cooker.sdk import PluginError, ShaderFault, in_vulkan_sdk, load_library
from cooker.sdk.spirv import Decoration, Module

_NAMES = (
    "libspirv-cross-c-shared.so.0",
    "spirv-cross-c-shared.dll",
    "libspirv-cross-c-shared.dll",
    "libspirv-cross-c-shared.dylib",
)
_BACKENDS = {"glsl": 1, "hlsl": 2, "msl": 3}
_TAKE_OWNERSHIP = 1
_GLSL, _HLSL, _MSL = 1 << 25, 1 << 26, 1 << 27


class Option(IntEnum):
    GLSL_VERSION = 8 | _GLSL
    GLSL_PUSH_CONSTANTS_AS_BUFFER = 33 | _GLSL
    HLSL_SHADER_MODEL = 13 | _HLSL
    HLSL_POINT_SIZE_COMPAT = 14 | _HLSL
    HLSL_ENABLE_16BIT_TYPES = 60 | _HLSL
    HLSL_FLATTEN_MATRIX_VERTEX_INPUT_SEMANTICS = 71 | _HLSL
    MSL_VERSION = 17 | _MSL
    MSL_TEXTURE_BUFFER_NATIVE = 34 | _MSL


class _AttributeRemap(ctypes.Structure):
    _fields_ = (("location", c_uint), ("semantic", c_char_p))


class Compiler:
    def __init__(self, library: ctypes.CDLL, context: c_void_p, module: Module, language: str) -> None:
        self._library, self._context, self._model = library, context, module.entry.model
        self._handle, self._options = c_void_p(), c_void_p()
        spirv = module.to_bytes()
        self._call("context_parse_spirv", context, spirv, c_size_t(len(spirv) // 4), byref(parsed := c_void_p()))
        self._call(
            "context_create_compiler", context, _BACKENDS[language], parsed, _TAKE_OWNERSHIP, byref(self._handle)
        )
        self._call("compiler_create_compiler_options", self._handle, byref(self._options))

    def set(self, option: Option, value: int) -> None:
        self._call("compiler_options_set_uint", self._options, option, value)

    def bind_hlsl(self, key: tuple[int, int], space: int, slot: int) -> None:
        self._call(
            "compiler_hlsl_add_resource_binding", self._handle, (c_uint * 11)(self._model, *key, *[space, slot] * 4)
        )

    def bind_msl(self, key: tuple[int, int], slot: int) -> None:
        self._call("compiler_msl_add_resource_binding", self._handle, (c_uint * 6)(self._model, *key, *[slot] * 3))

    def bind_glsl(self, variable: int, slot: int) -> None:
        self._library.spvc_compiler_set_decoration(self._handle, variable, Decoration.Binding, slot)

    def name_attribute(self, location: int, semantic: str) -> None:
        remap = _AttributeRemap(location, semantic.encode())
        self._call("compiler_hlsl_add_vertex_attribute_remap", self._handle, byref(remap), c_size_t(1))

    def combine_samplers(self) -> list[list[int]]:
        """Joins textures and samplers. Returns the id of each new variable, with those of its texture and sampler."""
        rows, count = POINTER(c_uint * 3)(), c_size_t()
        self._call("compiler_build_dummy_sampler_for_combined_images", self._handle, byref(c_uint()))
        self._call("compiler_build_combined_image_samplers", self._handle)
        self._call("compiler_get_combined_image_samplers", self._handle, byref(rows), byref(count))
        return [list(rows[at]) for at in range(count.value)]

    def compile(self) -> str:
        self._call("compiler_install_compiler_options", self._handle, self._options)
        self._call("compiler_compile", self._handle, byref(code := c_char_p()))
        return (code.value or b"").decode(errors="replace")

    def _call(self, name: str, *arguments: Any) -> None:
        if getattr(self._library, f"spvc_{name}")(*arguments) < 0:
            message = self._library.spvc_context_get_last_error_string(self._context).decode(errors="replace")
            raise ShaderFault(f"SPIRV-Cross: {message}")


class Library:
    def __init__(self) -> None:
        in_sdk = in_vulkan_sdk(*(f"{folder}/{name}" for folder in ("Bin", "lib") for name in _NAMES))
        package = " or libspirv-cross-c-shared0" if sys.platform == "linux" else ""
        remedy = f"SPIRV-Cross is missing: install the Vulkan SDK{package}"
        self._library = load_library("COOKER_SPIRV_CROSS", [*in_sdk, *_NAMES], remedy)
        if not hasattr(self._library, "spvc_get_version"):
            raise PluginError("COOKER_SPIRV_CROSS does not name SPIRV-Cross's C library")
        self._library.spvc_context_get_last_error_string.restype = c_char_p
        parts = [c_uint() for _ in range(3)]
        self._library.spvc_get_version(*map(byref, parts))
        self.version = ".".join(str(part.value) for part in parts)

    @contextmanager
    def compiler(self, module: Module, language: str) -> Iterator[Compiler]:
        self._library.spvc_context_create(byref(context := c_void_p()))
        try:
            yield Compiler(self._library, context, module, language)
        finally:
            self._library.spvc_context_destroy(context)
