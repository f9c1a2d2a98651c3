"""Compiles exported HLSL to DXBC with D3DCompile. The arguments and flags are those of d3dcompiler.h."""

import re
from ctypes import byref, c_size_t, c_void_p

from msgspec.structs import replace

from cooker.sdk import PluginError, ShaderFault, StageToExport, Translation, load_library
from cooker_dxc.library import release_blob

_OPTIMIZATION_LEVEL3, _ENABLE_UNBOUNDED_DESCRIPTOR_TABLES = 1 << 15, 1 << 20


class D3DCompiler:
    def __init__(self) -> None:
        remedy = "DXBC needs d3dcompiler_47.dll, which comes only with Windows: run the export on Windows"
        self._library = load_library("COOKER_D3DCOMPILER", ["d3dcompiler_47.dll"], remedy)
        if not hasattr(self._library, "D3DCompile"):
            raise PluginError("COOKER_D3DCOMPILER does not name a d3dcompiler")

    def to_dxbc(self, hlsl: Translation, stage: StageToExport, model: str) -> Translation:
        assert isinstance(hlsl.code, str)
        source, profile = hlsl.code.encode(), f"{stage.stage[0]}s_{model.replace('.', '_')}".encode()
        flags = _OPTIMIZATION_LEVEL3 | (_ENABLE_UNBOUNDED_DESCRIPTOR_TABLES if model == "5.1" else 0)
        code, messages = c_void_p(), c_void_p()
        inputs = source, c_size_t(len(source)), b"exported.hlsl", None, None, b"main", profile, flags, 0
        status = self._library.D3DCompile(*inputs, byref(code), byref(messages))
        dxbc, log = release_blob(code), release_blob(messages).rstrip(b"\0").decode(errors="replace").splitlines()
        if status < 0 or not dxbc:
            first = next((line for line in log if "warning" not in line.lower()), f"error {status & 0xFFFFFFFF:#x}")
            raise ShaderFault(f"d3dcompiler: {_with_its_line(first, hlsl.code)}")
        return replace(hlsl, code=dxbc)


def _with_its_line(message: str, code: str) -> str:
    """Returns the message with the text of its line in place of the line's number, since the code is in no file."""
    if not (match := re.search(r"exported\.hlsl[(:](\d+)\S* (.*)", message)):
        return message
    line = "".join(code.split("\n")[int(match[1]) - 1 : int(match[1])]).strip()
    return f"{match[2].rstrip('.')}, in this line of what --to hlsl gives: {line}"
