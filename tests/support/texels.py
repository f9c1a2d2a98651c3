"""The textures and buffers that random programs read. There are two of each kind, and each has four elements."""

import struct
from typing import NamedTuple

from support.gpu import Texels

LENGTH = 4


class Kind(NamedTuple):
    keyword: str
    scalar: str
    size: int
    format: str

    @property
    def name(self):
        return f"{self.keyword}Of{self.scalar}{self.size}"

    @property
    def element(self):
        return f"{self.scalar}{self.size if self.size > 1 else ''}"

    def numbers(self, which):
        """Floats stay within the bits that a program expects of a variable."""
        wholes = [(7 * at + 13 * which + self.size) % 23 for at in range(LENGTH * self.size)]
        return [each * 0.25 - 2 if self.scalar == "float" else each - 9 * (self.scalar == "int") for each in wholes]


KINDS = [
    Kind("Texture1D", "float", 1, "R32_SFLOAT"),
    Kind("Texture1D", "float", 4, "R32G32B32A32_SFLOAT"),
    Kind("Buffer", "int", 2, "R32G32_SINT"),
    Kind("RWBuffer", "uint", 1, "R32_UINT"),
    Kind("RWTexture1D", "int", 1, "R32_SINT"),
    Kind("StructuredBuffer", "float", 2, "R32G32_SFLOAT"),
]
RESOURCES = [(kind, which, f"{kind.name}_{which}") for kind in KINDS for which in range(2)]

# DXC cannot choose between resources as the shader runs, so it chooses between what it reads from them.
_PICK = """
#ifdef __hlsl_dx_compiler
#define PICK(condition, first, second, at) ((condition) ? first[at] : second[at])
#else
#define PICK(condition, first, second, at) ((condition) ? first : second)[at]
#endif
"""
DECLARATIONS = _PICK + "".join(
    [
        *(f"typedef {kind.keyword}<{kind.element}> {kind.name};\n" for kind in KINDS),
        *(f"{kind.name} {name};\n" for kind, _, name in RESOURCES),
    ]
)
AS_CONSTANTS = _PICK + "".join(
    [
        *(f"typedef {kind.element} {kind.name}[{LENGTH}];\n" for kind in KINDS),
        *(f"static const {k.name} {name} = {{{str(k.numbers(which))[1:-1]}}};\n" for k, which, name in RESOURCES),
    ]
)
"""The same names for arrays, which a compiler can fold."""

BOUND = {
    name: Texels(
        struct.pack(f"<{LENGTH * kind.size}{'f' if kind.scalar == 'float' else 'i'}", *kind.numbers(which)),
        LENGTH,
        1,
        kind.format,
    )
    for kind, which, name in RESOURCES
}
