"""Calls dxcompiler's COM interfaces through ctypes. The ids and the order of the methods are those of dxcapi.h."""

import ctypes
import sys
from collections.abc import Callable, Sequence
from ctypes import POINTER, byref, c_char_p, c_int32, c_size_t, c_uint32, c_void_p, c_wchar_p
from typing import Any
from uuid import UUID

from cooker.sdk import PluginError, in_package, in_vulkan_sdk, load_library

# Each pair is the id of a class and that of an interface. The compiler's interface is IDxcCompiler3.
_COMPILER = "73e22d93-e6ce-47f3-b5bf-f0664f39c1b0", "228b4687-5a6a-4730-900c-9702b2203f54"
_VERSION = _COMPILER[0], "fb6904c4-42f0-4b62-9c46-983af7da7c83"  # IDxcVersionInfo2
_UTILS = "6245d6af-66e0-48fd-80b4-4d271796748c", "4605c4cb-2019-492a-ada4-65f20bb7d67f"
_RESULT = "58346cda-dde7-4497-9461-6f87af5e0659"

_RELEASE = 2
_GET_POINTER, _GET_SIZE = 3, 4
_GET_STATUS, _GET_RESULT, _GET_ERRORS = 3, 4, 5
_GET_VERSION, _GET_COMMIT = 3, 5
_COMPILE, _DISASSEMBLE, _CREATE_BLOB, _CREATE_INCLUDER = 3, 4, 6, 9

_UTF8 = 65001
_OK, _NO_INTERFACE, _FILE_NOT_FOUND = 0, 0x80004002, 0x80070002
_OLDEST = (1, 8)  # older Linux builds laid their interfaces out differently
_NAMES = ("dxcompiler.dll", "libdxcompiler.so", "libdxcompiler.dylib")


class _Buffer(ctypes.Structure):
    _fields_ = (("data", c_char_p), ("size", c_size_t), ("encoding", c_uint32))


def _call(instance: c_void_p, method: int, *arguments: Any, returns: Any = c_int32) -> Any:
    address = ctypes.cast(instance, POINTER(POINTER(c_void_p)))[0][method]
    return ctypes.CFUNCTYPE(returns)(address)(instance, *arguments)


def _take_blob(result: c_void_p, method: int) -> bytes:
    _call(result, method, byref(blob := c_void_p()))
    return release_blob(blob)


def release_blob(blob: c_void_p) -> bytes:
    """Releases an IDxcBlob or an ID3DBlob, which are the same interface, and returns its bytes."""
    if not blob:
        return b""
    data = ctypes.string_at(_call(blob, _GET_POINTER, returns=c_void_p) or 0, _call(blob, _GET_SIZE, returns=c_size_t))
    _call(blob, _RELEASE)
    return data


class Library:
    def __init__(self) -> None:
        in_sdk = in_vulkan_sdk(*(f"{folder}/{name}" for folder in ("Bin", "lib") for name in _NAMES))
        installed = in_sdk + in_package("slangpy", "dxcompiler.dll")
        remedy = "DXC is missing: install the Vulkan SDK" + (" or the 'slang' extra" if sys.platform == "win32" else "")
        self._library = load_library("COOKER_DXC", [*installed, *_NAMES], remedy, companions=["dxil.dll"])
        info, major, minor = self._create(*_VERSION), c_uint32(), c_uint32()
        _call(info, _GET_VERSION, byref(major), byref(minor))
        if (major.value, minor.value) < _OLDEST:
            raise PluginError(f"{self._library._name} is older than DXC 1.8: install a Vulkan SDK of 2024 or later")
        _call(info, _GET_COMMIT, byref(commits := c_uint32()), byref(commit := c_char_p()))
        self.version = f"{major.value}.{minor.value}.{commits.value} ({(commit.value or b'').decode()})"
        self._compiler, self._utils = self._create(*_COMPILER), self._create(*_UTILS)

    def run(
        self, source: str, arguments: Sequence[str], load: Callable[[str], str | None] = lambda path: None
    ) -> tuple[bytes | None, str]:
        """Returns DXC's output, or None after an error, and its log. DXC can read includes only through `load`."""
        faults: list[BaseException] = []

        def load_source(this: int, path: str, blob: Any) -> int:
            try:
                text = load(path)
            except BaseException as fault:  # an exception cannot pass through DXC's C++ code
                faults.append(fault)
                text = None
            data = (text or "").encode()
            return _FILE_NOT_FOUND if text is None else _call(self._utils, _CREATE_BLOB, data, len(data), _UTF8, blob)

        methods: list[Any] = [
            ctypes.CFUNCTYPE(c_uint32)(lambda: _NO_INTERFACE),
            # AddRef and Release do nothing, since the object lives as long as this call.
            *[ctypes.CFUNCTYPE(c_uint32)(lambda: 1)] * 2,
            ctypes.CFUNCTYPE(c_uint32, c_void_p, c_wchar_p, POINTER(c_void_p))(load_source),
        ]
        includer = ctypes.pointer((c_void_p * len(methods))(*(ctypes.cast(each, c_void_p) for each in methods)))
        result = self._compile(source.encode(), arguments, byref(includer))
        if faults:
            raise faults[0]
        return result

    def run_on_disk(self, source: bytes, arguments: Sequence[str]) -> tuple[bytes | None, str]:
        """Runs DXC and lets it read includes from disk.

        It serves comparisons with DXC, since a cook must record reads.
        """
        _call(self._utils, _CREATE_INCLUDER, byref(includer := c_void_p()))
        try:
            return self._compile(source, arguments, includer)
        finally:
            _call(includer, _RELEASE)

    def disassemble(self, dxil: bytes) -> str:
        buffer, result = byref(_Buffer(dxil, len(dxil), 0)), c_void_p()
        if _call(self._compiler, _DISASSEMBLE, buffer, UUID(_RESULT).bytes_le, byref(result)) != _OK:
            raise PluginError("DXC failed to disassemble")
        text = _take_blob(result, _GET_RESULT)
        _call(result, _RELEASE)
        return text.decode(errors="replace")

    def _compile(self, source: bytes, arguments: Sequence[str], includer: object) -> tuple[bytes | None, str]:
        argv, result = (c_wchar_p * len(arguments))(*arguments), c_void_p()
        inputs = byref(_Buffer(source, len(source), _UTF8)), argv, len(argv), includer
        if _call(self._compiler, _COMPILE, *inputs, UUID(_RESULT).bytes_le, byref(result)) != _OK:
            raise PluginError("DXC failed to run")
        _call(result, _GET_STATUS, byref(status := c_int32()))
        output, log = _take_blob(result, _GET_RESULT), _take_blob(result, _GET_ERRORS)
        _call(result, _RELEASE)
        return output if status.value == _OK else None, log.rstrip(b"\0").decode(errors="replace")

    def _create(self, kind: str, interface: str) -> c_void_p:
        create = getattr(self._library, "DxcCreateInstance", None)
        if not create or create(UUID(kind).bytes_le, UUID(interface).bytes_le, byref(made := c_void_p())) != _OK:
            raise PluginError(f"{self._library._name} is not DXC 1.8 or later: name another library in COOKER_DXC")
        return made
