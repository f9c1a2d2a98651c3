"""glslang, SPIRV-Tools and our own hot loops, built from native/. Compiling and every pass release the GIL."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

_Instruction = TypeVar("_Instruction")
_Names = dict[tuple[int, int], str]
_Decorations = dict[tuple[int, int], dict[int, list[int]]]

def glslang_version() -> str: ...
def spirv_tools_version() -> str: ...
def source_digest() -> str:
    """Returns a digest of the files in native/ that this extension was built from."""

def adopt_worker(pid: int, /) -> None:
    """On Windows, makes that process end when this one does, however it does."""

def become_worker(pipe: int, memory: int, low_priority: bool, /) -> None:
    """Limits this process to `memory` bytes. Except on Windows, it also ends when the pipe loses its writer.

    That works even while a job holds the GIL.
    """

def compile(source: str, stage: str, vulkan_minor: int, lines: bool, /) -> tuple[bytes, str]:
    """Compiles GLSL. Returns unoptimized SPIR-V, which is empty after an error, and the log."""

def optimize(spirv: bytes, vulkan_minor: int, passes: Sequence[str], /) -> tuple[bytes, str]:
    """Runs passes that are named as for spirv-opt. Returns the result, which is empty after an error, and the log."""

def validate(spirv: bytes, vulkan_minor: int, relaxed_layout: bool, scalar_layout: bool, /) -> str:
    """Returns the validator's complaint, or an empty string for a valid module."""

def assemble(text: str, vulkan_minor: int, /) -> bytes:
    """Returns the module for this assembly text. Raises ValueError if the text is wrong."""

def disassemble(spirv: bytes, /) -> str: ...
def flatten(spirv: bytes, guards_edges: bool, is_all_precise: bool, /) -> tuple[bytes, bool]:
    """Takes glslang's output. Inlines every call, turns variables into values, defines the arithmetic, and simplifies.

    Returns the result, which is empty for a module with debug information or another feature that the passes leave
    alone, and whether it still has variables.
    """

def simplify(spirv: bytes, /) -> tuple[bytes, bool]:
    """Removes the code of a flattened module that constants decide or that nothing needs, and polishes the rest.

    Returns the result, which is empty for a module that the passes cannot take, and whether there may be more to fold.
    """

def define_arithmetic(spirv: bytes, guards_edges: bool, is_all_precise: bool, /) -> bytes:
    """Guards the edge cases that Direct3D defines, and spreads NoContraction to all that feeds an instruction with it.

    Returns no bytes for a module that is damaged.
    """

def polish(spirv: bytes, /) -> bytes:
    """Removes what SPIRV-Tools leaves: repeated loads of a texture, and vectors that are taken apart for nothing."""

def compact(modules: Iterable[bytes], mask_of: Callable[[int], bytes], /) -> tuple[list[int], list[bytes]]:
    """Encodes modules for cooker/bundle/compact.py. Also returns the first word of each form, in the order of use."""

def ascii_tokens(source: str) -> list[str]:
    """Returns what `TOKEN` in cooker/hlsl/chunks.py finds. The text must be ASCII."""

def cut(text: str, /) -> list[tuple[int, str]]:
    """Returns each top-level declaration of preprocessed HLSL, after the number of line ends in front of it."""

def read_instructions(code: bytes, make: Callable[[int, list[int]], _Instruction], /) -> list[_Instruction]:
    """Returns the instructions in `code`, which has no header. Raises ValueError if it is damaged."""

def read_declarations(
    code: bytes, make: Callable[[int, list[int]], _Instruction], /
) -> tuple[_Names, _Decorations, list[_Instruction], int]:
    """Reads up to the first function. Returns the names, the decorations, all other instructions, and their bytes."""

def write_instructions(instructions: list[_Instruction], /) -> bytes: ...
def write_annotations(names: _Names, decorations: _Decorations, /) -> bytes: ...
def with_ops(instructions: list[_Instruction], ops: Iterable[int], /) -> list[_Instruction]: ...
