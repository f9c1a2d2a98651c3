"""Calls Slang's C interface through ctypes. Its Python interface would need a GPU device."""

import ctypes
from collections.abc import Iterable, Sequence
from ctypes import byref, c_char_p, c_size_t, c_void_p
from functools import cached_property

from cooker.sdk import CLASSIC_STAGES, PluginError, in_package, load_library

# SlangStage counts from 1 in this order.
_STAGES = (
    *CLASSIC_STAGES,
    "raygen",
    "intersection",
    "anyhit",
    "closesthit",
    "miss",
    "callable",
    "mesh",
    "amplification",
)
_SLANG_LANGUAGE = 1


class Library:
    def __init__(self) -> None:
        installed = in_package("slangpy", "*slang-compiler.*")
        remedy = 'Slang is missing: pip install "shader-cooker[slang]"'
        self._slang = load_library("COOKER_SLANG", installed, remedy, companions=["slang-glslang.dll"])
        if not hasattr(self._slang, "spGetBuildTagString"):
            raise PluginError("COOKER_SLANG does not name Slang's library")
        for name in ("spCreateSession", "spCreateCompileRequest", "spGetCompileRequestCode"):
            getattr(self._slang, name).restype = c_void_p
        self._slang.spGetBuildTagString.restype = self._slang.spGetDiagnosticOutput.restype = c_char_p
        self.version: str = self._slang.spGetBuildTagString().decode()

    @cached_property
    def _session(self) -> c_void_p:
        return c_void_p(self._slang.spCreateSession(None))

    def run(
        self, modules: Iterable[tuple[str, str]], stage: str, entry: str, arguments: Sequence[str]
    ) -> tuple[bytes, str]:
        """Compiles the modules, and returns the SPIR-V, which is empty after an error, and the log.

        Each module is a name and its code. The last one must have the entry point.
        """
        slang = self._slang
        request = c_void_p(slang.spCreateCompileRequest(self._session))
        try:
            argv = (c_char_p * len(arguments))(*(argument.encode() for argument in arguments))
            failed = slang.spProcessCommandLineArguments(request, argv, len(argv))
            for name, code in modules:
                unit = slang.spAddTranslationUnit(request, _SLANG_LANGUAGE, name.encode())
                slang.spAddTranslationUnitSourceString(request, unit, name.encode(), code.encode())
            slang.spAddEntryPoint(request, unit, entry.encode(), 1 + _STAGES.index(stage))
            size = c_size_t()
            spirv = 0 if failed or slang.spCompile(request) else slang.spGetCompileRequestCode(request, byref(size))
            log = slang.spGetDiagnosticOutput(request) or b""
            return ctypes.string_at(spirv, size.value) if spirv else b"", log.decode(errors="replace")
        finally:
            slang.spDestroyCompileRequest(request)
