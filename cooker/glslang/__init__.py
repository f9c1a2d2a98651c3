"""The default compiler's back end: prints the lowered form as GLSL, and completes the SPIR-V that glslang makes."""
