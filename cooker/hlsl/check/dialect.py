"""The rules by which the checker reads a program."""

from typing import NamedTuple

from cooker.model.options import CompilerSettings


class Dialect(NamedTuple):
    is_2021: bool = False
    short_circuits: bool = False
    """Whether a scalar `&&`, `||` or `?:` evaluates only the side that it needs."""
    warns_of_version: bool = False
    """Whether code whose result depends on the version of HLSL gets a warning. It does where the project names none."""
    native_16bit: bool = False
    shader_model: tuple[int, ...] = ()
    """The shader model, such as `(6, 6)`. It is empty where the project names none."""
    is_strict: bool = True
    """Whether all code must be readable.

    This is false for another compiler's code, where only the declarations are needed and what the checker cannot read
    is skipped.
    """
    types_heaps: bool = False
    """Whether the methods and statics of another compiler's code are read too, to type their uses of descriptor heaps.
    """

    @property
    def has_quads_of_threads(self) -> bool:
        """Whether the threads of a group form quads, as from Shader Model 6.6 on. HLSL 2021 came after that."""
        return self.shader_model >= (6, 6) if self.shader_model else self.is_2021

    @classmethod
    def of(cls, settings: CompilerSettings) -> "Dialect":
        is_2021 = settings.hlsl_version == 2021
        model = tuple(map(int, settings.shader_model.split("."))) if settings.shader_model else ()
        return cls(is_2021, is_2021 or settings.short_circuit, not settings.hlsl_version, settings.native_16bit, model)


FOREIGN = Dialect(is_strict=False)
"""The dialect for reading the declarations in another compiler's code."""
