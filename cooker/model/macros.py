"""The macros that every compiler defines, so that one source takes the same branches with each."""

DEFAULT_SHADER_MODEL = "6.7"
# Sources test this macro to learn whether they may use templates and Shader Model 6.
DXC_MACRO = "__hlsl_dx_compiler"
NATIVE_16_BIT_MACRO = "__HLSL_ENABLE_16_BIT"

# These are DXC's numbers for the stages. DXC counts every ray-tracing stage as a library.
_STAGES = {"pixel": 0, "vertex": 1, "geometry": 2, "hull": 3, "domain": 4, "compute": 5, "library": 6}
_STAGES |= {"mesh": 13, "amplification": 14}
_GLSL_STAGES = {
    "vertex": "VERTEX",
    "hull": "TESSELLATION_CONTROL",
    "domain": "TESSELLATION_EVALUATION",
    "geometry": "GEOMETRY",
    "pixel": "FRAGMENT",
}
_SPIRV_MINORS = (0, 3, 5, 6, 6)  # the minor version of SPIR-V for each minor version of Vulkan

OF_THE_STAGE = ("__SHADER_TARGET_STAGE", *(f"GL_{name}_SHADER" for name in (*_GLSL_STAGES.values(), "COMPUTE")))
"""The macros whose values depend on the stage. A source that names none of them is the same for every stage."""


def common_macros(
    stage: str, vulkan_minor: int = 1, shader_model: str | None = None, hlsl_version: int = 2018
) -> dict[str, str]:
    major, _, minor = (shader_model or DEFAULT_SHADER_MODEL).partition(".")
    macros = {
        "VULKAN": 100,
        "__spirv__": 1,
        "__SPIRV_MAJOR_VERSION__": 1,
        "__SPIRV_MINOR_VERSION__": _SPIRV_MINORS[vulkan_minor],
        "__HLSL_VERSION": hlsl_version,
        "__SHADER_TARGET_MAJOR": major,
        "__SHADER_TARGET_MINOR": minor,
        "__SHADER_TARGET_STAGE": _STAGES.get(stage, _STAGES["library"]),
        **{f"__SHADER_STAGE_{name.upper()}": number for name, number in _STAGES.items()},
        f"GL_{_GLSL_STAGES.get(stage, 'COMPUTE')}_SHADER": 1,
    }
    return {name: str(value) for name, value in macros.items()}


def as_defines(macros: dict[str, str]) -> list[str]:
    """Returns each macro as the text that would follow `#define`, such as `VULKAN 100`."""
    return [f"{name} {value}" for name, value in macros.items()]


COMMON_NAMES = frozenset({*common_macros("pixel"), *OF_THE_STAGE, DXC_MACRO, NATIVE_16_BIT_MACRO})
