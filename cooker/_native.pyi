"""glslang and SPIRV-Tools, built from native/. Every call releases the GIL."""

from collections.abc import Sequence

def glslang_version() -> str: ...
def spirv_tools_version() -> str: ...
def source_digest() -> str:
    """Of the files in native/ that this was built from."""

def exit_when_input_closes() -> None:
    """Ends the process when standard input loses its writer, even while Python code holds the GIL. Not on Windows."""

def compile(source: str, name: str, stage: str, entry: str, vulkan_minor: int, lines: bool, /) -> tuple[bytes, str]:
    """Return unoptimized SPIR-V, which is empty after an error, and the log."""

def optimize(spirv: bytes, vulkan_minor: int, passes: Sequence[str], /) -> tuple[bytes, str]:
    """Run passes named as for spirv-opt. Return the result, which is empty after an error, and the log."""

def validate(spirv: bytes, vulkan_minor: int, relaxed_layout: bool, scalar_layout: bool, /) -> str:
    """Return the validator's complaint, or nothing."""

def disassemble(spirv: bytes, /) -> str: ...
