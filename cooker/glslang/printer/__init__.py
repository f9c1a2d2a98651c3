"""Prints the lowered form as Vulkan GLSL. What GLSL cannot say is a SPIR-V intrinsic (`GL_EXT_spirv_intrinsics`)."""
